package sketch

import (
	"sync"

	"github.com/auron/auron/sketch/key"
)

// heavyShare is the part of a table from which a key is always counted apart from the key sample.
const heavyShare = 2000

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
// Sums over the keys have two parts. Heavy keys are counted on both sides,
// exactly unless one is saved. For the rest, the two key samples hold the same
// keys, so they are a sample of the join.
type Join struct {
	Sides    [2]*JoinSide
	NullSafe bool

	heavy tally[struct{}]
	base  int    // the side whose key sample is used
	limit uint64 // and up to which hash
	// sampled gives the keys of that side, if its rows are a sample. They are found at the first sum.
	sampled func() []sampledKey
	// counted takes its place if neither side's are.
	counted func() *countedKeys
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
	j.counted = sync.OnceValue(j.countKeys)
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
		p, c := j.profile(i), j.profile(i).listed()
		// A lighter key may be in doubt after one pass. It is then taken only if it
		// is multiplied, or if this side is read again anyway.
		least := p.rows / heavyShare
		if j.profile(1-i).repeats() || j.limit > p.sample.limit {
			least = 1
		}
		least = max(least, c.pruningLoss())
		for n := range c.entries {
			e := &c.entries[n]
			certain := e.value.rows > 1 && e.value.covered == c.unseen()
			if name := c.name(e); (certain || e.value.rows > least) && j.ordinary(name) {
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

// standsForOthers reports whether a key of a side's sample is ordinary, and not counted apart.
// Names lie in no order, so it reads one only if it must.
func (j *Join) standsForOthers(side int, e *entry[int64]) bool {
	return (j.NullSafe || j.profile(side).isWhole(e)) && j.heavy.find(e.hash) == nil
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
		if e := &sample.entries[i]; j.standsForOthers(j.base, e) {
			name := sample.name(e)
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
