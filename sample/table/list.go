package table

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/auron/auron/sample/storage"
	"github.com/auron/auron/sample/table/iceberg"
)

// listed is a file with the name=value folders between the table's root and it.
type listed struct {
	File
	folders []string
}

type lister struct {
	ctx     context.Context
	locator *storage.Locator
	store   storage.Store
	ahead   sync.Map // listings made before they were needed, by folder
	files   []*listed
	seen    map[string]bool // files and folders, by where they really are
	managed []*managed

	listed func(files int) // or nil
	mu     sync.Mutex
	found  int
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
	return l.add(entry, nil, nil)
}

// addFolder adds the files below a folder that a glob, if any, matches: the
// live ones, if the folder is a managed table or is inside one.
func (l *lister) addFolder(folder storage.Entry, g *glob) error {
	if within, err := l.addEnclosing(folder, g); within || err != nil {
		return err
	}
	defer l.ahead.Clear()
	l.listAhead(folder.Path, g)
	return l.add(folder, nil, g)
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

// add adds a file or all below a folder; or, given a glob, what matches below it.
func (l *lister) add(entry storage.Entry, folders []string, g *glob) error {
	file := storage.File{Entry: entry, Store: l.store}
	identity := cmp.Or(entry.Target, file.Address())
	if entry.IsFolder {
		identity += "/" // in a bucket, a file may have the same name
	}
	if l.seen[identity] {
		return nil // named twice, or a link to what has been counted
	}
	l.seen[identity] = true
	if g != nil {
		defer delete(l.seen, identity) // another location may want the rest
	}
	if !entry.IsFolder {
		if entry.Size != 0 {
			l.files = append(l.files, &listed{File{File: file}, folders})
		}
		return nil
	}
	children, err := l.list(entry.Path)
	if err != nil {
		return err
	}
	if isRoot, err := l.addIfRoot(entry, children, g); isRoot || err != nil {
		return err
	}
	// Links go last, so that a folder is known by its own name and not by "latest".
	slices.SortStableFunc(children, func(a, b storage.Entry) int { return cmp.Compare(isLink(a), isLink(b)) })
	for _, child := range children {
		name := path.Base(child.Path)
		rest, wanted := g.visit(child)
		if isHidden(name) || !wanted {
			continue
		}
		below := folders
		if child.IsFolder && strings.Index(name, "=") > 0 {
			below = append(slices.Clip(folders), name)
		}
		if err := l.add(child, below, rest); err != nil {
			return err
		}
	}
	return nil
}

func isLink(e storage.Entry) int {
	if e.Target != "" && path.Base(e.Target) != path.Base(e.Path) {
		return 1
	}
	return 0
}
