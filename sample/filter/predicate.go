package filter

import (
	"github.com/auron/auron/sketch/kernel"
	"github.com/auron/auron/sketch/key"
)

// Verdict is how many of some rows pass a filter.
type Verdict uint8

// Some also stands for "cannot tell".
const (
	None Verdict = iota
	Some
	All
)

// Stats is what is known of a column in some rows. The zero value knows nothing.
type Stats struct {
	// If Bounded, every value that is not NULL lies from Low to High.
	Bounded   bool
	Low, High key.Value
	// NoNulls and OnlyNulls are true only if that is known.
	NoNulls, OnlyNulls bool
}

// StatsOf returns the Stats of rows that all have one value.
func StatsOf(v key.Value) Stats {
	return Stats{Bounded: !v.Null, Low: v, High: v, NoNulls: !v.Null, OnlyNulls: v.Null}
}

func verdictOf(passes bool) Verdict { return Verdict(bit(passes)) * All }

// either returns the verdict on two sets of rows together.
func either(a, b Verdict) Verdict {
	if a == b {
		return a
	}
	return Some
}

// constant is a predicate that looks at no column.
type constant Verdict

func always(passes bool) constant { return constant(verdictOf(passes)) }

func (c constant) Judge([]Stats) Verdict { return Verdict(c) }

func (c constant) Apply(_ []key.Vector, pass []byte) { fill(pass, Verdict(c) == All) }

// joined is an AND or an OR.
type joined struct {
	all   bool
	parts []Predicate
	buf   []byte
}

func (j *joined) Judge(stats []Stats) Verdict {
	verdict := verdictOf(j.all)
	for _, part := range j.parts {
		if v := part.Judge(stats); j.all {
			verdict = min(verdict, v)
		} else {
			verdict = max(verdict, v)
		}
	}
	return verdict
}

func (j *joined) Apply(columns []key.Vector, pass []byte) {
	j.parts[0].Apply(columns, pass)
	j.buf = kernel.Resize(j.buf, len(pass))
	for _, part := range j.parts[1:] {
		part.Apply(columns, j.buf)
		if j.all {
			for i, p := range j.buf {
				pass[i] &= p
			}
		} else {
			for i, p := range j.buf {
				pass[i] |= p
			}
		}
	}
}

// columnTest is a predicate on one column. It tests a dictionary's values once.
type columnTest struct {
	column    int
	test      valueTest
	nullsPass bool

	dictionary uint64
	passes     []byte // for each value, then for NULL
}

func nullTest(column int, isNull bool) *columnTest {
	return &columnTest{column: column, test: anyValue(!isNull), nullsPass: isNull}
}

func (c *columnTest) Judge(stats []Stats) Verdict {
	s, values := stats[c.column], Some
	if _, blind := c.test.(anyValue); s.Bounded || blind {
		values = c.test.between(s.Low, s.High)
	}
	switch {
	case s.OnlyNulls:
		return verdictOf(c.nullsPass)
	case s.NoNulls:
		return values
	}
	return either(values, verdictOf(c.nullsPass))
}

func (c *columnTest) Apply(columns []key.Vector, pass []byte) {
	v := &columns[c.column]
	if v.Index == nil {
		c.test.apply(&v.Values, pass)
		return
	}
	if v.Dictionary == 0 || v.Dictionary != c.dictionary {
		c.dictionary, c.passes = v.Dictionary, kernel.Resize(c.passes, v.Len())
		c.test.apply(&v.Values, c.passes)
		c.passes = append(c.passes, bit(c.nullsPass))
	}
	kernel.Gather(pass, c.passes, v.Index)
}

// pair compares two columns.
type pair struct {
	columns [2]int
	types   [2]key.Type
	common  key.Type
	holds   outcomes

	rows, wide [2]key.Values
	ranks      [2][]int64
	index      []uint32
}

func (p *pair) Judge(stats []Stats) Verdict {
	if stats[p.columns[0]].OnlyNulls || stats[p.columns[1]].OnlyNulls {
		return None
	}
	return Some
}

func (p *pair) Apply(columns []key.Vector, pass []byte) {
	a, b := &columns[p.columns[0]], &columns[p.columns[1]]
	if a.Len() == 0 || b.Len() == 0 {
		fill(pass, false)
		return
	}
	left, right := p.side(0, a), p.side(1, b)
	holds := [4]byte{bit(p.holds[0]), bit(p.holds[1]), bit(p.holds[2])}
	for row := range left.Spans {
		pass[row] = holds[p.common.Compare(left.At(row), right.At(row))+1]
	}
	others := ranks(p.common, &p.ranks[1], right.Words)
	for row, rank := range ranks(p.common, &p.ranks[0], left.Words) {
		pass[row] = holds[(bit(rank >= others[row])+bit(rank > others[row]))%4]
	}
	for _, v := range []*key.Vector{a, b} {
		if null := uint32(v.Len()); kernel.Max(v.Index) == null {
			for row, i := range v.Index {
				pass[row] &= bit(i != null)
			}
		}
	}
}

// side returns a value of the common type for each row. NULL gets one of the others.
func (p *pair) side(i int, v *key.Vector) key.Values {
	rows := *v
	if last := uint32(v.Len() - 1); kernel.Max(v.Index) > last {
		p.index = kernel.Resize(p.index, len(v.Index))
		for row, at := range v.Index {
			p.index[row] = min(at, last)
		}
		rows.Index = p.index
	}
	return key.WidenValues(&p.wide[i], rows.Present(&p.rows[i]), p.types[i], p.common)
}

func fill(pass []byte, passes bool) {
	if !passes {
		clear(pass)
		return
	}
	for n := copy(pass, []byte{1}); n < len(pass); n *= 2 {
		copy(pass[n:], pass[:n])
	}
}

func bit(b bool) byte {
	if b {
		return 1
	}
	return 0
}
