package storage

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"os"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/logging"
	"gocloud.dev/blob/s3blob"
)

var s3Service = service{name: "S3", secretMarks: ":@", connect: connectS3, explain: explainS3}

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
	b, err := s3blob.OpenBucket(ctx, s3.NewFromConfig(cfg, tune), name, nil)
	return bucket{b, s3Version}, err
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

func s3Version(as func(any) bool) string {
	var (
		listed types.Object
		head   s3.HeadObjectOutput
		read   s3.GetObjectOutput
	)
	_ = as(&read) || as(&listed) || as(&head)
	return strings.Trim(aws.ToString(cmp.Or(read.ETag, listed.ETag, head.ETag)), `"`)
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
