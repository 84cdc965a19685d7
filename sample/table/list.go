package table

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/zeebo/xxh3"

	"github.com/auron/auron/sample/storage"
	"github.com/auron/auron/sample/table/iceberg"
	"github.com/auron/auron/sketch/spill"
)

// lister finds the files, or the managed table, that some locations name.
type lister struct {
	ctx     context.Context
	locator *storage.Locator
	managed []*managed

	// Of the location that is being added:
	location int64 // its number
	store    storage.Store

	visits int64                 // of folders, so far
	seen   map[xxh3.Uint128]bool // the folders that have been listed in full, by the hash of their identity
	roots  map[int64]bool        // the visits that found a managed table, and so no files or folders

	mu     sync.Mutex // guards the rest, and the lists of folders that are being filled
	files  spill.List[listed]
	listed func(files int) // or nil
}

// isHidden applies Spark's rule for the names that hold no data.
func isHidden(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasSuffix(name, "._COPYING_") ||
		strings.HasPrefix(name, "_") && !strings.Contains(name, "=")
}

func (l *lister) addLocation(location string) error {
	if location == "" {
		return errors.New("the table's path is empty")
	}
	store, at, err := l.locator.Locate(location)
	if err != nil {
		return err
	}
	l.store = store
	l.location++
	entry, err := store.Stat(l.ctx, at)
	switch {
	case errors.Is(err, fs.ErrNotExist) && strings.ContainsAny(location, "*?[{"):
		return l.addGlob(location, at)
	case err != nil:
		return err
	case !entry.IsFolder && entry.Size == 0:
		return fmt.Errorf("%s: not a Parquet file: it is empty", location)
	case entry.IsFolder:
		return l.addFolder(entry, nil)
	case iceberg.IsMetadata(entry):
		l.addMetadataFile(entry)
		return nil
	}
	// A file named outright is read for what it is, even inside a managed table.
	l.files.Append(l.named(entry, nil))
	return nil
}

// addFolder adds the files below a folder that a glob, if any, matches: the
// live ones, if the folder is a managed table or is inside one.
func (l *lister) addFolder(folder storage.Entry, g *glob) error {
	if within, err := l.addEnclosing(folder, g); within || err != nil {
		return err
	}
	return l.walk(l.named(folder, g))
}

// named returns what a location names.
func (l *lister) named(entry storage.Entry, g *glob) listed {
	return listed{File: storage.File{Entry: entry, Store: l.store}, location: l.location, glob: g}
}

// addGlob adds what a pattern matches. Folders below its fixed start may be partitions.
func (l *lister) addGlob(location, pattern string) error {
	root, pattern := doublestar.SplitPattern(pattern)
	if !storage.IsURL(location) { // the working folder's name is no pattern
		root, pattern = doublestar.SplitPattern(path.Clean(location))
		_, root, _ = l.locator.Locate(root) // as the location has just been
	}
	if !doublestar.ValidatePattern(pattern) {
		return fmt.Errorf("%s: %w", location, doublestar.ErrBadPattern)
	}
	entry, err := l.store.Stat(l.ctx, root)
	if err != nil {
		return err
	}
	g := &glob{root: root, pattern: pattern}
	if err := l.addFolder(entry, g); err != nil {
		return err
	}
	if !g.matched.Load() && len(l.managed) == 0 {
		return fmt.Errorf("%s: no files match", location)
	}
	return nil
}

// settle gives a table its files in the order of their paths, each once, by the best of the names that lead to it.
func (l *lister) settle(t *Table) error {
	var distinct spill.List[listed]
	var partitions partitioning
	var last string
	err := l.files.Sorted((*listed).compare, func(f *listed) error {
		if identity := f.identity(); identity != last {
			distinct.Append(*f)
			partitions.add(f.folders)
			last = identity
		}
		return nil
	})
	if l.files, t.Partitions = (spill.List[listed]{}), partitions.columns; err != nil {
		return err
	}
	byPath := func(a, b *listed) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.location, b.location))
	}
	return distinct.Sorted(byPath, func(f *listed) error {
		t.Files.Append(File{File: f.File, Values: partitions.valuesOf(f.folders)})
		return nil
	})
}
