package sample

import (
	"math"
	"slices"

	"github.com/auron/auron/sketch"
	"github.com/auron/auron/sketch/key"
	"github.com/auron/auron/sketch/spill"
)

// frame is the row groups from which a sample of one key is drawn, laid end to end.
type frame struct {
	sketch.Frame
	groups *spill.List[rowGroup]
	// plain are the other row groups, whose statistics tell their every row.
	plain spill.List[rowGroup]
}

// newFrame makes the frame of a plan that has one key.
func (p *Plan) newFrame() (*frame, error) {
	f, spans, ends := &frame{groups: new(spill.List[rowGroup])}, p.newSpans(), new(bounds)
	err := p.groups.Each(func(g *rowGroup) error {
		if p.isPlain(g) {
			f.plain.Append(*g)
			return nil
		}
		f.groups.Append(*g)
		spans.add(g)
		ends.add(&g.chunks[p.keyColumns[0][0]].stats)
		rows := sketch.Range{Least: g.rows - g.deleted.count, Most: g.rows - g.deleted.count}
		if g.undecided || len(valueDeletes(g.file)) > 0 {
			rows.Least = 0
		}
		f.Drawn, f.Rows, f.Nulls = f.Drawn+g.rows, f.Rows.Plus(rows), f.Nulls.Plus(p.nullRange(g, rows))
		return nil
	})
	if f.MostKeys = spans.mostKeys(); err == nil {
		f.groups, err = p.arrange(f.groups, ends)
	}
	return f, err
}

// nulls returns how many rows of a chunk are NULL, if that is known.
func (c *chunk) nulls(rows int64) (n int64, known bool) {
	switch {
	case c.Leaf != nil:
		return c.Nulls, c.Nulls >= 0
	case c.stats.OnlyNulls:
		return rows, true
	}
	return 0, true
}

// isPlain reports whether statistics give a row group's keys: it has one, and perhaps NULLs.
func (p *Plan) isPlain(g *rowGroup) bool {
	columns := p.keyColumns[0]
	return !g.filtered && !slices.ContainsFunc(columns, func(i int) bool {
		c := &g.chunks[i]
		nulls, known := c.nulls(g.rows)
		single := c.stats.Bounded && !c.Truncated && c.stats.Low == c.stats.High
		return !known || nulls < g.rows && (!single || nulls > 0 && len(columns) > 1)
	})
}

// nullRange bounds the rows of a group that count and have a NULL in the key.
func (p *Plan) nullRange(g *rowGroup, rows sketch.Range) (r sketch.Range) {
	for _, i := range p.keyColumns[0] {
		nulls, known := g.chunks[i].nulls(g.rows)
		if known {
			r.Least = max(r.Least, nulls-(g.rows-rows.Least))
		}
		if r.Most += nulls; !known || p.castMayFail() {
			r.Most = g.rows
		}
	}
	r.Most = min(r.Most, rows.Most)
	return r
}

// keySpan is what some row groups show of a column of the key.
type keySpan struct {
	column    int
	bounded   bool // whether it holds whole numbers, from low to high
	low, high int64
}

type keySpans []keySpan

func (p *Plan) newSpans() (spans keySpans) {
	for _, column := range p.keyColumns[0] {
		whole := slices.Contains([]key.Kind{key.Boolean, key.Byte, key.Short, key.Int, key.Long, key.Date}, p.columns[column].typ.Kind)
		spans = append(spans, keySpan{column, whole, math.MaxInt64, math.MinInt64})
	}
	return spans
}

func (spans keySpans) add(g *rowGroup) {
	for i := range spans {
		s := &spans[i]
		if stats := &g.chunks[s.column].stats; stats.Bounded {
			s.low, s.high = min(s.low, stats.Low.Word), max(s.high, stats.High.Word)
		} else if !stats.OnlyNulls {
			s.bounded = false
		}
	}
}

// mostKeys bounds the distinct keys by the ranges of whole numbers.
func (spans keySpans) mostKeys() int64 {
	keys := int64(1)
	for _, s := range spans {
		if !s.bounded {
			return math.MaxInt64
		}
		keys = sketch.Product(keys, int64(min(uint64(s.high-s.low), 1<<62)+1))
	}
	return keys
}

// reading cuts windows, which are in order, at the ends of row groups. It numbers them on from the given number.
func (f *frame) reading(windows []window, number int64) (r reading) {
	for _, w := range windows {
		r.rows += max(0, w[0].end-w[0].start) + max(0, w[1].end-w[1].start)
	}
	r.batches = func(visit func([]piece) error) error {
		var start int64 // of the row group
		next := 0       // the first of the windows' spans that may reach it
		return f.groups.Runs(func(groups []rowGroup) error {
			var pieces []piece
			for i := range groups {
				end := start + groups[i].rows
				for ; next < 2*len(windows); next++ {
					s := windows[next/2][next%2]
					for at, last := max(s.start, start), min(s.end, end); at < last; at += pieceRows {
						pieces = append(pieces, piece{&groups[i], at - start, int(min(last-at, pieceRows)), number + int64(next/2) + 1})
					}
					if s.end > end {
						break
					}
				}
				start = end
			}
			return visit(pieces)
		})
	}
	return r
}
