// Package table turns paths and URLs into the live files of a table, with the
// values of their partition columns: a folder of Parquet files, or a version
// of a Delta Lake or Iceberg table.
package table

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/auron/auron/sample/storage"
	"github.com/auron/auron/sample/table/snapshot"
)

// Table is a list of Parquet files.
type Table struct {
	// Path is the locations that were given, joined by spaces.
	Path string
	// Format is "parquet", "delta" or "iceberg".
	Format string
	// Locations are those that were given, made absolute.
	Locations []string
	// Root is the folder of a Delta Lake or Iceberg table on this machine, however the table was named.
	Root string
	// Anonymous is set if it was opened without credentials.
	Anonymous bool
	snapshot.Snapshot
}

// Partition is a column that has one value throughout a file.
type Partition = snapshot.Partition

// File is one file of a table.
type File = snapshot.File

// Files is any number of them, in bounded memory.
type Files = snapshot.Files

// IsRemote reports whether reading the table waits for a network.
func (t *Table) IsRemote() bool { return t.Files.Remote }

// Options says how to reach a table, and which version of it to read.
type Options struct {
	// Anonymous reads public buckets, and looks for no credentials.
	Anonymous bool
	// Version is a Delta version, or an Iceberg snapshot id, branch or tag.
	Version string
	// AsOf, unless zero, picks the version that was current at that time.
	AsOf time.Time
	// Listed, if set, is told how many files have been found, as folders are listed. It gets one call at a time.
	Listed func(files int)
}

// Open is [Options.Open] with the standard credentials, for the current version.
func Open(ctx context.Context, locations ...string) (*Table, error) {
	return Options{}.Open(ctx, locations...)
}

// Open lists files, folders and globs as one table. A file that several of
// them name is listed once. In a Delta Lake or Iceberg table, a folder or glob
// stands for the live files that it covers.
func (o Options) Open(ctx context.Context, locations ...string) (*Table, error) {
	if len(locations) == 0 {
		return nil, errors.New("no table given")
	}
	if o.Version != "" && !o.AsOf.IsZero() {
		return nil, errors.New("give a version or a time, not both")
	}
	l := lister{ctx: ctx, locator: &storage.Locator{Anonymous: o.Anonymous}, seen: map[xxh3.Uint128]bool{}, roots: map[int64]bool{}, listed: o.Listed}
	for _, location := range locations {
		if err := l.addLocation(location); err != nil {
			return nil, err
		}
	}
	t := &Table{Path: strings.Join(locations, " "), Format: "parquet", Anonymous: o.Anonymous}
	for _, location := range locations {
		if !storage.IsURL(location) {
			_, location, _ = l.locator.Locate(location) // as it has just been
		}
		t.Locations = append(t.Locations, location)
	}
	switch {
	case len(l.managed) > 0:
		if err := l.readManaged(t, snapshot.Choice{Version: o.Version, AsOf: o.AsOf}); err != nil {
			return nil, err
		}
		return t, nil
	case l.files.Len() == 0:
		return nil, fmt.Errorf("%s: no Parquet files", t.Path)
	case o.Version != "" || !o.AsOf.IsZero():
		return nil, fmt.Errorf("%s has no versions: it is not a Delta Lake or Iceberg table", t.Path)
	}
	if err := l.settle(t); err != nil {
		return nil, err
	}
	return t, nil
}
