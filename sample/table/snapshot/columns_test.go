package snapshot

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/auron/auron/sample/storage"
	"github.com/auron/auron/sketch/key"
)

// zeros writes a file of a few hundred bytes, whose one column has some millions of rows in one row group.
func zeros(t *testing.T, millions int) storage.File {
	type row struct {
		N int64 `parquet:",dict"`
	}
	store, path, err := new(storage.Locator).Locate(filepath.Join(t.TempDir(), "0.parquet"))
	if err == nil {
		err = parquet.WriteFile(path, make([]row, millions*1_000_000), parquet.PageBufferSize(64<<20))
	}
	info, statErr := os.Stat(path)
	if err != nil || statErr != nil {
		t.Fatal(err, statErr)
	}
	return storage.File{Entry: storage.Entry{Path: path, Size: info.Size()}, Store: store}
}

func TestDensityLimits(t *testing.T) {
	field := &Field{Name: "N", StoredNames: []string{"N"}, Type: key.Type{Kind: key.Long}}
	for millions, refused := range map[int]struct{ cells, rows bool }{1: {}, 2: {cells: true}, 5: {true, true}} {
		f, cells, rows := zeros(t, millions), 0, 0
		check := func(what string, visited int, refused bool, err error) {
			if refused && (visited > 0 || err == nil || !strings.Contains(err.Error(), "over the limit")) ||
				!refused && (visited != millions*1_000_000 || err != nil) {
				t.Errorf("%d million %s in %d bytes: visited %d, %v", millions, what, f.Size, visited, err)
			}
		}
		err := ReadColumns(t.Context(), f, func(c *Columns, group int) error {
			column, err := c.Cells(group, c.Find("N").Leaf)
			if err != nil {
				return err
			}
			return column.Until(int(c.Rows(group)), func(Cell) { cells++ })
		})
		check("cells", cells, refused.cells, err)
		err = ReadColumns(t.Context(), f, func(c *Columns, group int) error {
			return c.EachRow(group, []*Field{field}, func(key.Key) error { rows++; return nil })
		})
		check("rows", rows, refused.rows, err)
	}
}
