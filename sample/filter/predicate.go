package filter

import (
	"slices"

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

// valueTest is a test of values that are not NULL.
type valueTest interface {
	// between tells which values from low to high pass.
	between(low, high key.Value) Verdict
	apply(values *key.Values, pass []byte)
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
	passes := c.passes
	for row, i := range v.Index {
		pass[row] = passes[i]
	}
}

// anyValue passes every value, or none.
type anyValue bool

func (a anyValue) between(_, _ key.Value) Verdict { return verdictOf(bool(a)) }

func (a anyValue) apply(_ *key.Values, pass []byte) { fill(pass, bool(a)) }

// comparedTo compares values with one.
type comparedTo struct {
	t     key.Type
	value key.Value
	holds outcomes
}

func (c comparedTo) between(low, high key.Value) Verdict {
	from, to := c.t.Compare(low, c.value), c.t.Compare(high, c.value)
	verdict := verdictOf(c.holds[to+1])
	for order := from; order < to; order++ {
		verdict = either(verdict, verdictOf(c.holds[order+1]))
	}
	return verdict
}

func (c comparedTo) apply(values *key.Values, pass []byte) {
	holds, rank := [4]byte{bit(c.holds[0]), bit(c.holds[1]), bit(c.holds[2])}, c.t.Rank(c.value.Word)
	for i, word := range values.Words {
		r := c.t.Rank(word)
		pass[i] = holds[(bit(r >= rank)+bit(r > rank))%4]
	}
	for i := range values.Spans {
		pass[i] = holds[c.t.Compare(values.At(i), c.value)+1]
	}
}

// among looks values up in a sorted list.
type among struct {
	t       key.Type
	values  []key.Value
	negated bool
}

func (a among) between(low, high key.Value) Verdict {
	i, found := slices.BinarySearchFunc(a.values, low, a.t.Compare)
	if low == high || i == len(a.values) || a.t.Compare(a.values[i], high) > 0 {
		return verdictOf(found != a.negated)
	}
	return Some
}

func (a among) apply(values *key.Values, pass []byte) {
	for i := range pass {
		_, found := slices.BinarySearchFunc(a.values, values.At(i), a.t.Compare)
		pass[i] = bit(found != a.negated)
	}
}

// pair compares two columns.
type pair struct {
	columns [2]int
	types   [2]key.Type
	common  key.Type
	holds   outcomes
}

func (p *pair) Judge(stats []Stats) Verdict {
	if stats[p.columns[0]].OnlyNulls || stats[p.columns[1]].OnlyNulls {
		return None
	}
	return Some
}

func (p *pair) Apply(columns []key.Vector, pass []byte) {
	for row := range pass {
		a := key.WidenValue(columns[p.columns[0]].Row(row), p.types[0], p.common)
		b := key.WidenValue(columns[p.columns[1]].Row(row), p.types[1], p.common)
		pass[row] = bit(!a.Null && !b.Null && p.holds[p.common.Compare(a, b)+1])
	}
}

func fill(pass []byte, passes bool) {
	for i := range pass {
		pass[i] = bit(passes)
	}
}

func bit(b bool) byte {
	if b {
		return 1
	}
	return 0
}
