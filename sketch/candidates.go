package sketch

import (
	"math"
	"sync"
)

// A count-min stores no keys, so the heavy ones are named block by block: a
// block of n rows names each key that has more than n/blockShare of them, with
// its exact count there. That n/blockShare is the block's slack, the most rows
// that a key can have in it unseen. A key's rows in the table are therefore at
// least the sum of its named counts, and at most that plus the slack of the
// blocks that did not name it.
//
// The list is bounded as in the Misra-Gries algorithm, which costs a key at
// most 1/keptCandidates of the rows. Together the two losses stay under 0.01%.
const (
	blockShare     = 12_000
	keptCandidates = 1 << 16
	maxCandidates  = 2 * keptCandidates
)

// sighting is what some blocks showed of a key.
type sighting struct {
	rows    int64 // in the blocks that named it
	covered int64 // the slack of those blocks
}

// Heavy is the keys that stood out in a run of rows of one row group.
type Heavy struct {
	list[sighting] // one for each block that named a key
	slack          int64
}

var spareHeavy = sync.Pool{New: func() any { return new(Heavy) }}

// candidate is what a table showed of a key.
type candidate struct {
	sighting
	credit int64 // rows, less what pruning has charged; the least are dropped
	peak   int64 // the most rows in one row group
	groups int64 // how many row groups named it

	lastGroup, rowsThere int64 // the latest row group to name it
}

type candidates struct {
	tally[candidate]
	slack  int64 // of all blocks
	pruned bool  // whether any key has been dropped
}

// addHeavy takes in rows of the row group that has the given positive number.
func (c *candidates) addHeavy(h *Heavy, group int64) {
	c.slack += h.slack
	for i := range h.entries {
		e := &h.entries[i]
		k := c.upsert(e.hash, h.name(e))
		more := candidate{sighting: e.value, credit: e.value.rows}
		if k.lastGroup != group {
			k.lastGroup, k.rowsThere, more.groups = group, 0, 1
		}
		k.rowsThere += more.rows
		more.peak = k.rowsThere
		k.add(more)
	}
	c.prune()
}

func (k *candidate) add(more candidate) {
	k.rows += more.rows
	k.covered += more.covered
	k.credit += more.credit
	k.groups += more.groups
	k.peak = max(k.peak, more.peak)
}

func (c *candidates) merge(other *candidates) {
	c.slack += other.slack
	c.pruned = c.pruned || other.pruned
	for i := range other.entries {
		e := &other.entries[i]
		c.upsert(e.hash, other.name(e)).add(e.value)
	}
	c.prune()
}

func (c *candidates) prune() {
	if len(c.entries) <= maxCandidates {
		return
	}
	credits := make([]uint64, len(c.entries))
	for i := range c.entries {
		credits[i] = uint64(c.entries[i].value.credit)
	}
	charge := int64(nthSmallest(credits, len(credits)-keptCandidates))
	c.keep(func(e *entry[candidate]) bool {
		e.value.credit -= charge
		return e.value.credit > 0
	})
	c.pruned = true
}

// pruningLoss returns the most rows that pruning can have cost a key in a
// table of the given rows. The worst case is used, and not the charges made,
// because those depend on the order in which profiles were merged.
func (c *candidates) pruningLoss(rows int64) int64 {
	if !c.pruned {
		return 0
	}
	return int64(math.Ceil(float64(rows) / keptCandidates))
}
