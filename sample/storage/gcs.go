package storage

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"cloud.google.com/go/auth"
	"cloud.google.com/go/auth/credentials"
)

const gcsAdvice = "set GOOGLE_APPLICATION_CREDENTIALS, run `gcloud auth application-default login`, " +
	"or pass --anonymous for a public bucket"

var gcsService = service{name: "GCS", secretMarks: ":@", connect: connectGCS, explain: explainGCS}

// gcs is a client of a bucket, through the JSON API. Google's own clients
// would set up gRPC and OpenTelemetry at every start of a program.
type gcs struct {
	http    *http.Client
	objects string            // the URL of the bucket's objects
	login   *auth.Credentials // nil if anonymous
}

// gcsObject is what the API says of an object.
type gcsObject struct {
	Name, Generation string
	Size             json.Number
	Updated          time.Time
}

// gcsRefusal is the HTTP status of a request that failed.
type gcsRefusal int

func (r gcsRefusal) Error() string { return "HTTP " + strconv.Itoa(int(r)) }

func connectGCS(_ context.Context, name string, anonymous bool) (client, error) {
	address := "https://storage.googleapis.com"
	if emulator := os.Getenv("STORAGE_EMULATOR_HOST"); emulator != "" {
		if address, anonymous = strings.TrimSuffix(emulator, "/"), true; !strings.Contains(address, "://") {
			address = "http://" + address
		}
	}
	g := gcs{http: newHTTPClient(), objects: address + "/storage/v1/b/" + url.PathEscape(name) + "/o"}
	if !anonymous {
		var err error
		const scope = "https://www.googleapis.com/auth/"
		g.login, err = credentials.DetectDefault(&credentials.DetectOptions{Scopes: []string{scope + "devstorage.read_only", scope + "cloud-platform"}})
		if err != nil {
			return nil, noCredentials(gcsAdvice)
		}
	}
	return g, nil
}

// get asks for a URL below the bucket's objects. The response is a success.
func (g gcs) get(ctx context.Context, below string, header http.Header) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, g.objects+below, nil)
	if err != nil {
		return nil, err
	}
	if request.Header = header; g.login != nil {
		token, err := g.login.Token(ctx)
		if err != nil {
			return nil, err
		}
		header.Set("Authorization", "Bearer "+token.Value)
		if payer, _ := g.login.QuotaProjectID(ctx); payer != "" { // most logins name none
			header.Set("X-Goog-User-Project", payer)
		}
	}
	response, err := g.http.Do(request)
	if err == nil && response.StatusCode >= http.StatusMultipleChoices {
		_ = response.Body.Close() // nothing was written
		return nil, gcsRefusal(response.StatusCode)
	}
	return response, err
}

func (g gcs) getJSON(ctx context.Context, below string, into any) error {
	response, err := g.get(ctx, below, http.Header{})
	if err != nil {
		return err
	}
	return errors.Join(json.NewDecoder(response.Body).Decode(into), response.Body.Close())
}

func (o gcsObject) entry() Entry {
	size, _ := o.Size.Int64() // zero if it is not given
	return Entry{Path: keyPath(o.Name), IsFolder: strings.HasSuffix(o.Name, "/"), Size: size, Modified: o.Updated, Version: o.Generation}
}

func (g gcs) stat(ctx context.Context, path string) (Entry, error) {
	var o gcsObject
	err := g.getJSON(ctx, "/"+url.PathEscape(path[1:]), &o)
	return o.entry(), err
}

func (g gcs) list(ctx context.Context, folder, token string) ([]Entry, string, error) {
	query := url.Values{"prefix": {keyPrefix(folder)}, "delimiter": {"/"}}
	if token != "" {
		query.Set("pageToken", token)
	}
	return g.page(ctx, query)
}

func (g gcs) listFlat(ctx context.Context, prefix string) ([]Entry, string, error) {
	return g.page(ctx, url.Values{"prefix": {prefix}})
}

func (g gcs) page(ctx context.Context, query url.Values) (entries []Entry, next string, err error) {
	query.Set("fields", "nextPageToken,prefixes,items(name,generation,size,updated)")
	var page struct {
		Prefixes      []string
		Items         []gcsObject
		NextPageToken string
	}
	if err = g.getJSON(ctx, "?"+query.Encode(), &page); errors.Is(err, gcsRefusal(http.StatusNotFound)) {
		err = explainStatus(http.StatusNotFound, "NoSuchBucket")
	}
	for _, prefix := range page.Prefixes {
		entries = append(entries, Entry{Path: keyPath(prefix), IsFolder: true})
	}
	for _, o := range page.Items {
		entries = append(entries, o.entry())
	}
	return entries, page.NextPageToken, err
}

func (g gcs) read(ctx context.Context, path string, offset, size int64) (io.ReadCloser, Entry, error) {
	r, err := g.get(ctx, "/"+url.PathEscape(path[1:])+"?alt=media", http.Header{"Range": {byteRange(offset, size)}})
	if err != nil {
		return nil, Entry{}, err
	}
	return r.Body, Entry{Size: wholeSize(r.Header.Get("Content-Range"), r.ContentLength), Version: r.Header.Get("X-Goog-Generation")}, nil
}

func explainGCS(err error) error {
	if refusal, ok := errors.AsType[*auth.Error](err); ok && !refusal.Temporary() {
		return noCredentials(gcsAdvice)
	}
	if status, ok := errors.AsType[gcsRefusal](err); ok {
		return explainStatus(int(status), "")
	}
	return nil
}
