package advice

import (
	"cmp"
	"math"
	"slices"

	"github.com/auron/auron/report"
	"github.com/auron/auron/sketch"
)

// rowsOf returns the rows that the join gives for a key, from its rows on each side.
func (j *join) rowsOf(l, r int64, canMatch bool) int64 {
	switch matches := canMatch && l > 0 && r > 0; {
	case !matches:
		return j.kept(l, r)
	case !j.filters:
		return sketch.Product(l, r)
	case j.keeps[left]:
		return 0
	}
	return l
}

// kept returns how many of some rows the join would give if none matched.
func (j *join) kept(l, r int64) (rows int64) {
	for i, n := range [2]int64{l, r} {
		if j.keeps[i] {
			rows += n
		}
	}
	return rows
}

func (j *join) outputRows() sketch.Estimate {
	l, r := j.sides[left].RowsEstimate(), j.sides[right].RowsEstimate()
	kept := sketch.Estimate{Estimate: j.kept(l.Estimate, r.Estimate), Low: j.kept(l.Low, r.Low), High: j.kept(l.High, r.High)}
	rows := kept.Plus(j.Sum(func(l, r int64) int64 { return j.rowsOf(l, r, true) - j.kept(l, r) }))
	if j.filters {
		return rows.Within(0, l.High)
	}
	return rows.Within(max(j.kept(l.Low, 0), j.kept(0, r.Low)), math.MaxInt64)
}

func (j *join) matched(i int) report.Match {
	all := j.sides[i].RowsEstimate()
	rows := j.Sum(func(l, r int64) int64 { return [2]int64{l, r}[i] }).Within(0, all.High)
	return report.Match{Rows: rows, Share: min(1, share(rows.Estimate, all.Estimate))}
}

// list returns the keys for the report: the most rows first, ties in key order.
func (j *join) list(m *joinModel) []report.JoinKey {
	type counted struct {
		*heavyKey
		left, right sketch.Estimate
	}
	all := make([]counted, len(m.keys))
	for i := range all {
		k := &m.keys[i]
		all[i] = counted{k, j.sides[left].Count(k.name), j.sides[right].Count(k.name)}
	}
	slices.SortFunc(all, func(a, b counted) int {
		if c := cmp.Compare(b.left.Estimate+b.right.Estimate, a.left.Estimate+a.right.Estimate); c != 0 {
			return c
		}
		return j.types().Compare(a.name, b.name)
	})
	keys := []report.JoinKey{}
	for i, k := range all {
		if i >= j.job.Top && !k.hot {
			continue
		}
		l, r, canMatch := k.left, k.right, j.CanMatch(k.name)
		ends := []int64{
			j.rowsOf(l.Low, r.Low, canMatch), j.rowsOf(l.Low, r.High, canMatch),
			j.rowsOf(l.High, r.Low, canMatch), j.rowsOf(l.High, r.High, canMatch),
		}
		keys = append(keys, report.JoinKey{
			Value: k.value(), Kind: k.kind(), Hot: k.hot, Explodes: k.output > 0, LeftRows: l, RightRows: r, Partition: k.partition,
			OutputRows: sketch.Estimate{Estimate: j.rowsOf(l.Estimate, r.Estimate, canMatch), Low: slices.Min(ends), High: slices.Max(ends)},
		})
	}
	return keys
}
