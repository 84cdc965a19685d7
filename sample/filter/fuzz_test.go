package filter_test

import (
	"bytes"
	"testing"

	"github.com/auron/auron/sample/filter"
	"github.com/auron/auron/sketch/key"
)

// fuzzColumns have their values in order.
var fuzzColumns = []struct {
	typ    key.Type
	values [3]string
}{
	{key.Type{Kind: key.Int}, [3]string{"-1", "0", "7"}},
	{key.Type{Kind: key.String}, [3]string{"", "7", "a"}},
	{key.Type{Kind: key.Double}, [3]string{"-0.5", "7", "NaN"}},
	{key.Type{Kind: key.Date}, [3]string{"1969-12-31", "2026-01-02", "9999-12-31"}},
	{key.DecimalType(30, 2), [3]string{"-0.10", "0", "1e20"}},
	{key.Type{Kind: key.Boolean}, [3]string{"false", "true", "true"}},
	{key.Type{Kind: key.Timestamp}, [3]string{"1970-01-01", "2026-01-02", "2026-01-02 03:04:05"}},
}

// passing applies a filter to sixteen rows, and checks its verdicts on statistics against them.
func passing(t *testing.T, where string, firstType int) (pass []byte, ok bool) {
	f, err := filter.Parse(where)
	if err != nil {
		return nil, false
	}
	types, columns, stats := make([]*key.Type, len(f.Columns)), make([]key.Vector, len(f.Columns)), make([]filter.Stats, len(f.Columns))
	pass = make([]byte, 16)
	for i := range f.Columns {
		c := fuzzColumns[(firstType+i)%len(fuzzColumns)]
		for _, text := range c.values {
			v, err := c.typ.Parse(text)
			if err != nil {
				t.Fatal(err)
			}
			columns[i].Append(c.typ, v)
		}
		for row := range pass {
			columns[i].Index = append(columns[i].Index, uint32(row>>(2*(i%2))&3)) // 3 is NULL
		}
		types[i], stats[i] = &c.typ, filter.Stats{Bounded: true, Low: columns[i].At(0), High: columns[i].At(2)}
	}
	predicate, err := f.Bind(types)
	if err != nil {
		return nil, false
	}
	predicate.Apply(columns, pass)
	agree := func(pass []byte) {
		if v := predicate.Judge(stats); v == filter.All && bytes.Contains(pass, []byte{0}) || v == filter.None && bytes.Contains(pass, []byte{1}) {
			t.Fatalf("%s: the verdict on %v is %d, but the rows give %v", where, stats, v, pass)
		}
	}
	agree(pass)
	for row := range pass {
		for i := range stats {
			stats[i] = filter.StatsOf(columns[i].Row(row))
		}
		agree(pass[row : row+1])
	}
	return pass, true
}

// FuzzFilter checks that statistics never contradict rows, and the laws of NOT.
func FuzzFilter(f *testing.F) {
	for i, where := range []string{
		"x BETWEEN -1.5 AND 7 OR y IN ('a', NULL, '\\u0037')", "NOT (x <=> 'a' AND y >= 7e0)", "x = 'NaN' OR y < DATE '2026-01-03'",
		"`a b`.c NOT IN ('2026-1-2') AND y IS NOT DISTINCT FROM -.1", "x > 1e19 AND NOT y IS TRUE", "x AND 1 <> 2", "x != '2026-01-02T00:00:00Z'",
	} {
		f.Add(where, uint8(i))
	}
	f.Fuzz(func(t *testing.T, where string, firstType uint8) {
		pass, ok := passing(t, where, int(firstType))
		if !ok {
			return
		}
		twice, ok := passing(t, "NOT (NOT ("+where+"))", int(firstType))
		if !ok {
			return // too deep
		}
		opposite, _ := passing(t, "NOT ("+where+")", int(firstType))
		for row := range pass {
			if twice[row] != pass[row] || pass[row]+opposite[row] > 1 {
				t.Fatalf("%s passes %v, its negation %v, and the negation of that %v", where, pass, opposite, twice)
			}
		}
	})
}
