package sample_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/auron/auron/report"
	"github.com/auron/auron/report/advice"
	"github.com/auron/auron/sample"
	"github.com/auron/auron/sample/storage"
	"github.com/auron/auron/sample/table"
	"github.com/auron/auron/sketch"
	"github.com/auron/auron/sketch/key"
)

func orFail[T any](v T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
}

func planAt(t *testing.T, path string, opts sample.Options) *sample.Plan {
	t.Helper()
	return orFail(sample.NewPlan(t.Context(), orFail(table.Open(t.Context(), path))(t), opts))(t)
}

// reopened returns a profile as it comes back from a file.
func reopened(t *testing.T, profile *sketch.Table) *sketch.Table {
	t.Helper()
	again := new(sketch.Table)
	return orFail(again, again.UnmarshalBinary(orFail(profile.MarshalBinary())(t)))(t)
}

// writeDrifting writes a table whose key widens from int to bigint, and which gains a column.
func writeDrifting(t *testing.T) string {
	type early struct {
		K int32  `parquet:"k"`
		S string `parquet:"s,dict"`
	}
	type late struct {
		K    *int64 `parquet:"K,optional"`
		S    string `parquet:"s"`
		Note string `parquet:"note"`
	}
	root, rng := t.TempDir(), rand.New(rand.NewPCG(5, 5))
	for day := range 6 {
		path, rows := filepath.Join(root, fmt.Sprintf("dt=%d/part.parquet", day)), 500+rng.IntN(5000)
		var old []early
		var now []late
		for i := range rows {
			k, s := int64(math.Pow(5000, rng.Float64())), fmt.Sprint("s", rng.IntN(1+i%40))
			old, now = append(old, early{int32(k), s}), append(now, late{[]*int64{&k, &k, nil}[i%3], s, strings.Repeat("x", rng.IntN(20*day+1))})
		}
		if day < 4 {
			write(t, path, old, parquet.MaxRowsPerRowGroup(900))
		} else {
			write(t, path, now, parquet.MaxRowsPerRowGroup(900))
		}
	}
	return root
}

func runTasks(t *testing.T, lines []byte) (shards []*sketch.Table) {
	for line := range bytes.Lines(lines) {
		var task sample.Task
		orFail(0, task.UnmarshalText(line))(t)
		shards = append(shards, orFail(task.Sketch(t.Context(), sample.Options{}, true))(t))
	}
	return shards
}

func TestShardsAndTasksGiveOnePass(t *testing.T) {
	root, job := writeDrifting(t), report.DefaultJob()
	job.Scale = 1e5
	for _, opts := range []sample.Options{
		{Keys: []string{"k", "s,dt"}},
		{Keys: []string{"k"}, Where: "dt > 0 AND (note IS NULL OR s <> 's3')", Columns: "note", Partitions: 7},
		{Keys: []string{"s"}, Where: "dt > 9"},
		{},
	} {
		want := advice.Skew(orFail(planAt(t, root, opts).Scan(t.Context()))(t), job)
		for _, count := range []int{1, 4, 31} {
			var shards []*sketch.Table
			plan := planAt(t, root, opts)
			for i := range count {
				shards = append(shards, orFail(plan.Sketch(t.Context(), sketch.Shard{Index: i, Count: count}))(t))
			}
			var lines bytes.Buffer
			orFail(0, plan.WriteTasks(t.Context(), &lines, count, nil))(t)
			tasks := runTasks(t, lines.Bytes())
			// The two kinds of shard fit together.
			merged := reopened(t, tasks[count-1])
			for i := range count - 1 {
				orFail(0, merged.Merge(reopened(t, [][]*sketch.Table{tasks, shards}[i%2][i])))(t)
			}
			got := advice.Skew(merged, job)
			got.Table.Locations = nil // which only a saved profile knows
			if got.Scan.BytesRead = want.Scan.BytesRead; !reflect.DeepEqual(got, want) || merged.Origin.Missing() != "" {
				t.Errorf("%+v: %d shards give another report than one pass", opts, count)
			}
		}
	}
}

func TestATaskReadsWhatWasPlanned(t *testing.T) {
	root := writeDrifting(t)
	plan := planAt(t, root, sample.Options{Keys: []string{"k"}})
	var lines bytes.Buffer
	orFail(0, plan.WriteTasks(t.Context(), &lines, 3, nil))(t)
	first, _, _ := bytes.Cut(lines.Bytes(), []byte("\n"))
	before := runTasks(t, first)[0].Keys[0]

	// The first task needs neither the new file, nor the one that widens the key.
	write(t, filepath.Join(root, "dt=0/added.parquet"), []struct{ K int32 }{{1}})
	orFail(0, os.RemoveAll(filepath.Join(root, "dt=5")))(t)
	if after := runTasks(t, first)[0].Keys[0]; after.Rows() != before.Rows() || after.Types[0].Kind != key.Long {
		t.Errorf("%d rows of %v, want %d of bigint", after.Rows(), after.Types, before.Rows())
	}
	write(t, filepath.Join(root, "dt=0/part.parquet"), []struct{ K int32 }{{1}})
	var task sample.Task
	orFail(0, task.UnmarshalText(first))(t)
	if _, err := task.Sketch(t.Context(), sample.Options{}, false); !errors.Is(err, storage.ErrChanged) {
		t.Errorf("after a file was replaced: %v", err)
	}
}

