package storage

import (
	"errors"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
)

func TestLocateURL(t *testing.T) {
	for location, want := range map[string]string{
		"s3a://b/t//p=1%3A2/":                   "s3a://b/t/p=1%3A2",
		"gs://b":                                "gs://b/",
		"s3://b/y=202?/m=1":                     "s3://b/y=202?/m=1",
		"hdfs:/t":                               "hdfs:///t",
		"file:/t":                               "/t",
		"file:///no%20such":                     "/no such",
		"/t/a:/b":                               "/t/a:/b",
		"file://t":                              "three slashes",
		"s3:///t":                               "name is missing",
		"https://u:hidden@h/t":                  "https:// locations are not supported",
		"s3a://id:hidden/x@b/t":                 "holds credentials",
		"abfss://c@a.example/t?sv=1&sig=hidden": "holds credentials",
	} {
		store, path, err := new(Locator).Locate(location)
		if err == nil && store.Display(path) != want ||
			err != nil && (!strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hidden")) {
			t.Errorf("%s: got %q, %v; want %q", location, path, err, want)
		}
	}
}

// serveS3 returns a bucket that a handler on loopback answers for.
func serveS3(t *testing.T, handler http.HandlerFunc) Store {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	for name, value := range map[string]string{
		"AWS_EC2_METADATA_DISABLED": "true", "AWS_ENDPOINT_URL": server.URL, "AWS_ENDPOINT_URL_S3": server.URL,
		"AWS_ACCESS_KEY_ID": "id", "AWS_SECRET_ACCESS_KEY": "hidden", "AWS_PROFILE": "", "AWS_REGION": "us-east-1",
		"AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
	} {
		t.Setenv(name, value)
	}
	store, _, err := new(Locator).Locate("s3://bucket")
	if err != nil {
		t.Fatal(err)
	}
	return store
}

func TestBucketInAnotherRegion(t *testing.T) {
	store := serveS3(t, func(w http.ResponseWriter, r *http.Request) {
		if !strings.Contains(r.Header.Get("Authorization"), "/eu-north-1/") {
			w.Header().Set("X-Amz-Bucket-Region", "eu-north-1")
			w.WriteHeader(http.StatusMovedPermanently)
			return
		}
		http.ServeContent(w, r, "", time.Now(), strings.NewReader("abcdef"))
	})
	if data, err := (File{Entry{Path: "/f", Size: 6}, store}).ReadRange(t.Context(), 2, 3); string(data) != "cde" {
		t.Errorf("got %q, %v", data, err)
	}
}

func TestFileWithoutVersionIsPinnedByItsFirstRead(t *testing.T) {
	tags := make(chan string, 2)
	tags <- `"first"`
	tags <- `"second"`
	f := File{Entry{Path: "/f", Size: 6}, serveS3(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			w.Header().Set("ETag", <-tags)
			http.ServeContent(w, r, "", time.Now(), strings.NewReader("abcdef"))
		}
	})}
	if _, err := f.ReadAll(t.Context()); err != nil {
		t.Fatal(err)
	}
	if _, err := f.ReadAll(t.Context()); !errors.Is(err, ErrChanged) {
		t.Errorf("got %v", err)
	}
}

func TestIgnoredRangeIsAnError(t *testing.T) {
	store := serveS3(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("abcdef")) })
	if data, err := (File{Entry{Path: "/f", Size: 6}, store}).ReadRange(t.Context(), 2, 3); err == nil {
		t.Errorf("got %q", data)
	}
}

func TestRefusalDoesNotQuoteTheServer(t *testing.T) {
	store := serveS3(t, func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusBadRequest)
		_, _ = w.Write([]byte("<Error><Code>ExpiredToken</Code><Message>hidden</Message></Error>"))
	})
	_, err := List(t.Context(), store, "/t")
	if !errors.Is(err, fs.ErrPermission) || err.Error() != "s3://bucket/t: access denied (HTTP 400 ExpiredToken)" {
		t.Errorf("got %v", err)
	}
}

func TestAzureWithoutCredentials(t *testing.T) {
	// The chain then holds only the environment, and asks no host.
	t.Setenv("AZURE_TOKEN_CREDENTIALS", "EnvironmentCredential")
	t.Setenv("AZURE_TENANT_ID", "")
	chain, err := azidentity.NewDefaultAzureCredential(nil)
	if err == nil {
		_, err = chain.GetToken(t.Context(), policy.TokenRequestOptions{Scopes: []string{"scope"}})
	}
	if !errors.Is(explainAzure(err), ErrNoCredentials) {
		t.Errorf("not recognised: %v", err)
	}
}

func TestRefusedRead(t *testing.T) {
	store := serveS3(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.EscapedPath() == "/bucket/p%3D1%253A2/a%20b%2B" {
			http.Error(w, "<Error><Code>ExpiredToken</Code><Message>hidden</Message></Error>", http.StatusBadRequest)
		}
	})
	_, err := File{Entry{Path: "/p=1%3A2/a b+", Size: 6}, store}.ReadAll(t.Context())
	if !errors.Is(err, fs.ErrPermission) || err.Error() != "s3://bucket/p=1%3A2/a b+: access denied (HTTP 400 ExpiredToken)" {
		t.Errorf("got %v", err)
	}
}
