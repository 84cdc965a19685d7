// Package storage lists files and reads ranges of them, on this machine, in
// S3, Google Cloud Storage or Azure, or in HDFS.
package storage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"
)

// Requests is how many requests to a remote store it takes to hide its latency.
// No store has more under way at once.
const Requests = 128

// Besides these, errors wrap fs.ErrNotExist or fs.ErrPermission.
var (
	// ErrChanged marks a file that is no longer the one that was listed.
	ErrChanged = errors.New("the file changed during the scan")
	// ErrNoCredentials marks a store for which no credentials could be had.
	ErrNoCredentials = errors.New("no credentials")
)

// Store is a tree of files. Its paths are absolute and separated by slashes.
// It is safe for concurrent use, and its errors name the path as a user would.
type Store interface {
	// Stat describes a file or folder. If there is none, the error wraps fs.ErrNotExist.
	Stat(ctx context.Context, path string) (Entry, error)
	// Pages visits what a folder holds, some entries at a time and in no order, until visit fails.
	Pages(ctx context.Context, folder string, visit func([]Entry) error) error
	// Open opens a listed file. It, or a read, fails if the file has changed since.
	Open(ctx context.Context, file Entry) (Reader, error)
	// Display returns a path as a user would write it.
	Display(path string) string
	// IsRemote reports whether each call and each read waits for a network.
	IsRemote() bool
}

// List returns what a folder holds, by name.
func List(ctx context.Context, store Store, folder string) (entries []Entry, err error) {
	err = store.Pages(ctx, folder, func(page []Entry) error {
		entries = append(entries, page...)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return withoutMarkers(folder, entries), nil
}

// Entry is a file or folder.
type Entry struct {
	Path     string
	IsFolder bool
	Size     int64
	Modified time.Time
	// Version changes whenever a file does. A table's log names files without one.
	Version string
	// Target is where the entry really is, if it was reached through a link.
	Target string
}

// compare fails if a file, as it is now, is not the one that the entry describes.
func (e Entry) compare(now Entry) error {
	switch {
	case e.Version == "" && e.Size != now.Size:
		return final{fmt.Sprintf("the file has %d bytes, and the table says %d", now.Size, e.Size), ErrChanged}
	case e.Version != "" && (e.Size != now.Size || e.Version != now.Version):
		return errChanged
	}
	return nil
}

// Reader reads ranges of one file. It is safe for concurrent use.
type Reader interface {
	io.ReaderAt
	io.Closer
}
