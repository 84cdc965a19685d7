package sketch

import (
	"runtime"
	"slices"
	"sync"

	"github.com/auron/auron/sketch/kernel"
	"github.com/auron/auron/sketch/key"
)

// A count-min stores no keys, so the heavy ones are named block by block: a
// block of n rows names each key that has more than n/blockShare of them, with
// its exact count there. That n/blockShare is the block's slack, the most rows
// that a key can have in it unseen. A key's rows in the table are therefore at
// least the sum of its named counts, and at most that plus the slack of the
// blocks that did not name it.
//
// The list is bounded as in the Misra-Gries algorithm, which costs a key at
// most 1/keptCandidates of the rows. What it costs depends on the order of the
// blocks, so [candidates.rows] then allows each key 1/lossShare of the rows in a
// way that does not. Together the two losses stay under 0.01%.
const (
	blockShare     = 14_000
	lossShare      = 35_100
	keptCandidates = 1 << 16
	maxCandidates  = 2 * keptCandidates
	// warmKeys is how many keys are looked up together.
	warmKeys = 128
)

// sighting is what a block showed of a key.
type sighting struct {
	rows  uint32
	slack uint32 // the block's, or zero if the key would have been named with any rows
}

// Heavy is the keys that stood out in a run of rows of one row group.
type Heavy struct {
	list[sighting] // one for each block that named a key
	slack          int64
	ends           []uint32 // of the names at hand
}

// addAll names every row of a batch, where there is no slack and the rows have been counted by key already.
func (h *Heavy) addAll(batch key.Batch, hashes []uint64, weights []uint32) {
	at, start := len(h.entries), uint32(len(h.names))
	h.entries, h.ends = slices.Grow(h.entries, len(hashes))[:at+len(hashes)], kernel.Resize(h.ends, len(hashes))
	h.names = batch.AppendNames(h.names, h.ends)
	for row, end := range h.ends {
		e := &h.entries[at+row]
		e.hash, e.start, e.end, e.value, start = hashes[row], start, end, sighting{rows: weights[row]}, end
	}
}

var spareHeavy = sync.Pool{New: func() any { return new(Heavy) }}

// release gives up a Heavy for another run to use.
func (h *Heavy) release() {
	h.clear()
	h.slack = 0
	spareHeavy.Put(h)
}

// candidate is what a table showed of a key.
type candidate struct {
	rows    int64 // in the blocks that named it
	covered int64 // the slack of those blocks
	credit  int64 // rows, less what pruning has charged; the least are dropped
	peak    int64 // the most rows in one row group
	runs    int64 // how many runs of rows named it

	lastGroup, rowsThere int64 // the latest row group to name it
	lastRun              int64
}

type candidates struct {
	tally[candidate]
	slack int64 // of all blocks
	runs  int64 // that had any rows
	// ledger is nil until a key is dropped.
	ledger *ledger
	// refused is some of the rows that are in the ledger but were never listed. If listsAll, there are none.
	refused  int64
	listsAll bool
	// usual is the estimate for a key of which nothing is known.
	usual int64

	// What a merge works in.
	spare   list[candidate]
	credits []uint64
}

// ledger is a count-min of the rows of every sighting, whether or not its key
// has been dropped since. It adds up in any order.
type ledger struct {
	cells [3][1 << 16]int64 // by 16 bits of the hash each, none of which pick a block's cell
	rows  int64
}

func (l *ledger) add(hash uint64, rows int64) {
	l.cells[0][uint16(hash)] += rows
	l.cells[1][uint16(hash>>16)] += rows
	l.cells[2][uint16(hash>>32)] += rows
	l.rows += rows
}

func (l *ledger) most(hash uint64) int64 {
	return min(l.cells[0][uint16(hash)], l.cells[1][uint16(hash>>16)], l.cells[2][uint16(hash>>32)])
}

