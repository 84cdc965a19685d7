package storage

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"
	"gocloud.dev/blob/azureblob"
)

var azureService = service{name: "Azure", secretMarks: ":", connect: connectAzure, explain: explainAzure}

// azure is a client of a container. Package azureblob finds its credentials
// but does not read it: it would escape the % that Spark puts in the names of
// partition folders, and so miss them.
type azure struct{ *container.Client }

// connectAzure takes "container" or "container@account.dfs.core.windows.net".
func connectAzure(_ context.Context, authority string, anonymous bool) (client, error) {
	name, host, _ := strings.Cut(authority, "@")
	account, domain, _ := strings.Cut(host, ".")
	options := azureblob.NewDefaultServiceURLOptions()
	if account != "" {
		options.AccountName = account
	}
	if _, cloud, ok := strings.Cut(domain, "."); ok && options.StorageDomain == "" {
		options.StorageDomain = "blob." + cloud
	}
	if anonymous {
		options.SASToken = ""
	}
	address, err := azureblob.NewServiceURL(options)
	// A connection string has an address of its own.
	if err != nil && (anonymous || os.Getenv("AZURE_STORAGE_CONNECTION_STRING") == "") {
		if options.AccountName == "" {
			return nil, final{"no storage account: set AZURE_STORAGE_ACCOUNT, or write abfss://container@account.dfs.core.windows.net/", nil}
		}
		return nil, final{err.Error(), nil}
	}
	var c *container.Client
	if anonymous {
		c, err = container.NewClientWithNoCredential(string(address)+"/"+name, nil)
	} else {
		c, err = azureblob.NewDefaultClient(address, azureblob.ContainerName(name))
	}
	switch {
	case err != nil:
		return nil, noCredentials("the Azure key, token or connection string in the environment is not valid")
	case account != "" && !strings.Contains(c.URL(), "/"+account+".") && !strings.Contains(c.URL(), "/"+account+"/"):
		return nil, noCredentials("AZURE_STORAGE_CONNECTION_STRING is for another account than " + account)
	}
	return azure{c}, nil
}

func tryOnce(ctx context.Context) context.Context {
	return policy.WithRetryOptions(ctx, policy.RetryOptions{MaxRetries: -1})
}

func (a azure) stat(ctx context.Context, path string) (Entry, error) {
	p, err := a.NewBlobClient(path[1:]).GetProperties(tryOnce(ctx), nil)
	return taggedEntry(path, p.ContentLength, p.LastModified, p.ETag), err
}

func (a azure) list(ctx context.Context, folder, token string) (entries []Entry, next string, err error) {
	options := &container.ListBlobsHierarchyOptions{Prefix: new(keyPrefix(folder))}
	if token != "" {
		options.Marker = &token
	}
	page, err := a.NewListBlobsHierarchyPager("/", options).NextPage(tryOnce(ctx))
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
	r, err := a.NewBlobClient(path[1:]).DownloadStream(tryOnce(ctx), options)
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
