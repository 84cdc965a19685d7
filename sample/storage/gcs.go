package storage

import (
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"strconv"
	"strings"
	"time"

	"cloud.google.com/go/auth"
	"google.golang.org/api/googleapi"
	"google.golang.org/api/option"
	gcsapi "google.golang.org/api/storage/v1"
)

const gcsAdvice = "set GOOGLE_APPLICATION_CREDENTIALS, run `gcloud auth application-default login`, " +
	"or pass --anonymous for a public bucket"

var gcsService = service{name: "GCS", secretMarks: ":@", connect: connectGCS, explain: explainGCS}

// gcs is a client of a bucket, through the JSON API. Google's larger client
// would set up gRPC and its monitoring at every start of a program.
type gcs struct {
	objects *gcsapi.ObjectsService
	bucket  string
}

func connectGCS(ctx context.Context, name string, anonymous bool) (client, error) {
	options := []option.ClientOption{option.WithScopes(gcsapi.DevstorageReadOnlyScope, gcsapi.CloudPlatformScope)}
	emulator := os.Getenv("STORAGE_EMULATOR_HOST")
	if emulator != "" {
		if !strings.Contains(emulator, "://") {
			emulator = "http://" + emulator
		}
		options = append(options, option.WithEndpoint(strings.TrimSuffix(emulator, "/")+"/storage/v1/"))
	}
	if anonymous || emulator != "" {
		options = append(options, option.WithoutAuthentication())
	}
	s, err := gcsapi.NewService(context.WithoutCancel(ctx), options...) // it keeps the context, to renew tokens
	if err != nil {
		return nil, noCredentials(gcsAdvice)
	}
	return gcs{s.Objects, name}, nil
}

func gcsEntry(o *gcsapi.Object) Entry {
	modified, _ := time.Parse(time.RFC3339, o.Updated) // zero if it is not given
	return Entry{Path: keyPath(o.Name), IsFolder: strings.HasSuffix(o.Name, "/"), Size: int64(o.Size), Modified: modified, Version: strconv.FormatInt(o.Generation, 10)}
}

func (g gcs) stat(ctx context.Context, path string) (Entry, error) {
	o, err := g.objects.Get(g.bucket, path[1:]).Context(ctx).Do()
	if err != nil {
		return Entry{}, err
	}
	return gcsEntry(o), nil
}

func (g gcs) list(ctx context.Context, folder, token string) ([]Entry, string, error) {
	return gcsPage(g.objects.List(g.bucket).Prefix(keyPrefix(folder)).Delimiter("/").PageToken(token).Context(ctx))
}

func (g gcs) listFlat(ctx context.Context, prefix string) ([]Entry, string, error) {
	return gcsPage(g.objects.List(g.bucket).Prefix(prefix).Context(ctx))
}

func gcsPage(call *gcsapi.ObjectsListCall) (entries []Entry, next string, err error) {
	page, err := call.Do()
	if refusal, ok := errors.AsType[*googleapi.Error](err); ok && refusal.Code == http.StatusNotFound {
		err = explainStatus(refusal.Code, "NoSuchBucket")
	}
	if err != nil {
		return nil, "", err
	}
	for _, prefix := range page.Prefixes {
		entries = append(entries, Entry{Path: keyPath(prefix), IsFolder: true})
	}
	for _, o := range page.Items {
		entries = append(entries, gcsEntry(new(orZero(o))))
	}
	return entries, page.NextPageToken, nil
}

func (g gcs) read(ctx context.Context, path string, offset, size int64) (io.ReadCloser, Entry, error) {
	call := g.objects.Get(g.bucket, path[1:]).Context(ctx)
	call.Header().Set("Range", byteRange(offset, size))
	r, err := call.Download()
	if err != nil {
		return nil, Entry{}, err
	}
	return r.Body, Entry{Size: wholeSize(r.Header.Get("Content-Range"), r.ContentLength), Version: r.Header.Get("X-Goog-Generation")}, nil
}

func explainGCS(err error) error {
	if refusal, ok := errors.AsType[*auth.Error](err); ok && !refusal.Temporary() {
		return noCredentials(gcsAdvice)
	}
	if response, ok := errors.AsType[*googleapi.Error](err); ok {
		return explainStatus(response.Code, "")
	}
	return nil
}
