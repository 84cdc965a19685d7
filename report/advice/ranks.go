package advice

import (
	"math"

	"github.com/auron/auron/report"
	"github.com/auron/auron/sketch"
)

const (
	// namedRanks is how far down the curve its points are named keys.
	namedRanks = 2000
	// rankStep is the ratio of neighbouring points' ranks, once that is more than one place.
	rankStep = 1.08
	// leastSampled is how many sampled keys must be heavier than an estimated point.
	leastSampled = 30
)

// ranks returns the curve of rows per key, if the job asks for it. Its head is
// the keys that the profile can name, and its tail the quantiles of the key sample.
func (s *side) ranks() []report.Rank {
	if !s.job.Ranks {
		return nil
	}
	next := func(rank int64) int64 { return max(rank+1, int64(float64(rank)*rankStep)) }
	var curve []report.Rank
	var named, nulls int64
	top, floor := s.followed(), s.Floor()
	if n := len(top); n > 0 && top[n-1].Rows.Estimate > 1 { // else the rest of the curve is flat
		top = s.Top(namedRanks, math.MaxInt64)
	}
	for ; named < int64(len(top)) && top[named].Rows.Estimate > max(floor, 2*(top[named].Rows.Estimate-top[named].Rows.Low)); named++ {
		if top[named].Name.HasNull() {
			nulls++
		}
	}
	for rank := int64(1); rank <= named; rank = max(rank+1, min(next(rank), named)) {
		curve = append(curve, report.Rank{Rank: rank, Rows: top[rank-1].Rows.Estimate, Estimated: s.IsSampled()})
	}
	if s.IsSampled() { // most keys were not met at all
		return curve
	}
	if named == 0 && len(top) > 0 { // no key stands out enough to be counted for certain
		curve = append(curve, report.Rank{Rank: 1, Rows: top[0].Rows.Estimate, Estimated: true})
	}

	// The key sample leaves out the groups that have a NULL.
	distinct := s.distinct()
	keys, first := distinct.Estimate, named-nulls+1
	if !distinct.IsExact() {
		first = max(first, leastSampled*keys/sketch.ExactKeys)
	}
	var ranks []int64
	var quantiles []float64
	for rank := first; rank <= keys; rank = max(rank+1, min(next(rank), keys)) {
		// Half a place more, so that rounding down finds this very key.
		ranks, quantiles = append(ranks, rank+nulls), append(quantiles, min(1, (float64(keys-rank)+0.5)/float64(max(1, keys-1))))
	}
	for i, rows := range s.RowsPerKey(quantiles...) {
		if len(curve) > 0 {
			rows = min(rows, curve[len(curve)-1].Rows)
		}
		curve = append(curve, report.Rank{Rank: ranks[i], Rows: max(1, rows), Estimated: !distinct.IsExact()})
	}
	return curve
}
