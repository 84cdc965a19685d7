package sample_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"

	"github.com/auron/auron/sample"
	"github.com/auron/auron/sketch"
)

type row struct {
	A *int64  `parquet:"a,optional,plain"`
	B *int32  `parquet:"b,optional,dict"`
	C *string `parquet:"c,optional,dict"`
	D *string `parquet:"d,optional,plain"`
	E *int64  `parquet:"e,optional"` // rises, so that statistics can prune
}

var deltas = parquet.DefaultEncodingFor(parquet.Int64, &parquet.DeltaBinaryPacked)

func maybe[T any](rng *rand.Rand, v T) *T {
	if rng.IntN(5) == 0 {
		return nil
	}
	return &v
}

func text[T any](v *T) string {
	if v == nil {
		return "NULL"
	}
	return fmt.Sprint(*v)
}

func (r row) texts() map[string]string {
	return map[string]string{"a": text(r.A), "b": text(r.B), "c": text(r.C), "d": text(r.D), "e": text(r.E)}
}

// truth is SQL's: false, NULL and true are 0, 1 and 2.
type truth int

func holds[T any](v *T, test func(T) bool) truth {
	switch {
	case v == nil:
		return 1
	case test(*v):
		return 2
	}
	return 0
}

// randomFilter returns a filter with its meaning.
func randomFilter(rng *rand.Rand, depth, rows int) (string, func(row) truth) {
	if depth > 0 && rng.IntN(3) > 0 {
		left, l := randomFilter(rng, depth-1, rows)
		right, r := randomFilter(rng, depth-1, rows)
		switch rng.IntN(3) {
		case 0:
			return "(" + left + " and " + right + ")", func(x row) truth { return min(l(x), r(x)) }
		case 1:
			return "(" + left + " OR " + right + ")", func(x row) truth { return max(l(x), r(x)) }
		}
		return "NOT " + left, func(x row) truth { return 2 - l(x) }
	}
	n, at := rng.Int64N(12)-1, rng.Int64N(int64(rows))
	s := fmt.Sprint("v", n)
	leaves := []struct {
		sql  string
		eval func(row) truth
	}{
		{fmt.Sprint("a = ", n), func(r row) truth { return holds(r.A, func(v int64) bool { return v == n }) }},
		{fmt.Sprint(n, ".5 < b"), func(r row) truth {
			return holds(r.B, func(v int32) bool { return math.Copysign(math.Abs(float64(n))+0.5, float64(n)) < float64(v) })
		}},
		{"b < 5000000000", func(r row) truth { return holds(r.B, func(int32) bool { return true }) }},
		{fmt.Sprint("e >= ", at), func(r row) truth { return holds(r.E, func(v int64) bool { return v >= at }) }},
		{fmt.Sprint("E not between ", at, " and ", at+1500), func(r row) truth {
			return holds(r.E, func(v int64) bool { return v < at || v > at+1500 })
		}},
		{"c <= '" + s + "'", func(r row) truth { return holds(r.C, func(v string) bool { return v <= s }) }},
		{"d IN ('v1', '" + s + "')", func(r row) truth { return holds(r.D, func(v string) bool { return v == "v1" || v == s }) }},
		{"a not in (2, NULL)", func(r row) truth { return min(1, holds(r.A, func(v int64) bool { return v != 2 })) }},
		{"c IS NULL", func(r row) truth { return 2 * (holds(r.C, func(string) bool { return true }) % 2) }},
		{fmt.Sprint("a <=> ", n), func(r row) truth { return holds(r.A, func(v int64) bool { return v == n }) &^ 1 }},
		{"a <> b", func(r row) truth {
			if r.B == nil {
				return 1
			}
			return holds(r.A, func(v int64) bool { return v != int64(*r.B) })
		}},
	}
	leaf := leaves[rng.IntN(len(leaves))]
	return leaf.sql, leaf.eval
}

func counts(p *sketch.Profile) map[string]int64 {
	found := map[string]int64{}
	for _, g := range p.Top(0, 0) {
		var texts []string
		for i, v := range p.Types.Unpack(g.Name) {
			texts = append(texts, p.Types[i].Format(v))
		}
		found[strings.Join(texts, ",")] = g.Rows.Estimate
	}
	return found
}

func TestFilteredKeysAgainstExactCounts(t *testing.T) {
	codecs := []compress.Codec{&parquet.Uncompressed, &parquet.Snappy, &parquet.Zstd, &parquet.Gzip, &parquet.Lz4Raw, &parquet.Brotli}
	keys := []string{"a", "b", "c", "d", "e", "b,c", "d,a", "c,e,b"}
	for seed := range 12 {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			rng := rand.New(rand.NewPCG(uint64(seed), 0))
			rows := make([]row, 1+rng.IntN(9000))
			for i := range rows {
				rows[i] = row{
					maybe(rng, rng.Int64N(10)), maybe(rng, rng.Int32N(1+int32(i)/40)),
					maybe(rng, fmt.Sprint("v", rng.IntN(10))), maybe(rng, fmt.Sprint("v", rng.IntN(10))), maybe(rng, int64(i)),
				}
			}
			path := filepath.Join(t.TempDir(), "t.parquet")
			write(t, path, rows, parquet.Compression(codecs[seed%len(codecs)]), parquet.DataPageVersion(1+seed/len(codecs)),
				parquet.PageBufferSize(100<<rng.IntN(8)), parquet.MaxRowsPerRowGroup(500<<rng.IntN(5)),
				parquet.DictionaryMaxBytes(100<<rng.IntN(5)), deltas)
			where, passes := "", func(row) truth { return 2 }
			for range 12 {
				table, err := sample.Scan(t.Context(), sample.Options{Keys: keys, Where: where}, path)
				if err != nil {
					t.Fatal(where, err)
				}
				for k, p := range table.Keys {
					want, nulls := exactCounts(rows, passes, strings.Split(keys[k], ","))
					if got := counts(p); !maps.Equal(got, want) || p.Nulls() != nulls {
						t.Fatalf("key %s where %s: %d groups and %d NULLs, want %d and %d", keys[k], where, len(got), p.Nulls(), len(want), nulls)
					}
				}
				where, passes = randomFilter(rng, 3, len(rows))
			}
		})
	}
}

