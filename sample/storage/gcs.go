package storage

import (
	"context"
	"errors"
	"net/http"
	"strconv"

	"cloud.google.com/go/auth"
	gcs "cloud.google.com/go/storage"
	"gocloud.dev/blob/gcsblob"
	"google.golang.org/api/googleapi"
	"google.golang.org/api/option"
)

const gcsAdvice = "set GOOGLE_APPLICATION_CREDENTIALS, run `gcloud auth application-default login`, " +
	"or pass --anonymous for a public bucket"

var gcsService = service{name: "GCS", secretMarks: ":@", connect: connectGCS, explain: explainGCS}

func connectGCS(ctx context.Context, name string, anonymous bool) (client, error) {
	options := []option.ClientOption{gcs.WithJSONReads()}
	if anonymous {
		options = append(options, option.WithoutAuthentication())
	}
	c, err := gcs.NewClient(context.WithoutCancel(ctx), options...) // it keeps the context, to renew tokens
	if err != nil {
		return nil, noCredentials(gcsAdvice)
	}
	c.SetRetry(gcs.WithPolicy(gcs.RetryNever))
	b, err := gcsblob.OpenBucket(ctx, nil, name, &gcsblob.Options{Client: c})
	return bucket{b, gcsVersion}, err
}

func gcsVersion(as func(any) bool) string {
	var reader *gcs.Reader
	if as(&reader) {
		return strconv.FormatInt(reader.Attrs.Generation, 10)
	}
	var object gcs.ObjectAttrs
	as(&object)
	return strconv.FormatInt(object.Generation, 10)
}

func explainGCS(err error) error {
	if errors.Is(err, gcs.ErrBucketNotExist) {
		return explainStatus(http.StatusNotFound, "NoSuchBucket")
	}
	if errors.Is(err, gcs.ErrObjectNotExist) {
		return errNotFound
	}
	if refusal, ok := errors.AsType[*auth.Error](err); ok && !refusal.Temporary() {
		return noCredentials(gcsAdvice)
	}
	if response, ok := errors.AsType[*googleapi.Error](err); ok {
		return explainStatus(response.Code, "")
	}
	return nil
}
