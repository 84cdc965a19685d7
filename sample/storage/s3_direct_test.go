package storage

import (
	"errors"
	"io/fs"
	"net/http"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/s3"
)

// It resolves addresses, and makes no request.
func TestDirectAddress(t *testing.T) {
	for _, c := range []struct{ bucket, region, want string }{
		{"lake", "eu-north-1", "https://lake.s3.eu-north-1.amazonaws.com"},
		{"a.b", "eu-north-1", "https://s3.eu-north-1.amazonaws.com/a.b"},
		{"lake", "cn-north-1", "https://lake.s3.cn-north-1.amazonaws.com.cn"},
		{"lake--usw2-az1--x-s3", "us-west-2", ""},
	} {
		d, ok := s3Bucket{s3.New(s3.Options{Region: c.region}), &c.bucket}.direct(t.Context())
		if ok != (c.want != "") || ok && (d.address.String() != c.want || d.region != c.region) {
			t.Errorf("%v: got %+v, %t", c, d, ok)
		}
	}
}

func TestRefusedRead(t *testing.T) {
	store := serveS3(t, func(w http.ResponseWriter, r *http.Request) {
		if r.RequestURI == "/bucket/p%3D1%253A2/a%20b%2B" {
			http.Error(w, "<Error><Code>ExpiredToken</Code><Message>hidden</Message></Error>", http.StatusBadRequest)
		}
	})
	_, err := File{Entry{Path: "/p=1%3A2/a b+", Size: 6}, store}.ReadAll(t.Context())
	if !errors.Is(err, fs.ErrPermission) || err.Error() != "s3://bucket/p=1%3A2/a b+: access denied (HTTP 400 ExpiredToken)" {
		t.Errorf("got %v", err)
	}
}
