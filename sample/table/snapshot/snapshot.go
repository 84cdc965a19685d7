// Package snapshot describes one version of a Delta Lake or Iceberg table: its
// columns, its live files and their deleted rows. It also holds what the
// readers of the two formats share.
package snapshot

import (
	"context"
	"path"
	"strings"
	"sync"
	"time"

	"github.com/auron/auron/sample/storage"
	"github.com/auron/auron/sketch/key"
)

// Snapshot is the contents of a table at one time.
type Snapshot struct {
	Files Files
	// Partitions are the columns whose values come with each file.
	Partitions []Partition
	// Fields are the columns that the table declares. It is nil for a table that
	// declares none, and has those of its files.
	Fields []*Field
	// Note is something that the user should know about how the version was chosen, or "".
	Note string
}

// Partition is a column that has one value throughout a file.
type Partition struct {
	Name string
	Type key.Type
}

// Choice picks a version of a table. The zero value picks the current one.
type Choice struct {
	// Version is a Delta version, or an Iceberg snapshot id, branch or tag.
	Version string
	// AsOf picks the version that was current at that time.
	AsOf time.Time
}

// FormatTime returns the text of a time in milliseconds since the epoch.
func FormatTime(ms int64) string { return time.UnixMilli(ms).UTC().Format("2006-01-02T15:04:05.999Z") }

// Root is the folder of a table, from which the paths in its metadata start.
type Root struct {
	storage.File
	Locator *storage.Locator
}

// Resolve returns the file of the given size at a URL, or at a path in the table's own store.
func (r Root) Resolve(location string, size int64) (storage.File, error) {
	f := storage.File{Store: r.Store, Entry: storage.Entry{Path: path.Clean(location), Size: size}}
	var err error
	if storage.IsURL(location) {
		f.Store, f.Path, err = r.Locator.Locate(location)
	} else if !strings.HasPrefix(location, "/") {
		f.Path = path.Join(r.Path, location)
	}
	return f, err
}

// Find is Resolve for a file whose size is not known.
func (r Root) Find(ctx context.Context, location string) (storage.File, error) {
	f, err := r.Resolve(location, 0)
	if err == nil {
		f.Entry, err = f.Store.Stat(ctx, f.Path)
	}
	return f, err
}

// ReadEach reads some items at once, and uses the results one at a time in the
// items' order. It stops at the first error in that order.
func ReadEach[I, T any](items []I, atOnce int, read func(I) (T, error), use func(T) error) error {
	for len(items) > 0 {
		n := min(len(items), atOnce)
		results, failures := make([]T, n), make([]error, n)
		var group sync.WaitGroup
		for i, item := range items[:n] {
			group.Go(func() {
				results[i], failures[i] = read(item)
			})
		}
		group.Wait()
		for i, err := range failures {
			if err == nil {
				err = use(results[i])
			}
			if err != nil {
				return err
			}
		}
		items = items[n:]
	}
	return nil
}

// DoEach is ReadEach for work that has no result.
func DoEach[I any](items []I, atOnce int, do func(I) error) error {
	return ReadEach(items, atOnce, func(item I) (error, error) { return do(item), nil }, func(err error) error { return err })
}
