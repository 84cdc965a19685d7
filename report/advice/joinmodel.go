package advice

import (
	"cmp"
	"math"
	"slices"

	"github.com/auron/auron/sketch/key"
)

const (
	// A key explodes if it makes fanOut times the rows that it reads, and more than
	// explosionRows or the target size. No size of input would show that.
	fanOut        = 10
	explosionRows = 100_000
)

// joinModel is the shuffle of both sides of a join.
type joinModel struct {
	*model
	*join
	sideLoads [2][]weight
}

// shuffled returns the rows that a side sends to each reducer. Spark drops
// those with a NULL key first, unless the join keeps them.
func (j *join) shuffled(i int) []int64 {
	loads := slices.Clone(j.Sides[i].Loads)
	if !j.keeps[i] {
		for at, rows := range j.Sides[i].Missing {
			loads[at] -= rows
		}
	}
	return loads
}

// hashed returns a key as the join's shuffle hashes it.
func (j *join) hashed(name key.Name) (key.Types, key.Name) {
	if j.NullSafe {
		return j.types().NullSafe(), j.types().NullSafeName(name)
	}
	return j.types(), name
}

func (j *join) model() *joinModel {
	partitions := j.sides[left].partitions
	m := &joinModel{join: j, model: &model{job: j.job, loads: make([]weight, partitions), nullSafe: j.NullSafe}}
	m.salted = func(k *heavyKey, salt int) int {
		types, name := j.hashed(k.name)
		return saltedReducer(types, name, salt, partitions)
	}
	for i, s := range j.sides {
		for at, rows := range j.shuffled(i) {
			m.sideLoads[i] = append(m.sideLoads[i], s.weigh(rows))
			m.loads[at] = m.loads[at].plus(s.weigh(rows))
		}
	}
	names := j.followed()
	m.keys = make([]heavyKey, len(names))
	for i, name := range names {
		m.keys[i] = m.follow(name)
	}
	slices.SortStableFunc(m.keys, func(a, b heavyKey) int { return byBytes(b.weight, a.weight) })
	return m
}

// followed returns the heaviest keys of each side and those that make the most rows, in key order.
func (j *join) followed() []key.Name {
	type match struct {
		name   key.Name
		output float64
	}
	var matches []match
	j.EachMatch(func(name key.Name, l, r int64) {
		if min(l, r) > 1 && !j.filters {
			matches = append(matches, match{name, float64(l) * float64(r)})
		}
	})
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(b.output, a.output) })
	var names []key.Name
	for _, m := range matches[:min(len(matches), j.sides[left].partitions, modelKeys)] {
		names = append(names, m.name)
	}
	for _, s := range j.sides {
		for _, g := range s.followed() {
			names = append(names, g.Name)
		}
	}
	slices.SortFunc(names, j.types().Compare)
	return slices.CompactFunc(names, slices.Equal)
}

// shuffledRows returns the rows of a key that a side shuffles.
func (j *join) shuffledRows(i int, k *heavyKey) int64 {
	rows := j.sides[i].Count(k.name).Estimate
	if !j.keeps[i] && !j.CanMatch(k.name) {
		return min(rows, j.Sides[i].Failed[k.partition]) // Spark's filter tests the stored value
	}
	return rows
}

func (j *join) isHotOn(i int, k *heavyKey) bool {
	return j.shuffledRows(i, k) > max(1, j.sides[i].hotAbove())
}

func (m *joinModel) follow(name key.Name) heavyKey {
	partitions := len(m.loads)
	types, hashed := m.hashed(name)
	k := heavyKey{of: m.sides[left], name: name, partition: types.Partition(hashed, partitions), pieces: 1}
	for i, s := range m.sides {
		k.sides[i], k.hot = s.weigh(m.shuffledRows(i, &k)), k.hot || m.isHotOn(i, &k)
	}
	// A larger table has more keys and more rows of its hot ones, but a dimension still has one row of each.
	if light := 1 - k.heavier(); m.sides[light].job.Scale > 1 && !m.isHotOn(light, &k) {
		k.sides[light] = k.sides[light].times(1 / m.sides[light].job.Scale)
	}
	k.weight = k.sides[left].plus(k.sides[right])
	k.output = m.explosion(&k)
	k.hot = k.hot || k.output > 0
	if k.spread = k.heavier(); !m.splits[k.spread] {
		k.spread = 1 - k.spread
	}
	cut := k.sides[k.spread]
	k.alike = m.sides[k.spread].alike(name)
	if k.pieces = pieces(cut, m.model.job, partitions); k.output > 0 {
		k.pieces = int(max(float64(k.pieces), min(math.Ceil(k.output/m.outputLimit()), cut.rows, float64(partitions))))
	}
	if m.CanMatch(name) {
		k.copied = k.sides[1-k.spread]
	}
	return k
}

// heavier returns the side that has more of a key's bytes.
func (k *heavyKey) heavier() int {
	if k.sides[right].bytes > k.sides[left].bytes {
		return right
	}
	return left
}

// outputLimit returns the most rows that one task should make of one key.
func (m *joinModel) outputLimit() float64 {
	return max(1, min(explosionRows, m.target()/(m.sides[left].record+m.sides[right].record)))
}

// explosion returns the rows that a key makes if it explodes, and else zero.
func (m *joinModel) explosion(k *heavyKey) float64 {
	output := k.sides[left].rows * k.sides[right].rows
	if m.filters || !m.CanMatch(k.name) || output < fanOut*k.rows || output <= m.outputLimit() {
		return 0
	}
	// Where every key is multiplied alike, no task stands out.
	own := float64(m.sides[left].Count(k.name).Estimate) * float64(m.sides[right].Count(k.name).Estimate)
	if own <= skewFactor*float64(m.output.Estimate)/float64(len(m.loads)) {
		return 0
	}
	return output
}

// exploding returns the keys that explode, the worst first.
func (m *joinModel) exploding() []*heavyKey {
	keys := m.pick(func(k *heavyKey) bool { return k.output > 0 })
	slices.SortStableFunc(keys, func(a, b *heavyKey) int { return cmp.Compare(b.output, a.output) })
	return keys
}
