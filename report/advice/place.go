package advice

import (
	"cmp"
	"math"
	"slices"
)

// forcedPieces is the least that a hot key is cut into when the user asks for a salt.
const forcedPieces = 2

// salting is where a salt puts the keys that it treats apart.
type salting struct {
	keys   []*heavyKey
	salts  [][]int // of each key's pieces
	after  outcome
	copied float64 // rows
}

// split returns the keys that are cut into several pieces.
func (s *salting) split() []*heavyKey {
	return slices.DeleteFunc(slices.Clone(s.keys), func(k *heavyKey) bool { return k.pieces == 1 })
}

// salt predicts a shuffle on the key and a salt. The salt moves every key, so
// those that the model does not follow are taken to spread evenly. It is empty if there is no key to cut.
func (m *model) salt() salting {
	if m.forced {
		for _, k := range m.pick(isHot) {
			k.pieces = max(k.pieces, forcedPieces)
		}
	}
	if len(m.pick(func(k *heavyKey) bool { return k.pieces > 1 })) == 0 {
		return salting{}
	}
	loads := slices.Repeat([]weight{m.rest().times(1 / float64(len(m.loads)))}, len(m.loads))
	s := salting{after: outcome{loads: loads}}
	matters, crowded := m.matters(), 1.25*m.fair()
	for _, k := range m.all() {
		at := m.salted(k, 0)
		collides := loads[at].bytes+k.bytes > crowded && loads[at].bytes > k.bytes/4
		if k.pieces > 1 && (matters(k) || k.copied.rows > 0 && k.hot) || matters(k) && collides {
			s.keys = append(s.keys, k)
		} else {
			s.after.put(k, at, k.weight)
		}
	}
	for _, k := range s.keys {
		piece := k.minus(k.copied).times(1 / float64(k.pieces)).plus(k.copied)
		salts := m.lightestSalts(k, loads)
		for _, salt := range salts {
			s.after.put(k, m.salted(k, salt), piece)
		}
		s.salts = append(s.salts, salts)
		if k.pieces > 1 {
			s.copied += k.copied.rows * float64(k.pieces)
		}
	}
	for i, k := range s.keys { // rows that are alike make one piece larger, taken here to be the first
		at := m.salted(k, s.salts[i][0])
		loads[at] = heaviest([]weight{loads[at], k.minus(k.copied).times(k.pieceShare()).plus(k.copied)})
	}
	return s
}

// lightestSalts picks a salt for each piece of a key. Counting them from zero
// would usually put two pieces on one reducer.
func (m *model) lightestSalts(k *heavyKey, loads []weight) []int {
	type choice struct {
		salt, repeats int
		load          float64
	}
	choices := make([]choice, 32+8*k.pieces)
	seen := map[int]int{}
	for salt := range choices {
		at := m.salted(k, salt)
		choices[salt] = choice{salt, seen[at], loads[at].bytes}
		seen[at]++
	}
	slices.SortStableFunc(choices, func(a, b choice) int { return cmp.Or(a.repeats-b.repeats, cmp.Compare(a.load, b.load)) })
	salts := make([]int, k.pieces)
	for i := range salts {
		salts[i] = choices[i].salt
	}
	slices.Sort(salts)
	return salts
}

// packing is where a custom partitioner puts keys: the large ones on the first
// partitions, which are theirs alone, and the others hashed over the rest.
type packing struct {
	partitions []int // of each key
	own        int   // how many partitions those keys have
	after      outcome
}

// pack places the large keys, heaviest first, each on the lightest of their partitions.
func (m *model) pack(keys []*heavyKey) (p packing) {
	n := len(m.loads)
	others := total(m.loads).minus(weightOf(keys))
	// Leave the others enough partitions to stay under the heaviest key or the fair share.
	needed := int(math.Ceil(1.25 * others.bytes / max(keys[0].bytes, m.fair())))
	p.own = min(len(keys), max(1, n-max(1, needed)))
	p.after.loads = append(make([]weight, p.own, n), slices.Repeat([]weight{m.rest().times(1 / float64(n-p.own))}, n-p.own)...)
	own := p.after.loads[:p.own]
	for _, k := range keys {
		at := slices.Index(own, slices.MinFunc(own, byBytes))
		p.after.put(k, at, k.weight)
		p.partitions = append(p.partitions, at)
	}
	for _, k := range slices.DeleteFunc(m.all(), m.matters()) {
		p.after.put(k, p.own+m.reducer(k, n-p.own), k.weight)
	}
	return p
}
