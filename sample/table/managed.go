package table

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/auron/auron/sample/storage"
	"github.com/auron/auron/sample/table/delta"
	"github.com/auron/auron/sample/table/iceberg"
	"github.com/auron/auron/sample/table/snapshot"
)

// format is a kind of table whose folder also keeps replaced and deleted
// rows. It is known by what a certain folder in the table's root holds.
type format struct {
	name, title, folder string
	matches             func(marker []storage.Entry) bool
	read                func(context.Context, snapshot.Root, []storage.Entry, snapshot.Choice) (*snapshot.Snapshot, error)
}

// formats is in order of trust, for a folder that has several: Delta and Hudi
// both publish Iceberg metadata, which may lag.
var formats = []*format{
	{"delta", "a Delta Lake table", delta.LogFolder, delta.IsLog, delta.Read},
	{"hudi", "a Hudi table", ".hoodie", isHudi, refuseHudi},
	{"iceberg", "an Iceberg table", iceberg.MetadataFolder, iceberg.HasMetadata, iceberg.Read},
}

func isHudi(marker []storage.Entry) bool {
	return slices.ContainsFunc(marker, func(e storage.Entry) bool { return path.Base(e.Path) == "hoodie.properties" })
}

func refuseHudi(_ context.Context, root snapshot.Root, _ []storage.Entry, _ snapshot.Choice) (*snapshot.Snapshot, error) {
	return nil, fmt.Errorf("%s is a Hudi table, which is not supported: its Parquet files hold replaced rows "+
		"and lack the updates in its logs; export a snapshot as Parquet", root.Name())
}

func isMarker(e storage.Entry) bool {
	return e.IsFolder && slices.ContainsFunc(formats, func(f *format) bool { return f.folder == path.Base(e.Path) })
}

// managed is a location that names such a table, or a part of one.
type managed struct {
	*format
	root   storage.File
	marker []storage.Entry
	// part reports whether the location takes a file in the root's store. It is nil for the whole table.
	part func(file string) bool
}

// localRoot returns the table's folder, or "" if it is remote or not known.
func (m *managed) localRoot() string {
	folder := path.Dir(cmp.Or(m.root.Target, m.root.Path))
	switch {
	case m.root.Store.IsRemote():
	case m.root.IsFolder:
		return m.root.Path
	case path.Base(folder) == iceberg.MetadataFolder: // the root is a metadata file
		return path.Dir(folder)
	}
	return ""
}

// identify returns the first table whose marker is among some folders, or nil.
func (l *lister) identify(markers []string, tolerated func(error) bool) (found *managed, err error) {
	atOnce := 1
	if l.store.IsRemote() {
		atOnce = storage.Requests
	}
	errFound := errors.New("found")
	err = snapshot.ReadEach(markers, atOnce, func(marker string) (*managed, error) {
		entries, err := storage.List(l.ctx, l.store, marker)
		if err != nil && !tolerated(err) {
			return nil, err
		}
		f := formats[slices.IndexFunc(formats, func(f *format) bool { return f.folder == path.Base(marker) })]
		root := storage.File{Entry: storage.Entry{Path: path.Dir(marker), IsFolder: true}, Store: l.store}
		return &managed{format: f, root: root, marker: entries}, nil
	}, func(m *managed) error {
		if !m.matches(m.marker) {
			return nil
		}
		found = m
		return errFound
	})
	if found != nil {
		return found, nil
	}
	return nil, err
}

// addEnclosing reports whether a folder is, or is inside, a managed table, and if so adds it.
func (l *lister) addEnclosing(folder storage.Entry, g *glob) (bool, error) {
	actual := cmp.Or(folder.Target, folder.Path)
	var markers []string
	for at := actual; ; at = path.Dir(at) {
		for _, f := range formats {
			markers = append(markers, path.Join(at, f.folder))
		}
		if at == "/" {
			break
		}
	}
	m, err := l.identify(markers, storage.IsAbsent) // a folder above the table need not be readable
	if m == nil {
		return false, err
	}
	if g != nil || actual != m.root.Path && actual != path.Join(m.root.Path, m.folder) {
		m.part = below(folder, g)
	}
	l.managed = append(l.managed, m)
	return true, nil
}

// rootOf returns the managed table of which a folder with the given markers is the root, or nil.
func (l *lister) rootOf(folder *listed, markers []string) (*managed, error) {
	var paths []string
	for _, f := range formats {
		if slices.Contains(markers, f.folder) {
			paths = append(paths, path.Join(cmp.Or(folder.Target, folder.Path), f.folder))
		}
	}
	m, err := l.identify(paths, func(error) bool { return false })
	if m != nil && folder.glob != nil {
		m.part = below(folder.Entry, folder.glob)
	}
	return m, err
}

// addMetadataFile adds the Iceberg table that one metadata file describes.
func (l *lister) addMetadataFile(file storage.Entry) {
	one := *formats[len(formats)-1]
	one.read = iceberg.ReadFile
	l.managed = append(l.managed, &managed{format: &one, root: storage.File{Entry: file, Store: l.store}})
}

// below returns a test for the files below a folder that a glob, if any, matches.
func below(folder storage.Entry, g *glob) func(string) bool {
	prefix := strings.TrimSuffix(cmp.Or(folder.Target, folder.Path), "/") + "/"
	return func(file string) bool {
		rest, ok := strings.CutPrefix(file, prefix)
		return ok && (g == nil || g.covers(path.Join(folder.Path, rest)))
	}
}

// readManaged reads the one managed table that the locations name.
func (l *lister) readManaged(t *Table, choice snapshot.Choice) error {
	first := l.managed[0]
	other := ""
	err := l.files.Each(func(f *listed) error {
		if !l.roots[f.parent] && (other == "" || f.Name() < other) {
			other = f.Name()
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, m := range l.managed {
		if m.root.Address() != first.root.Address() {
			other = m.root.Name()
		}
	}
	if other != "" {
		return fmt.Errorf("%s is %s, and cannot be read as one table with %s", first.root.Name(), first.title, other)
	}
	s, err := first.read(l.ctx, snapshot.Root{File: first.root, Locator: l.locator}, first.marker, choice)
	if err != nil {
		return err
	}
	t.Format, t.Snapshot, t.Root = first.name, *s, first.localRoot()
	if slices.ContainsFunc(l.managed, func(m *managed) bool { return m.part == nil }) {
		return nil
	}
	t.Files = Files{}
	err = s.Files.Each(func(f *File) error {
		sameStore := f.Store == first.root.Store || !f.Store.IsRemote() && !first.root.Store.IsRemote()
		if sameStore && slices.ContainsFunc(l.managed, func(m *managed) bool { return m.part(f.Path) }) {
			t.Files.Append(*f)
		}
		return nil
	})
	if err == nil && t.Files.Len() == 0 {
		return fmt.Errorf("%s holds none of the live files of %s, which is %s", t.Path, first.root.Name(), first.title)
	}
	return err
}
