package sketch

import (
	"fmt"
	"math"
	"slices"

	"github.com/auron/auron/sketch/key"
)

// Cast is what a join does to the key of one side before it shuffles.
type Cast struct {
	Types          key.Types
	ANSI, NullSafe bool
}

// JoinSide takes over a saved profile that has one key, and casts it for a join.
//
// An exact profile takes any cast. Another knows only some of its keys, and
// fails if the cast could make two of them one.
func (t *Table) JoinSide(c Cast) (*JoinSide, error) {
	p := t.Keys[0]
	s := &JoinSide{Table: t, Stored: p.Types, Saved: true, Uncastable: make([]int64, len(p.Types)), Failed: make([]int64, p.partitions)}
	for i, from := range p.Types {
		if p.IsSampled() {
			return nil, fmt.Errorf("the profile of %s is of a sample, which a join cannot use: give the table, or sketch all of it", t.Path)
		} else if !p.IsExact() && !key.CastKeepsForm(from, c.Types[i]) {
			return nil, fmt.Errorf("the join casts %s from %s to %s, which a profile of over %d keys cannot follow: give the table %s in its place",
				p.Columns[i], from, c.Types[i], ExactKeys, t.Path)
		}
	}
	cast := func(name key.Name) key.Name { return name }
	renames := !slices.EqualFunc(p.Types, c.Types, key.CastKeepsForm)
	if renames {
		cast = func(name key.Name) key.Name {
			k := s.Stored.Unpack(name)
			for i := range k {
				k[i] = key.Cast(k[i], s.Stored[i], c.Types[i], c.ANSI)
			}
			return c.Types.Pack(k)
		}
		s.countFailures(c, cast)
	}
	if s.route(c, cast); renames {
		p.rename(c.Types, cast)
		t.renameLooks(s.Stored, cast)
	}
	p.Types = c.Types
	return s, nil
}

// hashesAlike reports whether Spark's hash of every value survives a cast.
func hashesAlike(from, to key.Type) bool {
	narrow := func(t key.Type) bool { return t.Kind <= key.Int || t.Kind == key.Float }
	return from == to || key.CastKeepsForm(from, to) && narrow(from) == narrow(to)
}

// countFailures fills Uncastable and Failed from an exact profile.
func (s *JoinSide) countFailures(c Cast, cast func(key.Name) key.Name) {
	for g := range s.Profile().groups() {
		name := cast(g.Name)
		if !name.HasNull() {
			continue
		}
		stored := s.Stored.Unpack(g.Name)
		for i, v := range c.Types.Unpack(name) {
			s.Uncastable[i] += g.Rows.Estimate * int64(bit(v.Null && !stored[i].Null))
		}
		if !c.NullSafe && !g.Name.HasNull() {
			s.Failed[c.Types.Partition(name, len(s.Failed))] += g.Rows.Estimate
		}
	}
}

// route fills Loads and Missing, and gives the profile the loads of the cast key.
func (s *JoinSide) route(c Cast, cast func(key.Name) key.Name) {
	p := s.Profile()
	n := p.partitions
	reducer := func(name key.Name) int { return c.Types.Partition(cast(name), n) }
	if !slices.EqualFunc(p.Types, c.Types, hashesAlike) {
		loads := p.placeKeys(n, []int64{p.rows}, reducer)
		// The second row of the count-min goes by the stored types' hash, and bounds nothing any more.
		p.counters.bySpark, p.counters.adapted, p.counters.estimated = []int64{p.rows}, loads, !p.IsExact()
	}
	s.Loads, s.Missing, s.Estimated = p.Loads(), make([]int64, n), p.counters.estimated
	if c.NullSafe {
		types := c.Types.NullSafe()
		s.Loads = p.placeKeys(n, []int64{p.rows}, func(name key.Name) int { return types.Partition(c.Types.NullSafeName(cast(name)), n) })
		s.Estimated = !p.IsExact()
	} else if p.nulls > 0 {
		s.Missing = p.placeKeys(n, []int64{p.nulls}, func(name key.Name) int {
			if name.HasNull() {
				return reducer(name)
			}
			return -1
		})
		for at := range s.Missing {
			s.Missing[at] = min(s.Missing[at], s.Loads[at])
		}
		s.Estimated = s.Estimated || len(p.Types) > 1 && !p.IsExact()
	}
}

// rename gives each key of an exact profile another name, which some may share.
func (p *Profile) rename(types key.Types, cast func(key.Name) key.Name) {
	var counts tally[int64]
	var nulls int64
	for g := range p.groups() {
		name := cast(g.Name)
		if name.HasNull() {
			nulls += g.Rows.Estimate
		}
		if !p.isLoneNull(name) {
			*counts.upsert(types.Hash(name), name) += g.Rows.Estimate
		}
	}
	var named tally[candidate]
	c := p.listed()
	for i := range c.entries {
		e := &c.entries[i]
		name := cast(c.name(e))
		named.upsert(types.Hash(name), name).add(e.value)
	}
	counts.sort(math.MaxUint64)
	p.sample.list, c.tally, p.nulls = counts.list, named, nulls
}

func (t *Table) renameLooks(stored key.Types, cast func(key.Name) key.Name) {
	t.Looks = slices.DeleteFunc(t.Looks, func(l Look) bool { return t.Key(l.Key) == nil || nameSize(stored, l.Name) == 0 })
	for i := range t.Looks {
		t.Looks[i].Name = cast(t.Looks[i].Name)
	}
}

// guessPartners sets the estimate for a key that a saved side has neither
// named nor sampled: the usual rows of its keys, if the key samples show that
// it has most of the other side's, and otherwise none.
func (j *Join) guessPartners(side int) {
	p, other := j.profile(side), j.profile(1-side)
	balance := 0
	for i := range other.sample.entries {
		if e := &other.sample.entries[i]; e.hash <= p.sample.limit {
			balance += 2*bit(p.sample.rows(e.hash) > 0) - 1
		}
	}
	if balance >= 0 {
		p.listed().usual = p.RowsPerKey(0.5)[0]
	}
}
