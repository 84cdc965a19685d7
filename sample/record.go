package sample

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/auron/auron/sample/parquet"
	"github.com/auron/auron/sample/table"
	"github.com/auron/auron/sketch"
	"github.com/auron/auron/sketch/column"
)

const (
	// recordPrefix is the length that Spark writes before each shuffled row.
	recordPrefix = 4
	// remoteLanes is how many columns of a remote row group are measured at once.
	remoteLanes = 3
)

// width is a column's bytes per row: out of line in a Spark row, and in the file.
type width struct{ varying, stored float64 }

// carriedColumns returns the columns to measure and, for each key, the indexes
// of those that its shuffle carries.
func (p *Plan) carriedColumns() (paths []column.Path, carried [][]int) {
	indexes := map[string]int{}
	add := func(to []int, path column.Path) []int {
		name := strings.ToLower(path.String())
		if _, known := indexes[name]; !known {
			indexes[name], paths = len(paths), append(paths, path)
		}
		return append(to, indexes[name])
	}
	var common []int
	for _, path := range p.carried {
		common = add(common, path)
	}
	if p.carried == nil {
		for _, name := range p.topLevel() {
			common = add(common, column.Path{name})
		}
	}
	for _, columns := range p.keys {
		own := slices.Clone(common)
		for _, path := range columns {
			if _, inStruct := indexes[strings.ToLower(path[:1].String())]; len(path) == 1 || !inStruct {
				own = add(own, path)
			}
		}
		slices.Sort(own)
		carried = append(carried, slices.Compact(own))
	}
	return paths, carried
}

// measure sizes each profile's record from a sample of the row groups.
func (p *Plan) measure(ctx context.Context, profiles []*sketch.Profile) error {
	paths, carried := p.carriedColumns()
	for k, profile := range profiles {
		profile.Record.Fixed = cmp.Or(p.RowBytes, recordPrefix+parquet.RowBytes(len(carried[k])))
	}
	if p.RowBytes > 0 {
		return nil
	}
	groups := p.recordSample()
	workers, lanes := min(p.Workers, len(groups)), 1
	if p.remote {
		workers, lanes = len(groups), remoteLanes
	}
	rulers := make([]parquet.Ruler, workers*lanes)
	return inOrder(ctx, workers, len(groups), func(ctx context.Context, worker, task int) ([]width, error) {
		return p.measureGroup(ctx, rulers[worker*lanes:][:lanes], groups[task], paths)
	}, func(task int, widths []width) error {
		for k, profile := range profiles {
			s := sketch.RecordSample{Priority: groups[task].priority(), Rows: groups[task].rows}
			for _, i := range carried[k] {
				s.Varying += widths[i].varying
				if p.isKeyColumn(k, paths[i]) {
					s.StoredKey += widths[i].stored
				} else {
					s.Stored += widths[i].stored
				}
			}
			profile.Record.Add(s)
		}
		return nil
	})
}

// priority draws a row group by its rows. It depends on the file's name and
// size alone, so that it is the same however the table was reached.
func (g *rowGroup) priority() float64 {
	draw := xxh3.HashStringSeed(path.Base(g.file.Path), uint64(g.file.Size)<<20+uint64(g.index))
	return float64(g.rows) / (float64(draw>>11+1) / (1 << 53))
}

func (p *Plan) recordSample() []*rowGroup {
	var drawn []*rowGroup
	var priorities []float64
	for i := range p.groups {
		g := &p.groups[i]
		at, _ := slices.BinarySearch(priorities, -g.priority())
		if at < sketch.RecordSamples {
			drawn, priorities = slices.Insert(drawn, at, g), slices.Insert(priorities, at, -g.priority())
			n := min(len(drawn), sketch.RecordSamples)
			drawn, priorities = drawn[:n], priorities[:n]
		}
	}
	return drawn
}

// measureGroup measures as many columns at once as it has rulers.
func (p *Plan) measureGroup(ctx context.Context, rulers []parquet.Ruler, g *rowGroup, paths []column.Path) ([]width, error) {
	file, err := p.open(ctx, g.file)
	if err != nil {
		return nil, err
	}
	defer file.close()
	footer, err := file.footer()
	if err != nil {
		return nil, err
	}
	widths := make([]width, len(paths))
	return widths, inOrder(ctx, len(rulers), len(paths), func(_ context.Context, lane, i int) (width, error) {
		ruler := &rulers[lane]
		ruler.File, ruler.Footer, ruler.Group = file, footer, g.index
		return p.measureColumn(ruler, g.file, paths[i])
	}, func(i int, w width) error {
		widths[i] = w
		return nil
	})
}

func (p *Plan) measureColumn(ruler *parquet.Ruler, f *table.File, path column.Path) (w width, err error) {
	// The plan has already failed on any name that is ambiguous and was asked for.
	at, _ := partitionAt(p.table, path)
	if v := partitionValue(f, at); v != nil {
		w.varying = float64(parquet.ValueBytes(p.table.Partitions[at].Type, len(v.Bytes)))
	} else if p.declared != nil {
		w, err = p.measureDeclared(ruler, path)
	} else if node, _, _ := findNode(ruler.Footer.Schema, path); node != nil {
		w.varying, w.stored, err = ruler.Measure(node)
	}
	if err != nil {
		return w, fmt.Errorf("%s: row group %d: %w", f.Name(), ruler.Group, err)
	}
	return w, nil
}
