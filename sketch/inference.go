package sketch

import (
	"errors"
	"iter"
	"math"
)

var errSampled = errors.New("a sampled profile cannot be merged: sketch every row, with --sample all")

const percentileCount = 101

// inference is what a [Sampler] says of the whole table.
type inference struct {
	rows, nulls, distinct Estimate
	floor                 int64
	keys                  tally[inferredKey]
	loads, loadMargins    []int64
	percentiles           []int64 // of the rows per key, from 0 to 100
	windows, read         int64

	sampler *Sampler // for a join; nil in a profile that was saved
}

type inferredKey struct {
	rows Estimate
	whereabouts
}

// Sample tells how many windows a profile rests on, and how many rows they
// have before any filter. Both are zero if it counts every row.
func (p *Profile) Sample() (windows, rows int64) {
	if p.inferred == nil {
		return 0, 0
	}
	return p.inferred.windows, p.inferred.read
}

// IsSampled reports whether the profile's figures are scaled up from a sample.
func (p *Profile) IsSampled() bool { return p.inferred != nil }

func (in *inference) groups(least int64) iter.Seq[Group] {
	return func(yield func(Group) bool) {
		for i := range in.keys.entries {
			if e := &in.keys.entries[i]; e.value.rows.Estimate >= max(least, 1) && !yield(Group{in.keys.name(e), e.value.rows}) {
				return
			}
		}
	}
}

func (in *inference) rowsPerKey(quantiles []float64) (rows []int64) {
	for _, q := range quantiles {
		rows = append(rows, in.percentiles[int(math.Round(100*q))])
	}
	return rows
}
