package sketch

import (
	"cmp"
	"math"
	"slices"

	"github.com/auron/auron/sketch/kernel"
	"github.com/auron/auron/sketch/key"
)

// Group is a key with its rows, as one line of a GROUP BY.
type Group struct {
	Name key.Name
	Rows Estimate
}

// Count returns the rows of any key. The estimate is the rows that were seen
// for certain, which is the interval's low end.
func (p *Profile) Count(name key.Name) Estimate {
	if p.isLoneNull(name) {
		return Exactly(p.nulls)
	}
	return p.count(p.Types.Hash(name), name)
}

// isLoneNull reports whether name is the NULL of a key of one column, which is counted apart.
func (p *Profile) isLoneNull(name key.Name) bool { return len(p.Types) == 1 && name.HasNull() }

func (p *Profile) count(hash uint64, name key.Name) Estimate {
	if hash <= p.sample.limit {
		return Exactly(p.sample.rows(hash))
	}
	if rows := p.recounted.find(hash); rows != nil {
		return Exactly(*rows)
	}
	var seen sighting
	if k := p.candidates.find(hash); k != nil {
		seen = k.sighting
	}
	bySpark := p.counters.bySpark
	most := min(seen.rows+p.unseen()-seen.covered, p.counters.byHash[kernel.Cell(hash)], bySpark[p.Types.Partition(name, len(bySpark))])
	return Estimate{seen.rows, seen.rows, most}
}

// unseen returns the most rows that a key can have without being a candidate.
func (p *Profile) unseen() int64 { return p.candidates.slack + p.candidates.pruningLoss(p.rows) }

// Floor returns a number of rows above which no key can be missing from
// [Profile.Top]. It is zero for an exact profile.
func (p *Profile) Floor() int64 {
	if p.sample.complete() {
		return 0
	}
	return p.unseen() + p.candidates.pruningLoss(p.rows)
}

// Top returns the n heaviest groups, NULL included, and any others that have
// more than the given rows: heaviest first, ties in key order.
func (p *Profile) Top(n int, above int64) []Group {
	var groups []Group
	order := func(a, b Group) int {
		if c := cmp.Compare(b.Rows.Estimate, a.Rows.Estimate); c != 0 {
			return c
		}
		return p.Types.Compare(a.Name, b.Name)
	}
	// last is the lightest group known to be among the first n.
	var last *Group
	trim := func() {
		slices.SortFunc(groups, order)
		end := min(n, len(groups))
		if end == n && n > 0 {
			last = new(groups[n-1])
		}
		for end < len(groups) && groups[end].Rows.Estimate > above {
			end++
		}
		groups = groups[:end]
	}
	room := 256
	p.eachGroup(func(g Group) {
		if g.Rows.Estimate > above || n > 0 && (last == nil || order(g, *last) < 0) {
			if groups = append(groups, g); len(groups) == room {
				trim()
				room = max(room, 2*len(groups))
			}
		}
	})
	trim()
	return groups
}

// eachGroup visits every group that the profile can name.
func (p *Profile) eachGroup(visit func(Group)) {
	if len(p.Types) == 1 && p.nulls > 0 {
		visit(Group{p.nullName(), Exactly(p.nulls)})
	}
	for i := range p.sample.entries {
		e := &p.sample.entries[i]
		visit(Group{p.sample.name(e), Exactly(e.value)})
	}
	// Whether a lighter candidate survived depends on the order of merging.
	least := p.candidates.pruningLoss(p.rows)
	for i := range p.candidates.entries {
		e := &p.candidates.entries[i]
		if name := p.candidates.name(e); e.hash > p.sample.limit && e.value.rows > least && !p.isLoneNull(name) {
			visit(Group{name, p.count(e.hash, name)})
		}
	}
}

// distinctSigmas is how many standard errors lie each side of an estimate of the keys.
const distinctSigmas = 4.5

// Distinct returns the number of keys that have no NULL.
func (p *Profile) Distinct() Estimate {
	var held int64
	for i := range p.sample.entries {
		held += int64(bit(!p.sample.name(&p.sample.entries[i]).HasNull()))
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
	counts := make([]int64, 0, len(p.sample.entries))
	for i := range p.sample.entries {
		if e := &p.sample.entries[i]; !p.sample.name(e).HasNull() {
			counts = append(counts, e.value)
		}
	}
	return Quantiles(counts, quantiles...)
}

// MostRows returns the rows of the heaviest key that has no NULL.
func (p *Profile) MostRows() int64 {
	var most int64
	p.eachGroup(func(g Group) {
		if g.Rows.Estimate > most && !g.Name.HasNull() {
			most = g.Rows.Estimate
		}
	})
	return most
}

// Spread tells how a heavy key lies in the table: how many row groups hold
// many of its rows, and the most that one of them holds.
func (p *Profile) Spread(name key.Name) (rowGroups, peak int64) {
	if k := p.candidates.find(p.Types.Hash(name)); k != nil {
		return k.groups, k.peak
	}
	return 0, 0
}
