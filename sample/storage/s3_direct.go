package storage

import (
	"context"
	"encoding/xml"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go/auth"
	"github.com/aws/smithy-go/encoding/httpbinding"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

// emptyPayload is the SHA-256 of no bytes.
const emptyPayload = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"

// directBucket reads ranges with the SDK's endpoint, credentials and signer, but
// without the middleware that its client sets up for each request.
type directBucket struct {
	s3Bucket
	http            s3.HTTPClient
	credentials     aws.CredentialsProvider // nil if anonymous
	signer          *v4.Signer
	address         url.URL
	service, region string // that a signature names
}

// direct returns a bucket's directBucket. Those that take other signatures, as directory buckets do, have none.
func (b s3Bucket) direct(ctx context.Context) (_ *directBucket, ok bool) {
	o := b.Options()
	endpoint, err := o.EndpointResolverV2.ResolveEndpoint(ctx, s3.EndpointParameters{
		Bucket: b.name, Region: &o.Region, Endpoint: o.BaseEndpoint, ForcePathStyle: &o.UsePathStyle,
		UseFIPS:      new(o.EndpointOptions.UseFIPSEndpoint == aws.FIPSEndpointStateEnabled),
		UseDualStack: new(o.EndpointOptions.UseDualStackEndpoint == aws.DualStackEndpointStateEnabled),
	})
	schemes, _ := auth.GetAuthOptions(&endpoint.Properties)
	if err != nil || len(schemes) == 0 || schemes[0].SchemeID != "sigv4" || len(endpoint.Headers) > 0 {
		return nil, false
	}
	d := &directBucket{s3Bucket: b, http: o.HTTPClient, credentials: o.Credentials, address: endpoint.URI}
	d.signer = v4.NewSigner(func(s *v4.SignerOptions) { s.DisableURIPathEscaping = true })
	d.service, _ = smithyhttp.GetSigV4SigningName(&schemes[0].SignerProperties)
	d.region, _ = smithyhttp.GetSigV4SigningRegion(&schemes[0].SignerProperties)
	return d, d.service == "s3"
}

func (d *directBucket) read(ctx context.Context, path string, offset, size int64) (io.ReadCloser, Entry, error) {
	address := d.address
	address.Path = strings.TrimSuffix(address.Path, "/") + path
	address.RawPath = httpbinding.EscapePath(address.Path, false)
	request := (&http.Request{Method: http.MethodGet, URL: &address, Header: http.Header{"X-Amz-Content-Sha256": {emptyPayload}}}).WithContext(ctx)
	if d.credentials != nil {
		login, err := d.credentials.Retrieve(ctx)
		if err == nil {
			err = d.signer.SignHTTP(ctx, login, request, emptyPayload, d.service, d.region, time.Now())
		}
		if err != nil {
			return nil, Entry{}, err
		}
	}
	request.Header.Set("Range", byteRange(offset, size))
	r, err := d.http.Do(request)
	if err != nil {
		return nil, Entry{}, err
	}
	if r.StatusCode >= http.StatusMultipleChoices {
		defer func() { _ = r.Body.Close() }() // nothing was written
		var refusal struct{ Code string }
		_ = xml.NewDecoder(io.LimitReader(r.Body, 1<<16)).Decode(&refusal) // the status will do
		return nil, Entry{}, explainStatus(r.StatusCode, refusal.Code)
	}
	return r.Body, taggedEntry(path, new(wholeSize(r.Header.Get("Content-Range"), r.ContentLength)), nil, new(r.Header.Get("ETag"))), nil
}
