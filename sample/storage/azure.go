package storage

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"
)

var azureService = service{name: "Azure", secretMarks: ":", connect: connectAzure, explain: explainAzure}

// azure is a client of a container.
type azure struct{ *container.Client }

// connectAzure takes "container" or "container@account.dfs.core.windows.net".
func connectAzure(_ context.Context, authority string, anonymous bool) (client, error) {
	name, host, _ := strings.Cut(authority, "@")
	account, domain, _ := strings.Cut(host, ".")
	_, cloud, _ := strings.Cut(domain, ".")
	c, err := azureContainer(name, account, cloud, anonymous)
	if _, worded := errors.AsType[final](err); err != nil && !worded { // the library's words may quote a secret
		err = noCredentials("the Azure key, token or connection string in the environment is not valid")
	}
	return azure{c}, err
}

func (a azure) stat(ctx context.Context, path string) (Entry, error) {
	p, err := a.NewBlobClient(path[1:]).GetProperties(ctx, nil)
	return taggedEntry(path, p.ContentLength, p.LastModified, p.ETag), err
}

func (a azure) list(ctx context.Context, folder, token string) (entries []Entry, next string, err error) {
	options := &container.ListBlobsHierarchyOptions{Prefix: new(keyPrefix(folder))}
	if token != "" {
		options.Marker = &token
	}
	page, err := a.NewListBlobsHierarchyPager("/", options).NextPage(ctx)
	if err != nil {
		return nil, "", err
	}
	if page.Segment == nil {
		return nil, "", io.ErrUnexpectedEOF
	}
	for _, prefix := range page.Segment.BlobPrefixes {
		entries = append(entries, Entry{Path: keyPath(orZero(prefix.Name)), IsFolder: true})
	}
	for _, item := range page.Segment.BlobItems {
		p := orZero(item.Properties)
		entries = append(entries, taggedEntry(keyPath(orZero(item.Name)), p.ContentLength, p.LastModified, p.ETag))
	}
	return entries, orZero(page.NextMarker), nil
}

func (a azure) read(ctx context.Context, path string, offset, size int64) (io.ReadCloser, Entry, error) {
	options := &blob.DownloadStreamOptions{Range: blob.HTTPRange{Offset: offset, Count: size}}
	r, err := a.NewBlobClient(path[1:]).DownloadStream(ctx, options)
	r.ContentLength = new(wholeSize(orZero(r.ContentRange), orZero(r.ContentLength)))
	return r.Body, taggedEntry(path, r.ContentLength, r.LastModified, r.ETag), err
}

func explainAzure(err error) error {
	if response, ok := errors.AsType[*azcore.ResponseError](err); ok {
		return explainStatus(response.StatusCode, response.ErrorCode)
	}
	if strings.Contains(err.Error(), "DefaultAzureCredential") { // its error's type is not exported
		return noCredentials("run `az login`, set AZURE_STORAGE_ACCOUNT with AZURE_STORAGE_KEY or AZURE_STORAGE_SAS_TOKEN, " +
			"or pass --anonymous for a public container")
	}
	return nil
}
