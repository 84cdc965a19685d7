package sample

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"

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

// sizes is the widths of the columns that any key's shuffle carries, in a sample of the row groups.
type sizes struct {
	paths   []column.Path
	indexes map[string]int // into paths, by folded name
	common  int            // how many of the first paths go with every key

	groups []*rowGroup
	widths [][]width // for each group, of each path
}

func (s *sizes) add(path column.Path) {
	name := fold(path.String())
	if _, known := s.indexes[name]; !known {
		s.indexes[name], s.paths = len(s.paths), append(s.paths, path)
	}
}

// extra returns the columns of a key that the shuffle carries only because they are the key.
func (s *sizes) extra(key []column.Path) []column.Path {
	isCommon := func(path column.Path) bool {
		i, known := s.indexes[fold(path.String())]
		return known && i < s.common
	}
	return slices.DeleteFunc(slices.Clone(key), func(path column.Path) bool { return isCommon(path) || isCommon(path[:1]) })
}

// carried returns the indexes of the paths that a key's shuffle carries.
func (s *sizes) carried(key []column.Path) []int {
	indexes := make([]int, s.common)
	for i := range indexes {
		indexes[i] = i
	}
	for _, path := range s.extra(key) {
		if i := s.indexes[fold(path.String())]; !slices.Contains(indexes[s.common:], i) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// measureSizes sets p.sizes, unless it is set.
func (p *Plan) measureSizes(ctx context.Context) error {
	if p.sizes != nil || p.RowBytes > 0 {
		return nil
	}
	drawn, err := p.recordSample()
	if err != nil {
		return err
	}
	s := &sizes{indexes: map[string]int{}, groups: drawn}
	for _, path := range p.carried {
		s.add(path)
	}
	if p.carried == nil {
		for _, name := range p.names {
			s.add(column.Path{name})
		}
	}
	s.common = len(s.paths)
	for _, key := range p.keys {
		for _, path := range s.extra(key) {
			s.add(path)
		}
	}
	workers, lanes := min(p.Workers, len(s.groups)), 1
	if p.remote {
		workers, lanes = len(s.groups), remoteLanes
	}
	rulers := make([]parquet.Ruler, workers*lanes)
	m := p.startMeter(SizingRows, int64(len(s.groups)*len(s.paths)), 1)
	defer m.end()
	err = inOrder(ctx, workers, len(s.groups), func(ctx context.Context, worker, task int) ([]width, error) {
		defer m.add(int64(len(s.paths)))
		return p.measureGroup(ctx, rulers[worker*lanes:][:lanes], s.groups[task], s.paths)
	}, func(_ int, widths []width) error {
		s.widths = append(s.widths, widths)
		return nil
	})
	if err == nil {
		p.sizes = s
	}
	return err
}

// measure sizes each profile's record from a sample of the row groups.
func (p *Plan) measure(ctx context.Context, profiles []*sketch.Profile) error {
	if err := p.measureSizes(ctx); err != nil {
		return err
	}
	for k, profile := range profiles {
		if p.RowBytes > 0 {
			profile.Record.Fixed = p.RowBytes
			continue
		}
		carried := p.sizes.carried(p.keys[k])
		profile.Record.Fixed = recordPrefix + parquet.RowBytes(len(carried))
		samples := make([]sketch.RecordSample, len(p.sizes.groups))
		for at, g := range p.sizes.groups {
			samples[at] = sketch.RecordSample{Priority: g.priority(), Rows: g.rows}
		}
		for _, i := range carried {
			isKey := p.isKeyColumn(k, p.sizes.paths[i])
			for at := range samples {
				s, w := &samples[at], p.sizes.widths[at][i]
				if s.Varying += w.varying; isKey {
					s.StoredKey += w.stored
				} else {
					s.Stored += w.stored
				}
			}
		}
		profile.Record.Add(samples...)
	}
	return nil
}

// priority draws a row group by its rows. It depends on the file's name and
// size alone, so that it is the same however the table was reached.
func (g *rowGroup) priority() float64 {
	draw := xxh3.HashStringSeed(path.Base(g.file.Path), uint64(g.file.Size)<<20+uint64(g.index))
	return float64(g.rows) / (float64(draw>>11+1) / (1 << 53))
}

// recordSample returns the row groups whose measures a record would keep.
func (p *Plan) recordSample() (drawn []*rowGroup, err error) {
	var priorities []float64 // of the drawn, descending
	err = p.groups.Each(func(g *rowGroup) error {
		priority := g.priority()
		at, repeats := slices.BinarySearchFunc(priorities, priority, func(a, b float64) int { return cmp.Compare(b, a) })
		if !repeats && at < sketch.RecordSamples {
			kept := min(len(drawn), sketch.RecordSamples-1)
			drawn, priorities = slices.Insert(drawn[:kept], at, new(*g)), slices.Insert(priorities[:kept], at, priority)
		}
		return nil
	})
	slices.SortFunc(drawn, func(a, b *rowGroup) int { return a.place - b.place })
	return drawn, err
}

// measureGroup measures as many columns at once as it has rulers.
func (p *Plan) measureGroup(ctx context.Context, rulers []parquet.Ruler, g *rowGroup, paths []column.Path) ([]width, error) {
	file, err := p.open(ctx, g.file)
	if err != nil {
		return nil, err
	}
	defer file.close()
	footer := p.footers.byFile[g.inFile]
	if footer == nil {
		if footer, err = file.footer(); err != nil {
			return nil, err
		}
	}
	schema := footer.Schema
	if p.declared != nil {
		schema = p.files[0]
	}
	names, nodes, widths := finder{}, make([]*parquet.Node, len(paths)), make([]width, len(paths))
	for i, path := range paths {
		nodes[i], _, _ = names.find(schema, path)
	}
	for i := range rulers {
		rulers[i].File, rulers[i].Footer, rulers[i].Group = file.forRuler(footer, g.index), footer, g.index
	}
	return widths, inOrder(ctx, len(rulers), len(paths), func(_ context.Context, lane, i int) (width, error) {
		return p.measureColumn(&rulers[lane], g.file, paths[i], nodes[i])
	}, func(i int, w width) error {
		widths[i] = w
		return nil
	})
}

// measureColumn takes the column's node, or nil: as the table declares it, if it does, and else in the file.
func (p *Plan) measureColumn(ruler *parquet.Ruler, f *table.File, path column.Path, node *parquet.Node) (w width, err error) {
	// The plan has already failed on any name that is ambiguous and was asked for.
	at, _ := partitionAt(p.table, path)
	if v := partitionValue(f, at); v != nil {
		w.varying = float64(parquet.ValueBytes(p.table.Partitions[at].Type, len(v.Bytes)))
	} else if field := p.declared[node]; field != nil {
		w, err = measureDeclared(ruler, field)
	} else if node != nil {
		w.varying, w.stored, err = ruler.Measure(node)
	}
	if err != nil {
		return w, fmt.Errorf("%s: row group %d: %w", f.Name(), ruler.Group, err)
	}
	return w, nil
}
