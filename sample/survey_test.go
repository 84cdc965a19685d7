package sample_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/format"

	"github.com/auron/auron/sample"
	"github.com/auron/auron/sketch"
)

func countsOf(p *sketch.Profile) map[string]int64 {
	counts := map[string]int64{}
	for _, g := range p.Top(sketch.ExactKeys, 0) {
		if v := p.Types.Unpack(g.Name)[0]; v.Null {
			counts["NULL"] = g.Rows.Estimate
		} else {
			counts[p.Types[0].Format(v)] = g.Rows.Estimate
		}
	}
	return counts
}

// olderRow lacks some of row's columns, and has another in a narrower type.
type olderRow struct {
	A *int32  `parquet:"A,optional"`
	C *string `parquet:"c,optional"`
	E *int64  `parquet:"e,optional"`
}

func TestSurveyCountsEveryColumnExactly(t *testing.T) {
	for seed := range uint64(6) {
		rng, folder := rand.New(rand.NewPCG(seed, 4)), t.TempDir()
		if seed == 3 {
			sample.SpillEarly(t)
		}
		const files, fileRows = 4, 1500
		where, passes := randomFilter(rng, 2, files*fileRows)
		// Over 256 row groups have their keys read together, and fewer one by one.
		groupRows := parquet.MaxRowsPerRowGroup([]int64{15, 700}[seed%2])
		want := map[string]map[string]int64{"a": {}, "b": {}, "c": {}, "d": {}, "e": {}, "part": {}}
		for file := range files {
			var rows []row
			var older []olderRow
			isOlder := file == 1+int(seed%3)
			for i := range fileRows {
				a := rng.Int32N(12) - 1
				r := row{A: maybe(rng, int64(a)), C: maybe(rng, fmt.Sprint("v", rng.IntN(12))), E: maybe(rng, int64(file*fileRows+i))}
				if older = append(older, olderRow{C: r.C, E: r.E}); r.A != nil {
					older[i].A = &a
				}
				if !isOlder {
					r.B, r.D = maybe(rng, rng.Int32N(12)), maybe(rng, fmt.Sprint("v", rng.IntN(300)))
				}
				if rows = append(rows, r); passes(r) == 2 {
					want["part"][fmt.Sprint(file/2)]++
					for name, value := range r.texts() {
						want[name][value]++
					}
				}
			}
			if path := fmt.Sprintf("%s/part=%d/%d.parquet", folder, file/2, file); isOlder {
				write(t, path, older, groupRows)
			} else {
				write(t, path, rows, groupRows)
			}
		}
		var bytesRead []int64
		for _, workers := range []int{1, 5} {
			got, err := sample.Scan(t.Context(), sample.Options{Where: where, Workers: workers}, folder)
			if err != nil || len(got.Keys) != len(want) {
				t.Fatalf("seed %d, %s: %+v, %v", seed, where, got, err)
			}
			for _, p := range got.Keys {
				if !maps.Equal(countsOf(p), want[p.Columns[0]]) {
					t.Errorf("seed %d, %s: %s has %v, want %v", seed, where, p.Columns, countsOf(p), want[p.Columns[0]])
				}
				if workers == 1 {
					continue
				}
				named, err := sample.Scan(t.Context(), sample.Options{Where: where, Keys: p.Columns}, folder)
				if err != nil || !reflect.DeepEqual(named.Keys[0].Record, p.Record) {
					t.Errorf("seed %d: %s has another record when it is named: %v", seed, p.Columns, err)
				}
			}
			bytesRead = append(bytesRead, got.BytesRead)
		}
		if bytesRead[0] != bytesRead[1] {
			t.Errorf("seed %d: the bytes read depend on the workers: %v", seed, bytesRead)
		}
	}
}

// wideFile writes columns of random numbers, and returns the file's path and size.
func wideFile(t *testing.T, columns, rows int) (string, int64) {
	group, rng := parquet.Group{}, rand.New(rand.NewPCG(1, 2))
	for i := range columns {
		group[fmt.Sprint("c", i)] = parquet.Encoded(parquet.Int(64), &parquet.Plain)
	}
	all := make([]any, rows)
	for i := range all {
		values := map[string]any{}
		for name := range group {
			values[name] = rng.Int64N(100)
		}
		all[i] = values
	}
	path := filepath.Join(t.TempDir(), "wide.parquet")
	write(t, path, all, parquet.NewSchema("row", group))
	info, err := os.Stat(path)
	if err != nil {
		t.Fatal(err)
	}
	return path, info.Size()
}

func TestSurveyReadsTheFilterOnce(t *testing.T) {
	path, size := wideFile(t, 60, 4000)
	var reports []sample.Progress
	got, err := sample.Scan(t.Context(), sample.Options{
		Where: "c0 < 50 AND c1 < 50 AND c2 < 50", Progress: func(p sample.Progress) { reports = append(reports, p) },
	}, path)
	if err != nil {
		t.Fatal(err)
	}
	if len(got.Keys) != 60 || got.BytesRead > size+size/8 {
		t.Errorf("read %d bytes of %d, for %d keys", got.BytesRead, size, len(got.Keys))
	}
	var ends []sample.Progress
	for i, p := range reports {
		if i > 0 && !reports[i-1].Ended && p.Done < reports[i-1].Done || p.Done > p.Total {
			t.Errorf("progress went from %+v to %+v", reports[i-1], p)
		}
		if p.Ended {
			ends = append(ends, p)
		}
	}
	want := []sample.Progress{
		{Stage: sample.ReadingFooters, Done: 1, Total: 1, Ended: true},
		{Stage: sample.SizingRows, Done: 60, Total: 60, Ended: true},
		{Stage: sample.ReadingRows, Done: 4000, Total: 4000, Ended: true},
	}
	if !reflect.DeepEqual(ends, want) || len(reports) < 60 {
		t.Errorf("%d reports, of which these end a stage: %+v", len(reports), ends)
	}
}

// fakeLZO stores pages as they are, under the name of a codec that auron refuses.
type fakeLZO struct{ compress.Codec }

func (fakeLZO) CompressionCodec() format.CompressionCodec { return format.LZO }

func TestSurveyLeavesOutWhatItCannotDecode(t *testing.T) {
	schema := parquet.NewSchema("row", parquet.Group{
		"a": parquet.Int(64), "b": parquet.Compressed(parquet.Int(64), fakeLZO{&parquet.Uncompressed}), "c": parquet.Int(64),
	})
	var rows []any
	for i := range int64(600) {
		rows = append(rows, map[string]any{"a": i % 2, "b": i, "c": i % 3})
	}
	for _, groupRows := range []int64{2, 600} {
		path := filepath.Join(t.TempDir(), "lzo.parquet")
		write(t, path, rows, schema, parquet.MaxRowsPerRowGroup(groupRows))
		got, err := sample.Scan(t.Context(), sample.Options{}, path)
		if err != nil {
			t.Fatal(err)
		}
		left := got.Survey.LeftOut
		if len(got.Keys) != 2 || countsOf(got.Keys[1])["2"] != 200 || len(left) != 1 || left[0].Column != "b" || !strings.Contains(left[0].Reason, "LZO") {
			t.Errorf("%d keys, and left out %v", len(got.Keys), left)
		}
	}
}
