package storage

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/logging"
)

var s3Service = service{name: "S3", secretMarks: ":@", connect: connectS3, explain: explainS3}

// s3Bucket is a client of a bucket.
type s3Bucket struct {
	*s3.Client
	name *string
}

func connectS3(ctx context.Context, name string, anonymous bool) (client, error) {
	pool := awshttp.NewBuildableClient().WithTransportOptions(func(t *http.Transport) {
		t.MaxIdleConns, t.MaxIdleConnsPerHost = Requests, Requests
	})
	cfg, err := config.LoadDefaultConfig(ctx,
		config.WithHTTPClient(pool), config.WithDefaultRegion("us-east-1"), config.WithLogger(logging.Nop{}))
	if err != nil {
		return nil, final{"AWS configuration: " + rootCause(err).Error(), nil}
	}
	if anonymous {
		cfg.Credentials = aws.AnonymousCredentials{}
	} else if _, err := cfg.Credentials.Retrieve(ctx); err != nil {
		return nil, noCredentials("set AWS_PROFILE or AWS_ACCESS_KEY_ID, renew your login, or pass --anonymous for a public bucket")
	}
	tune := func(o *s3.Options) {
		o.Retryer, o.RetryMaxAttempts = aws.NopRetryer{}, 0
		o.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired
		o.UsePathStyle = o.BaseEndpoint != nil && os.Getenv("AWS_S3_ADDRESSING_STYLE") != "virtual"
	}
	region, err := bucketRegion(ctx, s3.NewFromConfig(cfg, tune), name)
	if err != nil {
		return nil, err
	}
	cfg.Region = cmp.Or(region, cfg.Region)
	return s3Bucket{s3.NewFromConfig(cfg, tune), &name}, nil
}

// bucketRegion returns the region that a bucket is in, or "". S3 names it even when it refuses.
func bucketRegion(ctx context.Context, c *s3.Client, name string) (string, error) {
	head, err := c.HeadBucket(ctx, &s3.HeadBucketInput{Bucket: &name})
	if err == nil {
		return aws.ToString(head.BucketRegion), nil
	}
	if refusal, ok := errors.AsType[*awshttp.ResponseError](err); ok {
		if _, isFinal := errors.AsType[final](explainS3(err)); isFinal {
			return refusal.Response.Header.Get("X-Amz-Bucket-Region"), nil
		}
	}
	return "", err
}

func (b s3Bucket) stat(ctx context.Context, path string) (Entry, error) {
	head, err := b.HeadObject(ctx, &s3.HeadObjectInput{Bucket: b.name, Key: new(path[1:])})
	if err != nil {
		return Entry{}, err
	}
	return taggedEntry(path, head.ContentLength, head.LastModified, head.ETag), nil
}

func (b s3Bucket) list(ctx context.Context, folder, token string) ([]Entry, string, error) {
	request := &s3.ListObjectsV2Input{Bucket: b.name, Prefix: new(keyPrefix(folder)), Delimiter: new("/")}
	if token != "" {
		request.ContinuationToken = &token
	}
	return b.page(ctx, request)
}

func (b s3Bucket) listFlat(ctx context.Context, prefix string) ([]Entry, string, error) {
	return b.page(ctx, &s3.ListObjectsV2Input{Bucket: b.name, Prefix: &prefix})
}

func (b s3Bucket) page(ctx context.Context, request *s3.ListObjectsV2Input) (entries []Entry, next string, err error) {
	page, err := b.ListObjectsV2(ctx, request)
	if err != nil {
		return nil, "", err
	}
	for _, prefix := range page.CommonPrefixes {
		entries = append(entries, Entry{Path: keyPath(orZero(prefix.Prefix)), IsFolder: true})
	}
	for _, o := range page.Contents {
		e := taggedEntry(keyPath(orZero(o.Key)), o.Size, o.LastModified, o.ETag)
		e.IsFolder = strings.HasSuffix(orZero(o.Key), "/")
		entries = append(entries, e)
	}
	if orZero(page.IsTruncated) && orZero(page.NextContinuationToken) == "" {
		return nil, "", final{"the server cut a listing short, and gave no way to go on", nil}
	}
	return entries, orZero(page.NextContinuationToken), nil
}

func (b s3Bucket) read(ctx context.Context, path string, offset, size int64) (io.ReadCloser, Entry, error) {
	r, err := b.GetObject(ctx, &s3.GetObjectInput{Bucket: b.name, Key: new(path[1:]), Range: new(byteRange(offset, size))})
	if err != nil {
		return nil, Entry{}, err
	}
	return r.Body, taggedEntry(path, new(wholeSize(orZero(r.ContentRange), orZero(r.ContentLength))), r.LastModified, r.ETag), nil
}

func explainS3(err error) error {
	response, ok := errors.AsType[*awshttp.ResponseError](err)
	if !ok {
		return nil
	}
	var code string
	if api, ok := errors.AsType[smithy.APIError](err); ok {
		code = api.ErrorCode()
	}
	return explainStatus(response.HTTPStatusCode(), code)
}
