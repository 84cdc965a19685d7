package table_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/auron/auron/sample/table"
)

// icebergMetadata describes an empty table whose one column is named after it.
func icebergMetadata(column, uuid string, updated int) string {
	return fmt.Sprintf(`{"format-version":2,"table-uuid":%q,"last-updated-ms":%d,"current-snapshot-id":-1,
		"schemas":[{"type":"struct","fields":[{"id":1,"name":%q,"type":"long"}]}]}`, uuid, updated, column)
}

func TestFormatsAreRecognised(t *testing.T) {
	named := func(n int, letter string) string {
		return fmt.Sprintf("metadata/%05d-%s-0000-0000-0000-000000000000.metadata.json", n, strings.Repeat(letter, 8))
	}
	old, newest := icebergMetadata("old", "t", 1), icebergMetadata("newest", "t", 5)
	for name, c := range map[string]struct {
		files    map[string]string
		location string
		want     string // the table's column, or a part of the error
	}{
		"Hudi":                     {map[string]string{".hoodie/hoodie.properties": "", "p=1/0.parquet": "x"}, ".", "is a Hudi table"},
		"a partition of Hudi":      {map[string]string{".hoodie/hoodie.properties": "", "p=1/0.parquet": "x"}, "p=1", "is a Hudi table"},
		"Hudi in a folder":         {map[string]string{"t/.hoodie/hoodie.properties": "", "t/0.parquet": "x"}, ".", "is a Hudi table"},
		"numbers are not text":     {map[string]string{"metadata/v9.metadata.json": old, "metadata/v10.metadata.json": newest}, ".", "newest"},
		"a metadata file":          {map[string]string{named(1, "a"): old, named(1, "b"): newest}, named(1, "b"), "newest"},
		"two commits of a number":  {map[string]string{named(1, "a"): old, named(1, "b"): newest}, ".", "ambiguous"},
		"an old failed commit":     {map[string]string{named(1, "a"): old, named(1, "b"): old, named(2, "a"): newest}, ".", "newest"},
		"a table made again":       {map[string]string{named(0, "a"): old, named(1, "a"): old, named(0, "b"): icebergMetadata("k", "u", 9)}, ".", "ambiguous"},
		"a table moved to catalog": {map[string]string{"metadata/v9.metadata.json": old, named(0, "a"): newest}, ".", "ambiguous"},
		"a future format":          {map[string]string{"metadata/v1.metadata.json": `{"format-version":4}`}, ".", "format version 4"},
		"damaged metadata":         {map[string]string{"metadata/v1.metadata.json": old[:40]}, ".", "damaged Iceberg metadata"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			for path, text := range c.files {
				if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
					t.Fatal(err)
				}
				if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
					t.Fatal(err)
				}
			}
			found, err := table.Open(t.Context(), c.location)
			if err == nil && found.Fields[0].Name != c.want || err != nil && !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %+v, %v; want %q", found, err, c.want)
			}
		})
	}
}