func exactCounts(rows []row, passes func(row) truth, columns []string) (groups map[string]int64, nulls int64) {
	groups = map[string]int64{}
	for _, r := range rows {
		if passes(r) != 2 {
			continue
		}
		var texts []string
		all := r.texts()
		for _, column := range columns {
			texts = append(texts, all[column])
		}
		group := strings.Join(texts, ",")
		if groups[group]++; strings.Contains(group, "NULL") {
			nulls++
		}
	}
	return groups, nulls
}

// The one row group is large enough to be shared among workers.
func TestWorkersChangeNothing(t *testing.T) {
	type wide struct {
		K int64 `parquet:"k"`
	}
	rng := rand.New(rand.NewPCG(1, 1))
	rows, truth := make([]wide, 2_200_000), map[string]int64{}
	for i := range rows {
		if rows[i].K = int64(math.Pow(1e7, rng.Float64())); rows[i].K <= 20 {
			truth[fmt.Sprint(rows[i].K)]++
		}
	}
	folder := t.TempDir()
	write(t, filepath.Join(folder, "large.parquet"), rows[:2_100_000])
	write(t, filepath.Join(folder, "small.parquet"), rows[2_100_000:], parquet.MaxRowsPerRowGroup(7000))
	var first []any
	for _, workers := range []int{1, 2, 7} {
		table, err := sample.Scan(t.Context(), sample.Options{Keys: []string{"k"}, Workers: workers}, folder)
		if err != nil {
			t.Fatal(err)
		}
		p := table.Keys[0]
		found := counts(p)
		for k, want := range truth {
			if found[k] != want {
				t.Errorf("%d workers: key %s has %d rows, want %d", workers, k, found[k], want)
			}
		}
		if all := []any{p.Top(0, 0), p.Distinct(), p.Loads(), p.Record, table.BytesRead}; first == nil {
			first = all
		} else if !reflect.DeepEqual(all, first) {
			t.Errorf("%d workers give another result than one", workers)
		}
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := sample.Scan(cancelled, sample.Options{Keys: []string{"k"}}, folder); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled scan gives %v", err)
	}
}

// Damage must give an error that names the file, or leave the rows all counted.
func TestDamageNeverLosesRows(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	rows := make([]row, 400)
	for i := range rows {
		rows[i] = row{maybe(rng, rng.Int64N(10)), maybe(rng, rng.Int32N(9)), maybe(rng, "c"), maybe(rng, fmt.Sprint(i%7)), maybe(rng, int64(i))}
	}
	path := filepath.Join(t.TempDir(), "t.parquet")
	write(t, path, rows, parquet.Compression(&parquet.Snappy), parquet.PageBufferSize(500), deltas)
	whole, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	failures := 0
	for i := range 600 {
		damaged := append([]byte(nil), whole...)
		if damaged[rng.IntN(len(whole))] ^= 1 << rng.IntN(8); i%10 == 0 {
			damaged = whole[:rng.IntN(len(whole))]
		}
		if err := os.WriteFile(path, damaged, 0o666); err != nil {
			t.Fatal(err)
		}
		table, err := sample.Scan(t.Context(), sample.Options{Keys: []string{"a,b,c,d,e"}}, path)
		switch {
		case err == nil && (i%10 == 0 || table.Keys[0].Rows() != int64(len(rows))):
			t.Fatalf("damage %d gives %d rows and no error", i, table.Keys[0].Rows())
		case err != nil && !strings.Contains(err.Error(), "t.parquet"):
			t.Fatalf("damage %d: the error does not name the file: %v", i, err)
		case err != nil:
			failures++
		}
	}
	if failures < 200 {
		t.Errorf("only %d of 600 damaged files were refused", failures)
	}
}

// A wide file's rows are sized from its footer, or else from little of each page.
func TestWideRowsAreSizedClosely(t *testing.T) {
	const columns, rows = 120, 3000
	rng, schema := rand.New(rand.NewPCG(1, 2)), parquet.Group{}
	for c := range columns {
		schema[fmt.Sprintf("c%03d", c)] = parquet.Optional(parquet.String())
	}
	var all []map[string]any
	varying := 0
	for range rows {
		row := map[string]any{}
		for c := range columns {
			if length := c%13 + rng.IntN(1+c%5*9); rng.IntN(10) >= c%4 {
				row[fmt.Sprintf("c%03d", c)] = strings.Repeat("x", length)
				varying += (length + 7) &^ 7
			}
		}
		all = append(all, row)
	}
	path := filepath.Join(t.TempDir(), "wide.parquet")
	write(t, path, all, parquet.NewSchema("wide", schema))
	table, err := sample.Scan(t.Context(), sample.Options{Keys: []string{"c001"}}, path)
	if err != nil {
		t.Fatal(err)
	}
	want := 4 + 16 + 8*columns + float64(varying)/rows
	if got := table.Keys[0].Record.Bytes(); math.Abs(got/want-1) > 0.02 || table.BytesRead > table.Bytes/10 {
		t.Errorf("a record has %.0f bytes, want %.0f; %d of %d bytes were read", got, want, table.BytesRead, table.Bytes)
	}
}