// take adds all that some candidates were shown.
func (l *ledger) take(c *candidates) {
	if c.ledger == nil {
		for i := range c.entries {
			l.add(c.entries[i].hash, c.entries[i].value.rows)
		}
		return
	}
	for i := range l.cells {
		for at, rows := range &c.ledger.cells[i] {
			l.cells[i][at] += rows
		}
	}
	l.rows += c.ledger.rows
}

func (c *candidates) openLedger() {
	if c.ledger == nil {
		l := new(ledger)
		l.take(c)
		c.ledger = l
	}
}

// rows returns a key's rows, in the same terms whatever the order of the blocks was.
//
// A key that every run named is too heavy in each ever to be dropped. For any
// other, the ledger gives a range, and the list proves its low end. Only if all
// three of the key's cells hold other heavy keys does the list answer alone.
func (c *candidates) rows(hash uint64) Estimate {
	k, loss := c.find(hash), c.pruningLoss()
	if k == nil {
		return Estimate{Estimate: c.usual, High: c.slack + loss}
	}
	listed := Estimate{k.rows, k.rows, k.rows + c.slack - k.covered + loss}
	if c.ledger == nil {
		return listed
	}
	switch most := c.ledger.most(hash); {
	case k.rows <= loss:
	case k.runs == c.runs && k.covered == c.slack:
		return Exactly(k.rows)
	case most-loss <= loss:
	case most-loss <= k.rows:
		return Estimate{most - loss/2, most - loss, most + c.slack} // other keys put about half the loss in each cell
	default:
		return listed
	}
	return Estimate{Estimate: c.usual, High: c.slack + 2*loss}
}

// find returns what is known of a key, or nil. A list that was read from a
// file or merged has no hash table, and is in the order of its hashes.
func (c *candidates) find(hash uint64) *candidate {
	if c.slots == nil {
		return c.search(hash)
	}
	return c.tally.find(hash)
}

// addHeavy takes in rows of the row group that has the given positive number.
func (c *candidates) addHeavy(h *Heavy, group int64) {
	if h.slack == 0 && len(h.entries) == 0 {
		return
	}
	if c.slots == nil {
		c.index(c.list)
		c.reserve(min(len(h.entries), keptCandidates), min(len(h.names), flushBytes))
	}
	c.slack, c.runs = c.slack+h.slack, c.runs+1
	for entries := c.enter(h); len(entries) > 0; entries = entries[min(len(entries), warmKeys):] {
		next := entries[:min(len(entries), warmKeys)]
		c.warm(next)
		c.enlist(h, next, group)
	}
	c.prune()
}

// warm loads the first slot and entry of some keys. In a loop with no branch, the cache misses overlap.
func (c *candidates) warm(keys []entry[sighting]) {
	if len(c.entries) < keptCandidates/4 {
		return
	}
	var homes [warmKeys]uint32
	for i := range keys {
		homes[i] = c.slots[keys[i].hash&uint64(len(c.slots)-1)]
	}
	var sum int64
	for _, home := range homes[:len(keys)] {
		e := &c.entries[max(home&uint32(len(c.slots)-1), 1)-1]
		sum += int64(e.hash) + e.value.lastRun
	}
	runtime.KeepAlive(sum)
}

// enlist adds some of a run's keys to the list.
func (c *candidates) enlist(h *Heavy, keys []entry[sighting], group int64) {
	for i := range keys {
		e := &keys[i]
		k := c.upsert(e.hash, h.name(e))
		k.runs += int64(bit(k.lastRun != c.runs))
		if k.lastRun = c.runs; k.lastGroup != group {
			k.lastGroup, k.rowsThere = group, 0
		}
		rows := int64(e.value.rows)
		k.rows, k.covered, k.credit = k.rows+rows, k.covered+int64(e.value.slack), k.credit+rows
		k.rowsThere += rows
		k.peak = max(k.peak, k.rowsThere)
	}
}

