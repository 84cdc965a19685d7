package sketch

import (
	"iter"
	"math"

	"github.com/auron/auron/sketch/kernel"
	"github.com/auron/auron/sketch/key"
)

// Group is a key with its rows, as one line of a GROUP BY.
type Group struct {
	Name key.Name
	Rows Estimate
}

// Count returns the rows of any key. The estimate is mostly the rows that were
// seen for certain, which is the interval's low end, unless the profile is sampled.
func (p *Profile) Count(name key.Name) Estimate {
	if p.isLoneNull(name) {
		return p.NullsEstimate()
	}
	return p.estimate(p.Types.Hash(name), name)
}

func (p *Profile) estimate(hash uint64, name key.Name) Estimate {
	if p.inferred == nil {
		return p.count(hash, name)
	}
	if k := p.inferred.keys.find(hash); k != nil {
		return k.rows
	}
	return Estimate{High: p.inferred.floor}
}

// isLoneNull reports whether name is the NULL of a key of one column, which is counted apart.
func (p *Profile) isLoneNull(name key.Name) bool { return len(p.Types) == 1 && name.HasNull() }

// count returns a key's rows among those that were read.
func (p *Profile) count(hash uint64, name key.Name) Estimate {
	if hash <= p.sample.limit {
		return Exactly(p.sample.rows(hash))
	}
	if rows := p.recounted.find(hash); rows != nil {
		return Exactly(*rows)
	}
	rows, bySpark := p.listed().rows(hash), p.counters.bySpark
	return rows.Within(0, min(rows.High, p.counters.byHash[kernel.Cell(hash)], bySpark[p.Types.Partition(name, len(bySpark))]))
}

// unseen returns the most rows that a key can have without being a candidate.
func (c *candidates) unseen() int64 { return c.slack + c.pruningLoss() }

// floor is [Profile.Floor] for the rows that were read, if the key sample lacks some keys.
func (c *candidates) floor() int64 { return c.unseen() + c.pruningLoss() }

// Floor returns a number of rows above which no key can be missing from
// [Profile.Top]. It is zero for an exact profile.
func (p *Profile) Floor() int64 {
	if p.inferred != nil {
		return p.inferred.floor
	}
	if p.sample.complete() {
		return 0
	}
	return p.listed().floor()
}

// groups yields every group that the profile can name.
func (p *Profile) groups() iter.Seq[Group] { return p.groupsFrom(new(int64(1))) }

// groupsFrom is groups for those of at least some rows, a number that the loop may raise as it goes.
func (p *Profile) groupsFrom(least *int64) iter.Seq[Group] {
	if p.inferred != nil {
		return p.inferred.groups(*least)
	}
	return func(yield func(Group) bool) {
		if len(p.Types) == 1 && p.nulls >= max(*least, 1) && !yield(Group{p.nullName(), Exactly(p.nulls)}) {
			return
		}
		for i := range p.sample.entries {
			if e := &p.sample.entries[i]; e.value >= *least && !yield(Group{p.sample.name(e), Exactly(e.value)}) {
				return
			}
		}
		if p.sample.complete() {
			return
		}
		// Whether a lighter candidate survived depends on the order of merging.
		c := p.listed()
		fragile, unseen := c.pruningLoss(), c.unseen()
		for i := range c.entries {
			e := &c.entries[i]
			name := c.name(e)
			if e.hash <= p.sample.limit || e.value.rows <= fragile || e.value.rows+unseen < *least || p.isLoneNull(name) {
				continue
			}
			if rows := p.count(e.hash, name); rows.Low > 0 && rows.Estimate >= *least && !yield(Group{name, rows}) {
				return
			}
		}
	}
}

// isWhole reports whether a key of the sample has no NULL.
func (p *Profile) isWhole(e *entry[int64]) bool {
	return len(p.Types) == 1 || !p.sample.name(e).HasNull()
}

// distinctSigmas is how many standard errors lie each side of an estimate of the keys.
const distinctSigmas = 4.5

// Distinct returns the number of keys that have no NULL.
func (p *Profile) Distinct() Estimate {
	if p.inferred != nil {
		return p.inferred.distinct
	}
	return p.countedDistinct()
}

// countedDistinct is Distinct of the rows that were read.
func (p *Profile) countedDistinct() Estimate {
	held := int64(len(p.sample.entries))
	for i := 0; i < len(p.sample.entries) && len(p.Types) > 1; i++ {
		held -= int64(bit(!p.isWhole(&p.sample.entries[i])))
	}
	if p.sample.complete() {
		return Exactly(held)
	}
	// The HLL and the key sample judge by different bits of the hash, so their
	// errors are independent. Each is weighted by the inverse of its variance.
	sampled := p.sample.share()
	hllWeight, sampleWeight := (1<<hllPrecision)/(1.04*1.04), float64(held)/(1-sampled)
	estimate := (float64(hllWeight*float64(p.hll.Estimate())) + float64(sampleWeight*float64(held)/sampled)) / (hllWeight + sampleWeight)
	margin := distinctSigmas / math.Sqrt(hllWeight+sampleWeight)
	clamp := func(n float64) int64 { return min(max(int64(n), held), p.rows-p.nulls) }
	return Estimate{
		Estimate: clamp(estimate),
		Low:      clamp(estimate * (1 - margin)),
		High:     clamp(math.Ceil(estimate * (1 + margin))),
	}
}

// RowsPerKey returns the given quantiles of the rows that a key without NULLs
// has: exact for an exact profile, and else those of the key sample.
func (p *Profile) RowsPerKey(quantiles ...float64) []int64 {
	if p.inferred != nil {
		return p.inferred.rowsPerKey(quantiles)
	}
	return quantilesOf(func(yield func(int64) bool) {
		for i := range p.sample.entries {
			if e := &p.sample.entries[i]; p.isWhole(e) && !yield(e.value) {
				return
			}
		}
	}, quantiles)
}

// MostRows returns the rows of the heaviest key that has no NULL.
func (p *Profile) MostRows() int64 {
	least := int64(1)
	for g := range p.groupsFrom(&least) {
		if !g.Name.HasNull() {
			least = max(least, g.Rows.Estimate+1)
		}
	}
	return least - 1
}

// Peak returns the most rows that one row group holds of a heavy key.
func (p *Profile) Peak(name key.Name) int64 { return p.whereabouts(name).peak }

// LastRowGroup returns the number, as given to [Profile.AddHeavy], of the last
// row group that holds many rows of a key, or zero.
func (p *Profile) LastRowGroup(name key.Name) int64 { return p.whereabouts(name).lastGroup }

// whereabouts is where in a table a key lies.
type whereabouts struct{ peak, lastGroup int64 }

func (p *Profile) whereabouts(name key.Name) whereabouts {
	hash := p.Types.Hash(name)
	if p.inferred != nil {
		if k := p.inferred.keys.find(hash); k != nil {
			return k.whereabouts
		}
	} else if k := p.listed().find(hash); k != nil {
		return whereabouts{k.peak, k.lastGroup}
	}
	return whereabouts{}
}
