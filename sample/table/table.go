// Package table turns paths into the live files of a table, with the values
// that their folders give to partition columns.
package table

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/auron/auron/sample/storage"
	"github.com/auron/auron/sketch/key"
)

// Table is a list of Parquet files.
type Table struct {
	// Path is the locations that were given, joined by spaces.
	Path   string
	Format string
	Files  []File
	// Partitions are the columns whose values come with each file.
	Partitions []Partition
}

// Partition is a column that has one value throughout a file.
type Partition struct {
	Name string
	Type key.Type
}

// File is one file of a table.
type File struct {
	storage.Entry
	Store storage.Store
	// Values holds the file's value of each of the table's Partitions. Where
	// one is nil the column is read from the file, if it is there.
	Values []*key.Value
}

// Name returns the file's path as a user would write it.
func (f *File) Name() string { return f.Store.Display(f.Path) }

// Open lists files, folders and globs as one table. A file that several of
// them name is listed once.
func Open(ctx context.Context, locations ...string) (*Table, error) {
	if len(locations) == 0 {
		return nil, errors.New("no table given")
	}
	l := lister{ctx: ctx, seen: map[string]bool{}}
	for _, location := range locations {
		if err := l.addLocation(location); err != nil {
			return nil, err
		}
	}
	t := &Table{Path: strings.Join(locations, " "), Format: "parquet"}
	if len(l.files) == 0 {
		return nil, fmt.Errorf("%s: no Parquet files", t.Path)
	}
	slices.SortFunc(l.files, func(a, b listed) int { return cmp.Compare(a.Path, b.Path) })
	t.Partitions, t.Files = inferPartitions(l.files)
	return t, nil
}