// The footers of these two files are the same, and their rows are not.
func TestRowsAreKnownByContent(t *testing.T) {
	type row struct {
		K int64 `parquet:"k,plain"`
	}
	profileOf := func(rows ...row) *sketch.Table {
		path := filepath.Join(t.TempDir(), "part.parquet")
		write(t, path, append(make([]row, 2000), rows...), parquet.Compression(&parquet.Uncompressed))
		return orFail(planAt(t, path, sample.Options{Keys: []string{"k"}}).Sketch(t.Context(), sample.Whole))(t)
	}
	if err := profileOf(row{5}, row{9}).Merge(profileOf(row{6}, row{9})); err != nil {
		t.Errorf("other rows: %v", err)
	}
	if err := profileOf(row{5}, row{9}).Merge(profileOf(row{5}, row{9})); !errors.Is(err, sketch.ErrCountedTwice) {
		t.Errorf("a copy: %v", err)
	}
}

// joinOf joins two tables, each of which is saved first if saved says so.
func joinOf(t *testing.T, paths, keys [2]string, saved [2]bool, spec report.JoinSpec) (*report.Join, error) {
	var inputs [2]sample.Input
	for i := range inputs {
		if plan := planAt(t, paths[i], sample.Options{Keys: keys[i : i+1]}); saved[i] {
			inputs[i].Saved = reopened(t, orFail(plan.Sketch(t.Context(), sample.Whole))(t))
		} else {
			inputs[i].Plan = plan
		}
	}
	job := report.DefaultJob()
	job.Scale = 1e4
	j, err := sample.Join(context.Background(), inputs, sample.JoinOptions{NullSafe: spec.NullSafe, ANSI: spec.ANSI()},
		func(j *sketch.Join) [2][]key.Name { return advice.UnsettledJoin(j, job, false) })
	if err != nil {
		return nil, err
	}
	r := advice.Join(j, spec, job)
	for i, side := range []*report.Skew{r.Left, r.Right} {
		if saved[i] != slices.Equal(side.Table.Locations, paths[i:i+1]) {
			t.Errorf("side %d, saved %v, lies at %v", i, saved[i], side.Table.Locations)
		}
		side.Scan, side.Table.Locations = report.Scan{}, nil
	}
	return r, nil
}

var someSaved = [][2]bool{{true, false}, {false, true}, {true, true}}

func TestExactProfilesJoinAsTheirTables(t *testing.T) {
	rng := rand.New(rand.NewPCG(6, 6))
	texts, _ := writeKeys(t, 6000, func(int) int64 { return int64(math.Pow(900, rng.Float64())) - 2 }, true)
	paths := [2]string{texts, writeDrifting(t) + "/dt=1"}
	for _, keys := range [][2]string{{"number", "k"}, {"text", "k"}, {"coded,number", "k,k"}} {
		for _, spec := range []report.JoinSpec{
			{How: report.LeftOuter, SparkVersion: "4"}, {How: report.Inner, SparkVersion: "3.5"}, {How: report.FullOuter, SparkVersion: "3.5", NullSafe: true},
		} {
			want := orFail(joinOf(t, paths, keys, [2]bool{}, spec))(t)
			for _, saved := range someSaved {
				if got := orFail(joinOf(t, paths, keys, saved, spec))(t); !reflect.DeepEqual(got, want) {
					t.Errorf("%v, %+v, saved %v:\n got %+v\nwant %+v", keys, spec, saved, got, want)
				}
			}
		}
	}
}

func TestLargeProfilesJoinWithinTheirIntervals(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 7))
	facts, factRows := writeKeys(t, 400_000, func(int) int64 { return int64(math.Pow(3e6, rng.Float64())) - 2 }, true)
	for name, other := range map[string]struct {
		rows int
		draw func(int) int64
	}{
		"dimension": {300_000, func(i int) int64 { return int64(i) }},
		"unrelated": {200_000, func(i int) int64 { return int64(i) + 1e9 }},
		"repeating": {200_000, func(int) int64 { return int64(math.Pow(1e7, rng.Float64())) + 50 }},
		"small":     {3000, func(i int) int64 { return int64(i * 7) }},
	} {
		path, rows := writeKeys(t, other.rows, other.draw, false)
		var want int64
		for k, n := range rows {
			want += n * factRows[k]
		}
		for _, saved := range someSaved {
			r := orFail(joinOf(t, [2]string{facts, path}, [2]string{"number", "number"}, saved, report.JoinSpec{How: report.Inner}))(t)
			got := r.OutputRows
			if got.Low > want || got.High < want || name != "small" && math.Abs(float64(got.Estimate-want)) > 0.15*float64(want) {
				t.Errorf("%s, saved %v: %+v rows, want %d", name, saved, got, want)
			}
			for _, k := range r.Keys {
				if n := rows[k.Key[0].Word]; !k.Key[0].Null && (k.RightRows.Low > n || k.RightRows.High < n) {
					t.Errorf("%s, saved %v: key %s has %+v rows on the right, want %d", name, saved, k.Label(), k.RightRows, n)
				}
			}
		}
	}
	// A cast can make two keys one, which a profile that names only some cannot follow.
	_, err := joinOf(t, [2]string{facts, facts}, [2]string{"text", "number"}, [2]bool{true, false}, report.JoinSpec{How: report.Inner})
	if err == nil || !strings.Contains(err.Error(), "casts text from string to bigint") {
		t.Errorf("a cast of a large profile: %v", err)
	}
}
