package table

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/auron/auron/sample/storage"
)

// managedFormats keep replaced and deleted rows in their folders. Each is
// known by a folder in its root that holds a file with the given ending.
var managedFormats = []struct{ name, folder, ending string }{
	{"a Delta Lake", "_delta_log", ""},
	{"an Iceberg", "metadata", ".metadata.json"},
	{"an Iceberg", "metadata", ".metadata.json.gz"},
	{"a Hudi", ".hoodie", "hoodie.properties"},
}

// refuse fails if a folder, which has the given children, is the root of a managed table.
func (l *lister) refuse(folder string, children []storage.Entry) error {
	for _, format := range managedFormats {
		marker := path.Join(folder, format.folder)
		if !slices.ContainsFunc(children, func(e storage.Entry) bool { return e.Path == marker && e.IsFolder }) {
			continue
		}
		files, err := l.store.List(l.ctx, marker)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(files, func(e storage.Entry) bool { return strings.HasSuffix(e.Path, format.ending) }) {
			return fmt.Errorf("%s is %s table, which is not supported: its files also hold replaced and deleted rows",
				l.store.Display(folder), format.name)
		}
	}
	return nil
}

// refuseWithin fails if a folder or any above it is the root of a managed table.
func (l *lister) refuseWithin(folder string) error {
	for ; ; folder = path.Dir(folder) {
		var markers []storage.Entry
		for _, format := range managedFormats {
			// A folder above the table need not be readable.
			if e, err := l.store.Stat(l.ctx, path.Join(folder, format.folder)); err == nil {
				markers = append(markers, e)
			}
		}
		if err := l.refuse(folder, markers); err != nil || folder == "/" {
			return err
		}
	}
}
