package parquet

import (
	"bytes"
	"encoding/binary"
	"os"
	"path/filepath"
	"testing"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// FuzzFooter checks a footer that is accepted against parquet-go's whole reading of it.
func FuzzFooter(f *testing.F) {
	paths, _ := filepath.Glob("../../testdata/damage/files/*-zstd*.parquet")
	for _, path := range paths {
		file, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		footer, err := footerBytes(bytes.NewReader(file), int64(len(file)))
		if err != nil {
			f.Fatal(err)
		}
		f.Add(footer)
	}
	f.Add(bytes.Repeat([]byte{0xfc}, 100))
	f.Fuzz(func(t *testing.T, data []byte) {
		file := append(append(make([]byte, 1<<13), data...), 0, 0, 0, 0, 'P', 'A', 'R', '1')
		binary.LittleEndian.PutUint32(file[len(file)-trailerSize:], uint32(len(data)))
		footer, err := ReadFooter(bytes.NewReader(file), int64(len(file)))
		if err != nil {
			return
		}
		var want format.FileMetaData
		comparable := thrift.Unmarshal(new(thrift.CompactProtocol), data, &want) == nil
		if comparable && len(want.RowGroups) != footer.RowGroups() {
			t.Fatalf("%d row groups, want %d", footer.RowGroups(), len(want.RowGroups))
		}
		for group := range footer.RowGroups() {
			for i, leaf := range footer.Schema.Leaves {
				if low, high, ok := footer.Bounds(group, leaf); ok && leaf.Type.Compare(low, high) > 0 {
					t.Fatalf("the bounds are %s and %s", leaf.Type.Format(low), leaf.Type.Format(high))
				}
				c, err := footer.Chunk(group, leaf)
				if err != nil || !comparable {
					continue
				}
				g := want.RowGroups[group]
				if meta := g.Columns[i].MetaData; c.Values != meta.NumValues || c.Size != meta.TotalCompressedSize ||
					footer.Rows(group) != g.NumRows || c.Offset+c.Size > int64(len(file)) {
					t.Fatalf("got %+v, want %+v", c, meta)
				}
			}
		}
	})
}
