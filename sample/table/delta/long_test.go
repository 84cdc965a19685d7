package delta_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/auron/auron/sample/table"
	"github.com/auron/auron/sketch/spill"
)

type checkpointAdd struct {
	Path      string            `parquet:"path"`
	Size      int64             `parquet:"size"`
	Partition map[string]string `parquet:"partitionValues"`
	Vector    *checkpointVector `parquet:"deletionVector,optional"`
}

type checkpointVector struct {
	Type  string `parquet:"storageType"`
	Where string `parquet:"pathOrInlineDv"`
	Rows  int64  `parquet:"cardinality"`
}

// A log is read in pieces. Only a few of this one's have deletion vectors, and its commits undo one another.
func TestLongLog(t *testing.T) {
	const files = 2*spill.RunLength + 100
	l := &lake{T: t, root: filepath.Join(t.TempDir(), "lake"), commits: 1}
	type row struct {
		Add *checkpointAdd `parquet:"add,optional"`
	}
	var rows []row
	var want []string
	removes, adds := []string{protocol, metadata(columns)}, []string(nil)
	for i := range files {
		add := &checkpointAdd{fmt.Sprintf("%06d", i*7919%files), int64(i), map[string]string{"other": "x", "p": fmt.Sprint(i)}, nil}
		if rows = append(rows, row{add}); i%3000 == 2999 {
			add.Vector, rows = &checkpointVector{"i", "^Bg9^0rr910000000000iXQKl0rr91000f55c8Xg0@@D72lkbi5=-{L", 6}, append(rows, row{})
		}
		again, live := fmt.Sprintf(`{"add":{"path":%q,"size":%d,"partitionValues":{"p":"again"}}}`, add.Path, i), fmt.Sprint(i)
		if i%3 == 0 {
			removes, live = append(removes, remove(again)), ""
		}
		if i%6 == 0 {
			adds, live = append(adds, again), "again"
		}
		if live != "" {
			want = append(want, fmt.Sprintln(add.Path, i, live, add.Vector != nil))
		}
	}
	l.must(parquet.WriteFile(l.write(fmt.Sprintf("_delta_log/%020d.checkpoint.parquet", 0), nil), rows, parquet.PageBufferSize(3000)))
	l.commit(removes...)
	l.commit(adds...)

	found, err := table.Open(t.Context(), l.root)
	l.must(err)
	var got []string
	l.must(found.Files.Each(func(f *table.File) error {
		if f.Deletes != nil {
			deleted, err := f.Deletes.Rows(t.Context())
			l.must(err)
			l.expect(6)([]int64{int64(deleted.GetCardinality())}, nil)
		}
		got = append(got, fmt.Sprintln(filepath.Base(f.Path), f.Size, f.Values[0].Bytes, f.Deletes != nil))
		return nil
	}))
	if slices.Sort(want); !slices.Equal(got, want) {
		t.Errorf("the %d live files differ from the %d wanted", len(got), len(want))
	}
}
