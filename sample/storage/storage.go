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
	// List returns what a folder holds, by name.
	List(ctx context.Context, folder string) ([]Entry, error)
	// Open opens a listed file. It, or a read, fails if the file has changed since.
	Open(ctx context.Context, file Entry) (Reader, error)
	// Display returns a path as a user would write it.
	Display(path string) string
	// IsRemote reports whether each call and each read waits for a network.
	IsRemote() bool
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

// File is an entry with the store that holds it.
type File struct {
	Entry
	Store Store
}

// Name returns the file's path as a user would write it.
func (f File) Name() string { return f.Store.Display(f.Path) }

// Address returns the file's absolute path or URL, which no other file has.
func (f File) Address() string {
	if f.Store.IsRemote() {
		return f.Name()
	}
	return f.Path
}

// ReadAll returns the file's contents.
func (f File) ReadAll(ctx context.Context) ([]byte, error) { return f.ReadRange(ctx, 0, f.Size) }

// ReadRange returns size bytes from an offset.
func (f File) ReadRange(ctx context.Context, offset, size int64) ([]byte, error) {
	reader, err := f.Store.Open(ctx, f.Entry)
	if err != nil {
		return nil, err
	}
	if offset < 0 || size < 0 || size > f.Size-offset {
		return nil, errors.Join(fmt.Errorf("%s: the file is shorter than the table says", f.Name()), reader.Close())
	}
	data := make([]byte, size)
	if _, err := io.ReadFull(io.NewSectionReader(reader, offset, size), data); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", f.Name(), err), reader.Close())
	}
	return data, reader.Close()
}
