package sample

import (
	"math"
	"slices"
	"sort"

	"github.com/auron/auron/sketch"
	"github.com/auron/auron/sketch/key"
)

// frame is the row groups from which a sample of one key is drawn, laid end to end.
type frame struct {
	sketch.Frame
	groups []int   // in Plan.groups
	ends   []int64 // the rows up to and including each
	// plain are the other row groups, whose statistics tell their every row.
	plain []int
}

// newFrame makes the frame of a plan that has one key.
func (p *Plan) newFrame() *frame {
	f := new(frame)
	for i := range p.groups {
		if p.isPlain(&p.groups[i]) {
			f.plain = append(f.plain, i)
		} else {
			f.groups = append(f.groups, i)
		}
	}
	p.arrange(f.groups)
	for _, i := range f.groups {
		g := &p.groups[i]
		f.Drawn += g.rows
		f.ends = append(f.ends, f.Drawn)
		rows := sketch.Range{Least: g.rows - g.deleted.count, Most: g.rows - g.deleted.count}
		if g.undecided || len(valueDeletes(g.file)) > 0 {
			rows.Least = 0
		}
		f.Rows, f.Nulls = f.Rows.Plus(rows), f.Nulls.Plus(p.nullRange(g, rows))
	}
	f.MostKeys = p.mostKeys(f.groups)
	return f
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

// mostKeys bounds the distinct keys of some row groups by the ranges of whole numbers.
func (p *Plan) mostKeys(groups []int) int64 {
	keys := int64(1)
	for _, column := range p.keyColumns[0] {
		if !slices.Contains([]key.Kind{key.Boolean, key.Byte, key.Short, key.Int, key.Long, key.Date}, p.columns[column].typ.Kind) {
			return math.MaxInt64
		}
		low, high := int64(math.MaxInt64), int64(math.MinInt64)
		for _, i := range groups {
			if stats := &p.groups[i].chunks[column].stats; stats.Bounded {
				low, high = min(low, stats.Low.Word), max(high, stats.High.Word)
			} else if !stats.OnlyNulls {
				return math.MaxInt64
			}
		}
		keys = sketch.Product(keys, int64(min(uint64(high-low), 1<<62)+1))
	}
	return keys
}

// arrange puts like row groups side by side, which makes strata uniform. Where
// the rows are sorted, in the table or in each file, that is the order of the
// bounds. Where most bounds overlap they say nothing, and the files' order is
// better: it keeps together a burst, or a hash partition.
func (p *Plan) arrange(groups []int) {
	column := p.keyColumns[0][0]
	compare := p.columns[column].typ.Compare
	var lows []key.Value
	for _, i := range groups {
		if stats := &p.groups[i].chunks[column].stats; stats.Bounded {
			lows = append(lows, stats.Low)
		}
	}
	slices.SortFunc(lows, compare)
	var apart float64 // the pairs of groups that share at most an end
	for _, i := range groups {
		if stats := &p.groups[i].chunks[column].stats; stats.Bounded {
			before, _ := slices.BinarySearchFunc(lows, stats.High, compare)
			apart += float64(len(lows) - before)
		}
	}
	if pairs := float64(len(groups)) * float64(len(groups)) / 2; apart < pairs/4 {
		return
	}
	slices.SortStableFunc(groups, func(i, j int) int {
		a, b := &p.groups[i].chunks[column].stats, &p.groups[j].chunks[column].stats
		switch {
		case a.Bounded && b.Bounded && a.Low != b.Low:
			return compare(a.Low, b.Low)
		case a.Bounded && b.Bounded:
			return compare(a.High, b.High)
		case a.Bounded:
			return -1
		case b.Bounded:
			return 1
		}
		return 0
	})
}

// pieces cuts windows at the ends of row groups. It numbers them on from the given number.
func (f *frame) pieces(p *Plan, windows []window, number int64) (pieces []piece) {
	for _, w := range windows {
		number++
		for _, s := range w {
			for s.start < s.end {
				i := sort.Search(len(f.ends), func(i int) bool { return f.ends[i] > s.start })
				rows := min(min(s.end, f.ends[i])-s.start, pieceRows)
				first := s.start - (f.ends[i] - p.groups[f.groups[i]].rows)
				pieces = append(pieces, piece{group: f.groups[i], first: first, rows: int(rows), window: number})
				s.start += rows
			}
		}
	}
	return pieces
}
