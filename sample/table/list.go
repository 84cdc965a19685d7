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

	"github.com/bmatcuk/doublestar/v4"

	"github.com/auron/auron/sample/storage"
)

// listed is a file with the name=value folders between the table's root and it.
type listed struct {
	File
	folders []string
}

type lister struct {
	ctx   context.Context
	store storage.Store
	files []listed
	seen  map[string]bool // files and folders, by where they really are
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
	store, at, err := storage.Locate(location)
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
	}
	// A file named outright is read for what it is, even inside a managed table.
	if entry.IsFolder {
		if err := l.refuseWithin(path.Dir(cmp.Or(entry.Target, at))); err != nil {
			return err
		}
	}
	return l.add(entry, nil, nil)
}

// addGlob adds what a pattern matches. Folders below its fixed start may be partitions.
func (l *lister) addGlob(location, pattern string) error {
	root, pattern := doublestar.SplitPattern(pattern)
	if !doublestar.ValidatePattern(pattern) {
		return fmt.Errorf("%s: %w", location, doublestar.ErrBadPattern)
	}
	entry, err := l.store.Stat(l.ctx, root)
	if err != nil {
		return err
	}
	if err := l.refuseWithin(path.Dir(cmp.Or(entry.Target, root))); err != nil {
		return err
	}
	g := &glob{root: root, pattern: pattern}
	if err := l.add(entry, nil, g); err != nil {
		return err
	}
	if !g.matched {
		return fmt.Errorf("%s: no files match", location)
	}
	return nil
}

// add adds a file or all below a folder; or, given a glob, what matches below it.
func (l *lister) add(entry storage.Entry, folders []string, g *glob) error {
	identity := cmp.Or(entry.Target, entry.Path)
	if l.seen[identity] {
		return nil // named twice, or a link to what has been counted
	}
	l.seen[identity] = true
	if g != nil {
		defer delete(l.seen, identity) // another location may want the rest
	}
	if !entry.IsFolder {
		if entry.Size != 0 {
			l.files = append(l.files, listed{File{Entry: entry, Store: l.store}, folders})
		}
		return nil
	}
	children, err := l.store.List(l.ctx, entry.Path)
	if err != nil {
		return err
	}
	if err := l.refuse(entry.Path, children); err != nil {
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

// glob is a pattern for the paths below a root.
type glob struct {
	root, pattern string
	matched       bool
}

// visit reports whether an entry is wanted, and returns the glob if it still
// applies below it. A nil glob wants everything.
func (g *glob) visit(e storage.Entry) (*glob, bool) {
	if g == nil {
		return nil, true
	}
	relative := strings.TrimPrefix(e.Path[len(g.root):], "/")
	if !isHidden(path.Base(relative)) && doublestar.MatchUnvalidated(g.pattern, relative) {
		g.matched = true
		return nil, true
	}
	parts, depth := strings.Split(g.pattern, "/"), strings.Count(relative, "/")+1
	prefix := strings.Join(parts[:min(depth, len(parts))], "/")
	if strings.Contains(prefix, "**") || !doublestar.ValidatePattern(prefix) { // cut inside braces
		return g, e.IsFolder
	}
	return g, e.IsFolder && depth < len(parts) && doublestar.MatchUnvalidated(prefix, relative)
}
