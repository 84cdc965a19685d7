package sketch

import (
	"math"
	"math/bits"

	"github.com/auron/auron/sketch/key"
)

const (
	// heavyShare is the part of a table from which a key is always counted apart from the key sample.
	heavyShare = 2000
	// joinSigmas is how many standard errors lie each side of a sum over the key sample.
	joinSigmas = 3
	// mostRows is where counts of output rows stop, short of overflowing.
	mostRows = 1 << 62
)

// JoinSide is the profile of a table whose one key has been cast for a join.
type JoinSide struct {
	*Table
	// Stored are the key's types before the cast.
	Stored key.Types
	// Uncastable counts, for each column, the values that the cast made NULL.
	Uncastable []int64
	// Loads is the rows of each reducer under the join's hash, if all are
	// shuffled. Of those, Missing have a NULL in a stored key column, and Failed
	// only after the cast. Under <=>, where NULL is a value, both are zero.
	Loads, Missing, Failed []int64
	// Saved is set if the table is not at hand for a recount, and Estimated if the loads are then not exact.
	Saved, Estimated bool
}

// Profile returns the profile of the side's key.
func (s *JoinSide) Profile() *Profile { return s.Keys[0] }

// Join matches the keys of two profiles, left then right.
//
// Sums over the keys have two parts. Heavy keys are counted on both
// sides, exactly unless one is saved. For the rest, the two key samples hold the same keys, so they are a
// sample of the join.
type Join struct {
	Sides    [2]*JoinSide
	NullSafe bool

	heavy tally[struct{}]
	base  int    // the side whose key sample is used
	limit uint64 // and up to which hash
}

// NewJoin picks the keys that sums will rest on. Those that
// [Join.Unsettled] names must be recounted before the first sum.
func NewJoin(left, right *JoinSide, nullSafe bool) *Join {
	j := &Join{Sides: [2]*JoinSide{left, right}, NullSafe: nullSafe}
	for i := range j.Sides {
		if j.profile(i).IsSampled() {
			j.pickForSample(i)
			return j
		}
	}
	for i, s := range j.Sides {
		if s.Saved && !s.Profile().IsExact() {
			j.guessPartners(i)
		}
	}
	if j.profile(1).sample.limit > j.profile(0).sample.limit {
		j.base = 1
	}
	// Only keys of the side that has fewer can match. A much denser sample of
	// them, or all of them, is worth a second pass over the other side.
	base, other := &j.profile(j.base).sample, &j.profile(1-j.base).sample
	if j.limit = other.limit; base.complete() || base.limit/2 > other.limit && !j.Sides[1-j.base].Saved {
		j.limit = base.limit
	}
	if base.complete() {
		return j
	}
	for i := range j.Sides {
		p := j.profile(i)
		// A lighter key may be in doubt after one pass. It is then taken only if it
		// is multiplied, or if this side is read again anyway.
		least := p.rows / heavyShare
		if j.profile(1-i).repeats() || j.limit > p.sample.limit {
			least = 1
		}
		least = max(least, p.candidates.pruningLoss())
		for n := range p.candidates.entries {
			e := &p.candidates.entries[n]
			certain := e.value.rows > 1 && e.value.covered == p.unseen()
			if name := p.candidates.name(e); (certain || e.value.rows > least) && j.ordinary(name) {
				j.heavy.upsert(e.hash, name)
			}
		}
	}
	return j
}

func (j *Join) profile(side int) *Profile { return j.Sides[side].Profile() }

// repeats reports whether any key is seen to have several rows.
func (p *Profile) repeats() bool { return p.MostRows() > 1 }

// CanMatch reports whether a key matches its like on the other side.
func (j *Join) CanMatch(name key.Name) bool { return j.NullSafe || !name.HasNull() }

// ordinary reports whether a key can match, and is not a NULL that is counted apart.
func (j *Join) ordinary(name key.Name) bool {
	return j.NullSafe && len(j.profile(0).Types) > 1 || !name.HasNull()
}

// eachKey visits the keys that are counted on both sides.
func (j *Join) eachKey(visit func(name key.Name, rows [2]Estimate, sampled bool)) {
	count := func(hash uint64, name key.Name) [2]Estimate {
		return [2]Estimate{j.profile(0).estimate(hash, name), j.profile(1).estimate(hash, name)}
	}
	if p := j.profile(0); j.NullSafe && len(p.Types) == 1 {
		visit(p.nullName(), [2]Estimate{p.NullsEstimate(), j.profile(1).NullsEstimate()}, false)
	}
	for i := range j.heavy.entries {
		e := &j.heavy.entries[i]
		visit(j.heavy.name(e), count(e.hash, j.heavy.name(e)), false)
	}
	sample, left, right := &j.profile(j.base).sample, j.profile(0).inHashOrder(), j.profile(1).inHashOrder()
	for i := 0; i < len(sample.entries) && sample.entries[i].hash <= j.limit; i++ {
		e := &sample.entries[i]
		if name := sample.name(e); j.ordinary(name) && j.heavy.find(e.hash) == nil {
			visit(name, [2]Estimate{left(e.hash, name), right(e.hash, name)}, !sample.complete())
		}
	}
}

