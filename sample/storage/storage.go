// Package storage lists files and reads ranges of them.
package storage

import (
	"context"
	"io"
)

// Store is a tree of files. Its paths are absolute and separated by slashes.
// It is safe for concurrent use, and its errors name the path as a user would.
type Store interface {
	// Stat describes a file or folder. If there is none, the error wraps fs.ErrNotExist.
	Stat(ctx context.Context, path string) (Entry, error)
	// List returns what a folder holds, by name.
	List(ctx context.Context, folder string) ([]Entry, error)
	// Open opens a listed file, and fails if it has changed since.
	Open(ctx context.Context, file Entry) (Reader, error)
	// Display returns a path as a user would write it.
	Display(path string) string
}

// Entry is a file or folder.
type Entry struct {
	Path     string
	IsFolder bool
	Size     int64
	// Version changes whenever a file does.
	Version string
	// Target is where the entry really is, if it was reached through a link.
	Target string
}

// Reader reads ranges of one file.
type Reader interface {
	io.ReaderAt
	io.Closer
}

// Locate returns the store that holds a location, and its path there.
func Locate(location string) (Store, string, error) {
	return locateLocal(location)
}
