package sample_test

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/auron/auron/sample"
	"github.com/auron/auron/sample/table"
	"github.com/auron/auron/sketch"
	"github.com/auron/auron/sketch/spill"
)

// manyFiles is a table with more files, and over twice as many row groups, as a plan unpacks at once.
type manyFiles struct {
	*testing.T
	dir string
}

const manyFileCount, manyDays, manyForms = spill.RunLength + 500, 600, 7

// Each file is a link to one of a few forms, whose k have ranges of their own.
type formRow struct {
	K int32  `parquet:"k"`
	S string `parquet:"s"`
}

func formRows(form int) (rows []formRow) {
	for i := range 12 + 2*form {
		rows = append(rows, formRow{int32(100*form + i/3), fmt.Sprint("s", i%(form+1))})
	}
	return rows
}

func newManyFiles(t *testing.T) manyFiles {
	m := manyFiles{t, t.TempDir()}
	name := func(i int) string { return filepath.Join(m.dir, fmt.Sprintf("day=%d/%d.parquet", i%manyDays, i)) }
	for i := range manyFileCount {
		if i < manyForms {
			write(t, name(i), formRows(i), parquet.MaxRowsPerRowGroup(8))
			continue
		}
		m.must(os.MkdirAll(filepath.Dir(name(i)), 0o777))
		m.must(os.Link(name(i%manyForms), name(i)))
	}
	return m
}

func (m manyFiles) must(err error) {
	if m.Helper(); err != nil {
		m.Fatal(err)
	}
}

func (m manyFiles) plan(opts sample.Options) *sample.Plan {
	files, err := table.Open(m.Context(), m.dir)
	m.must(err)
	plan, err := sample.NewPlan(m.Context(), files, opts)
	m.must(err)
	return plan
}

// truth counts the rows that pass a filter by each column.
func (manyFiles) truth(passes func(day int, r formRow) bool) map[string]map[string]int64 {
	all := map[string]map[string]int64{"day": {}, "k": {}, "s": {}}
	for i := range manyFileCount {
		for _, r := range formRows(i % manyForms) {
			if day := i % manyDays; passes(day, r) {
				all["day"][fmt.Sprint(day)]++
				all["k"][fmt.Sprint(r.K)]++
				all["s"][r.S]++
			}
		}
	}
	return all
}

func (m manyFiles) check(what string, got *sketch.Table, want map[string]map[string]int64, keys int) {
	if m.Helper(); len(got.Keys) != keys {
		m.Fatalf("%s: %d keys", what, len(got.Keys))
	}
	for _, p := range got.Keys {
		if !maps.Equal(counts(p), want[p.Name()]) {
			m.Errorf("%s: the counts of %s differ", what, p.Name())
		}
	}
}

func TestManyFilesAtAnyWorkers(t *testing.T) {
	m := newManyFiles(t)
	all := m.truth(func(int, formRow) bool { return true })
	some := m.truth(func(day int, r formRow) bool { return day != 7 && r.K > 101 })

	survey, err := m.plan(sample.Options{Where: "day != 7 and k > 101", Workers: 5}).Scan(t.Context())
	m.must(err)
	m.check("a filtered survey", survey, some, 3)

	plan := m.plan(sample.Options{Keys: []string{"k", "day"}})
	var tasks bytes.Buffer
	m.must(plan.WriteTasks(t.Context(), &tasks, 2, nil))
	merged, err := plan.Sketch(t.Context(), sketch.Shard{Index: 0, Count: 2})
	m.must(err)
	task, err := sample.FindTask(&tasks, sketch.Shard{Index: 1, Count: 2})
	m.must(err)
	rest, err := task.Sketch(t.Context(), sample.Options{}, false)
	m.must(err)
	m.must(merged.Merge(rest))
	if m.check("a shard and a task", merged, all, 2); merged.Files != manyFileCount || merged.RowGroups <= 2*spill.RunLength {
		t.Errorf("they have %d files and %d row groups", merged.Files, merged.RowGroups)
	}

	var samples []map[string]int64
	for _, workers := range []int{1, 5} {
		drawn, err := m.plan(sample.Options{Keys: []string{"k"}, Sample: 0.3, Workers: workers}).Scan(t.Context())
		m.must(err)
		p, missed := drawn.Keys[0], 0
		for _, g := range p.Top(0, 0) {
			if want := all["k"][p.Types[0].Format(p.Types.Unpack(g.Name)[0])]; want < g.Rows.Low || want > g.Rows.High {
				missed++
			}
		}
		if samples = append(samples, counts(p)); !p.IsSampled() || len(counts(p)) != len(all["k"]) || missed*20 > len(all["k"]) {
			t.Errorf("a sample has %d of %d keys, and misses the rows of %d", len(counts(p)), len(all["k"]), missed)
		}
	}
	if !maps.Equal(samples[0], samples[1]) {
		t.Error("a sample depends on the workers")
	}
}