// inHashOrder returns estimate for hashes that only rise, which walks the key sample and need not search it.
func (p *Profile) inHashOrder() func(uint64, key.Name) Estimate {
	rest := p.sample.entries
	return func(hash uint64, name key.Name) Estimate {
		for len(rest) > 0 && rest[0].hash < hash {
			rest = rest[1:]
		}
		switch {
		case p.inferred != nil || hash > p.sample.limit:
			return p.estimate(hash, name)
		case len(rest) > 0 && rest[0].hash == hash:
			return Exactly(rest[0].value)
		}
		return Exactly(0)
	}
}

// Unsettled returns the keys to recount on each side.
func (j *Join) Unsettled() (names [2][]key.Name) {
	j.eachKey(func(name key.Name, rows [2]Estimate, _ bool) {
		for i := range rows {
			if !rows[i].IsExact() {
				names[i] = append(names[i], name)
			}
		}
	})
	return names
}

// EachMatch visits the keys that are known to be on both sides, with their rows.
func (j *Join) EachMatch(visit func(name key.Name, left, right int64)) {
	j.eachKey(func(name key.Name, rows [2]Estimate, _ bool) {
		if rows[0].Estimate > 0 && rows[1].Estimate > 0 {
			visit(name, rows[0].Estimate, rows[1].Estimate)
		}
	})
}

// Product multiplies two counts of rows, without overflowing.
func Product(a, b int64) int64 {
	if high, low := bits.Mul64(uint64(a), uint64(b)); high == 0 && low < mostRows {
		return int64(low)
	}
	return mostRows
}

// sampledMatch is a key of the sample: its term of a sum, and its rows on each side.
type sampledMatch struct {
	term float64
	rows [2]float64
}

// Sum adds up a term over the keys that are on both sides, given their rows on each.
// The term is a sum of multiples of left, of right and of their product.
func (j *Join) Sum(term func(left, right int64) int64) Estimate {
	if j.profile(j.base).IsSampled() {
		return j.sumSample(term)
	}
	var known Estimate
	var sample []sampledMatch
	var rest [2]float64 // the rows that the sample stands for
	for i := range rest {
		if p := j.profile(i); j.NullSafe {
			rest[i] = float64(p.rows)
		} else {
			rest[i] = float64(p.rows - p.nulls)
		}
	}
	j.eachKey(func(_ key.Name, rows [2]Estimate, sampled bool) {
		t := termOf(term, rows)
		m := sampledMatch{float64(t.Estimate), [2]float64{float64(rows[0].Estimate), float64(rows[1].Estimate)}}
		if sampled {
			sample = append(sample, m)
		} else {
			add := func(sum, t int64) int64 { return min(sum, mostRows-max(t, 0)) + t }
			known = Estimate{add(known.Estimate, t.Estimate), add(known.Low, t.Low), add(known.High, t.High)}
			rest[0], rest[1] = rest[0]-m.rows[0], rest[1]-m.rows[1]
		}
	})
	if j.profile(j.base).sample.complete() {
		return known
	}
	estimate, margin := j.extrapolate(sample, rest)
	add := func(sum int64, f float64) int64 { return int64(min(float64(sum)+f, mostRows)) }
	return Estimate{add(known.Estimate, math.Round(estimate)), add(known.Low, math.Floor(estimate-margin)), add(known.High, math.Ceil(estimate+margin))}
}

// extrapolate scales the sample's terms by the rows of one side, whichever
// follows them more closely. In a join on a foreign key, that leaves no error.
func (j *Join) extrapolate(sample []sampledMatch, rest [2]float64) (estimate, margin float64) {
	share := float64(j.limit) / math.MaxUint64
	var terms, squares, sizes float64
	var rows [2]float64
	for _, m := range sample {
		terms, rows[j.base] = terms+m.term, rows[j.base]+m.rows[j.base]
		squares, sizes = squares+float64(m.term*m.term), sizes+math.Abs(m.term)
	}
	sides := []int{j.base}
	if other := j.profile(1 - j.base); j.limit <= other.sample.limit {
		sides = append(sides, 1-j.base)
		for i := range other.sample.entries {
			if e := &other.sample.entries[i]; j.ordinary(other.sample.name(e)) && j.heavy.find(e.hash) == nil {
				rows[1-j.base] += float64(e.value)
			}
		}
	}
	margin = math.Inf(1)
	for _, side := range sides {
		ratio := terms / max(rows[side], 1)
		var residuals, matched float64
		for _, m := range sample {
			d := m.term - float64(ratio*m.rows[side])
			residuals, matched = residuals+float64(d*d), matched+m.rows[side]
		}
		// This side's other keys have no term, and are taken to be of the usual size.
		unmatched := ratio * ratio * (rows[side] - matched) * max(1, rows[side]/ExactKeys)
		if m := joinSigmas * math.Sqrt((residuals+float64(unmatched))*(1-share)) / share; m < margin {
			estimate, margin = float64(ratio*rest[side]), m
		}
	}
	// A sample can miss a kind of key altogether, and then shows no variance.
	return estimate, margin + float64(joinSigmas*joinSigmas*max(1, squares/max(sizes, 1))*(1-share)/share)
}
