package parquet

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/s2"
	"github.com/parquet-go/parquet-go/format"

	"github.com/auron/auron/sketch/key"
)

// readByLevels returns a chunk's values, NULLs included, or false if it is refused.
func readByLevels(file []byte, chunk Chunk) (values []key.Value, ok bool) {
	var c Cursor
	var definitions, repetitions [50]uint32
	for c.Open(bytes.NewReader(file), chunk, chunk.Leaf.Type); int64(len(values)) < chunk.Values; {
		n, err := c.Ready()
		if err != nil {
			return nil, false
		}
		n = min(n, len(definitions))
		v, err := c.ReadLevels(definitions[:n], repetitions[:n])
		if err != nil {
			return nil, false
		}
		next := 0
		for _, level := range definitions[:n] {
			value := key.Null
			if chunk.Leaf.IsPresent(level) {
				value, next = v.Row(next), next+1
				value.Bytes = strings.Clone(value.Bytes)
			}
			values = append(values, value)
		}
	}
	return values, true
}

// checkRows checks that a column that is not repeated gives the same values when it is read from a row on.
func checkRows(t *testing.T, file []byte, chunk Chunk, from int, want []key.Value) {
	var c Cursor
	c.Open(bytes.NewReader(file), chunk, chunk.Leaf.Type)
	if err := c.Skip(int64(from)); err != nil {
		t.Fatal(err)
	}
	for row := from; row < len(want); {
		n, err := c.Ready()
		if err != nil {
			t.Fatal(err)
		}
		v, err := c.Read(min(n, 37))
		if err != nil {
			t.Fatal(err)
		}
		for i := range v.Rows() {
			if v.Row(i) != want[row+i] {
				t.Fatalf("row %d is %v, and by its levels %v", row+i, v.Row(i), want[row+i])
			}
		}
		row += v.Rows()
	}
}

// FuzzChunks overwrites some bytes of a file, and reads each chunk in several ways, which must agree.
func FuzzChunks(f *testing.F) {
	paths, _ := filepath.Glob("../../testdata/damage/files/*.parquet")
	files := make([][]byte, len(paths))
	for i, path := range paths {
		var err error
		if files[i], err = os.ReadFile(path); err != nil {
			f.Fatal(err)
		}
		f.Add(uint8(i), uint16(0), []byte{}, uint8(10*i))
		f.Add(uint8(i), uint16(100*i), []byte{0x80}, uint8(i))
	}
	f.Fuzz(func(t *testing.T, choice uint8, at uint16, patch []byte, from uint8) {
		file := slices.Clone(files[int(choice)%len(files)])
		copy(file[int(at)%len(file):], patch)
		footer, err := ReadFooter(bytes.NewReader(file), int64(len(file)))
		for group := 0; err == nil && group < footer.RowGroups(); group++ {
			ruler := Ruler{File: bytes.NewReader(file), Footer: footer, Group: group}
			for _, node := range footer.Schema.Fields {
				if decoded, stored, err := ruler.Measure(node); err == nil && footer.Rows(group) > 0 && !(decoded >= 0 && stored >= 0) {
					t.Fatalf("%s takes %v bytes, and %v in the file", node.Name, decoded, stored)
				}
			}
			for _, leaf := range footer.Schema.Leaves {
				chunk, err := footer.Chunk(group, leaf)
				if err != nil || chunk.Values == 0 || chunk.Values > mostFuzzed {
					continue
				}
				want, ok := readByLevels(file, chunk)
				if !ok && len(patch) == 0 {
					t.Fatalf("column %d of an intact file is refused", leaf.index)
				}
				if leaf.maxRepetition > 0 {
					continue
				}
				row := int64(from) % chunk.Values
				if ok {
					checkRows(t, file, chunk, int(row), want)
				}
				// The offset index may now point anywhere, so only a panic is wrong.
				ruler.cursor.Open(ruler.File, chunk, leaf.Type)
				if ruler.cursor.Leap(row) == nil {
					if n, err := ruler.cursor.Ready(); err == nil {
						_, _ = ruler.cursor.Read(min(n, 100))
					}
				}
			}
		}
	})
}

// FuzzFragments checks the parts of a Snappy page that are expanded alone against the whole.
func FuzzFragments(f *testing.F) {
	f.Add([]byte("to be or not to be"), uint32(70_000), uint32(5), []byte{})
	f.Add([]byte{1, 2, 3}, uint32(1), uint32(9), []byte{0xfc, 0xff})
	f.Fuzz(func(t *testing.T, text []byte, start, at uint32, patch []byte) {
		want := make([]byte, 3*fragmentSize)
		copy(want, bytes.Repeat(text, len(want)/max(len(text), 1)))
		stored := s2.EncodeSnappy(nil, want)
		copy(stored[int(at)%len(stored):], patch)
		var parts fragments
		page, from := make([]byte, len(want)), int(start)%(len(want)-100)
		err := parts.open(page, stored, false)
		if err == nil {
			err = parts.expand(page[from:], 100)
		}
		if err == nil && decompress(format.Snappy, want, stored) == nil && !bytes.Equal(page[from:][:100], want[from:][:100]) {
			t.Fatalf("the bytes from %d differ", from)
		}
		if err != nil && len(patch) == 0 {
			t.Fatal(err)
		}
	})
}
