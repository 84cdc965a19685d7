package storage

import (
	"context"
	"io"

	"gocloud.dev/blob"
)

// pageSize is the most keys that S3 lists at once.
const pageSize = 1000

// bucket is a client of a bucket that package blob reads.
type bucket struct {
	*blob.Bucket
	// version finds an object's version, given the As method of its attributes, listing or reader.
	version func(as func(any) bool) string
}

func (b bucket) stat(ctx context.Context, path string) (Entry, error) {
	a, err := b.Attributes(ctx, path[1:])
	if err != nil {
		return Entry{}, err
	}
	return Entry{Path: path, Size: a.Size, Modified: a.ModTime, Version: b.version(a.As)}, nil
}

func (b bucket) list(ctx context.Context, folder, token string) ([]Entry, string, error) {
	page := blob.FirstPageToken
	if token != "" {
		page = []byte(token)
	}
	objects, next, err := b.ListPage(ctx, page, pageSize, &blob.ListOptions{Prefix: keyPrefix(folder), Delimiter: "/"})
	entries := make([]Entry, len(objects))
	for i, o := range objects {
		entries[i] = Entry{Path: keyPath(o.Key), IsFolder: o.IsDir, Size: o.Size, Modified: o.ModTime, Version: b.version(o.As)}
	}
	return entries, string(next), err
}

func (b bucket) read(ctx context.Context, path string, offset, size int64) (io.ReadCloser, Entry, error) {
	r, err := b.NewRangeReader(ctx, path[1:], offset, size, nil)
	if err != nil {
		return nil, Entry{}, err
	}
	return r, Entry{Size: r.Size(), Version: b.version(r.As)}, nil
}