// enter puts a run in the ledger, if that is open, and returns the keys to list.
// It leaves out those that the ledger shows to be light, as most are if runs are short.
//
// Such a key loses at most the rows that it has had so far. Pruning charges it at most
// 1/keptCandidates of the rows that were listed, and both must fit in the loss.
// A third of the loss is left over in any case, so that the list can still prove
// the low end of the ledger's range.
func (c *candidates) enter(h *Heavy) []entry[sighting] {
	keys := h.entries
	if c.ledger == nil {
		return keys
	}
	l, before := c.ledger, c.ledger.rows
	for i := range keys {
		l.add(keys[i].hash, int64(keys[i].value.rows))
	}
	if c.listsAll {
		return keys
	}
	keys = l.heavier(keys, min(c.pruningLoss()*2/3, c.pruningLoss()-(l.rows-c.refused)/keptCandidates-1))
	c.refused += l.rows - before
	for i := range keys {
		c.refused -= int64(keys[i].value.rows)
	}
	return keys
}

// heavier drops the keys that cannot have more than the given rows.
func (l *ledger) heavier(keys []entry[sighting], light int64) []entry[sighting] {
	kept := 0
	for i := range keys {
		keys[kept] = keys[i]
		kept += bit(l.most(keys[i].hash) > light)
	}
	return keys[:kept]
}

func (k *candidate) add(more candidate) {
	k.rows += more.rows
	k.covered += more.covered
	k.credit += more.credit
	k.runs += more.runs
	k.peak, k.lastGroup = max(k.peak, more.peak), max(k.lastGroup, more.lastGroup)
}

func (c *candidates) merge(other *candidates) {
	c.slack, c.runs = c.slack+other.slack, c.runs+other.runs
	if c.ledger != nil || other.ledger != nil {
		c.openLedger()
		c.ledger.take(other)
	}
	// Both lists are walked in the order of their hashes, which misses the cache far less than a table would.
	own, more := c.sorted(), other.sorted()
	credits := c.credits[:0]
	eachOfBoth(&own, &more, func(_ *list[candidate], e *entry[candidate], twin *candidate) {
		if credits = append(credits, uint64(e.value.credit)); twin != nil {
			credits[len(credits)-1] += uint64(twin.credit)
		}
	})
	if len(credits) > maxCandidates && c.ledger == nil {
		c.openLedger()
		c.ledger.take(other)
	}
	charge, out := charge(credits), c.spare
	out.clear()
	out.entries = slices.Grow(out.entries, min(len(credits), maxCandidates))
	eachOfBoth(&own, &more, func(from *list[candidate], e *entry[candidate], twin *candidate) {
		k := e.value
		if twin != nil {
			k.add(*twin)
		}
		if k.credit -= charge; k.credit > 0 {
			out.add(e.hash, from.name(e), k)
		}
	})
	c.tally, c.spare, c.credits = tally[candidate]{list: out}, own, credits
}

// charge returns what to take from every key's credit, of which it reorders the list. It is zero if the keys all fit.
func charge(credits []uint64) int64 {
	if len(credits) <= maxCandidates {
		return 0
	}
	return int64(nthSmallest(credits, len(credits)-keptCandidates))
}

func (c *candidates) prune() {
	if len(c.entries) <= maxCandidates {
		return
	}
	c.openLedger()
	credits := make([]uint64, len(c.entries))
	for i := range c.entries {
		credits[i] = uint64(c.entries[i].value.credit)
	}
	charge := charge(credits)
	c.keep(func(e *entry[candidate]) bool {
		e.value.credit -= charge
		return e.value.credit > 0
	})
}

// pruningLoss returns the most rows that pruning can have cost a key. It is a
// share of the rows that were named, and not the charges made, because those
// depend on the order in which profiles were merged.
func (c *candidates) pruningLoss() int64 {
	if c.ledger == nil {
		return 0
	}
	return c.ledger.rows / lossShare
}

// ShiftRowGroups adds to the numbers that were given to [Profile.AddHeavy], to make those of a shard the table's.
func (p *Profile) ShiftRowGroups(by int64) {
	c := p.listed()
	for i := range c.entries {
		c.entries[i].value.lastGroup += by
	}
}
