package sketch_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"testing"
	"testing/iotest"

	"github.com/auron/auron/sketch"
)

// wideTable returns a shard with so many large keys that its file has several frames, and its archive needs the disk.
func wideTable(t *testing.T, shard int) *sketch.Table {
	var table *sketch.Table
	for k := range 14 {
		rows := make([]int64, 70_000)
		for i := range rows {
			rows[i] = int64(i*(k+1) + shard*1000)
		}
		p := profile(t, [][]int64{rows}, 1)
		if p.Columns = []string{fmt.Sprint("k", k)}; k == 0 {
			table = tableOf(p, 1, sketch.Shard{Index: shard, Count: 2})
		} else {
			table.Keys = append(table.Keys, p)
		}
	}
	return table
}

func archived(t *testing.T, file []byte) *sketch.Archive {
	a, err := sketch.ReadArchive(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(a.Close)
	return a
}

func TestArchivesMergeAsTablesDo(t *testing.T) {
	first, second := wideTable(t, 0), wideTable(t, 1)
	second.Keys[0], second.Keys[13] = second.Keys[13], second.Keys[0]
	file := save(t, first)
	if size := len(bodyOf(t, file)); size < 9<<20 {
		t.Fatalf("a body of %d bytes is too small for this test", size)
	}
	a := archived(t, file)
	var got bytes.Buffer
	if err := errors.Join(a.Merge(archived(t, save(t, second))), a.Save(t.Context(), &got), first.Merge(second)); err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(got.Bytes(), save(t, first)) {
		t.Error("the merged archive is another file than the merged table")
	}
}

func TestAFailureToReadIsNoDamage(t *testing.T) {
	file, failure := fixture(t, "v1-large.auron"), errors.New("connection reset")
	for _, at := range []int{3, len(file) / 2, len(file) - 2} {
		_, err := sketch.ReadArchive(io.MultiReader(bytes.NewReader(file[:at]), iotest.ErrReader(failure)), int64(len(file)))
		if !errors.Is(err, failure) {
			t.Errorf("after %d bytes: %v", at, err)
		}
	}
}
