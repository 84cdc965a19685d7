package sketch

import (
	"math"
	"math/bits"
	"slices"

	"github.com/auron/auron/sketch/kernel"
	"github.com/auron/auron/sketch/key"
)

// block finds the keys that have more than its slack of a run of rows, with
// their exact counts, at one increment and one lookup per row.
//
// Rows are counted in a row of count-min cells. A key can be heavy only if its
// cell passes the slack. The rows that come to a cell from then on are late,
// and their keys are named. The first of them owns the cell, and its further
// rows need nothing more; those of strangers are counted one by one. The
// hashes of the early rows are kept, and at the end a pass over them counts the
// strangers in owned cells too. What is left of a cell is then its owner's.
type block struct {
	kernel.Counter
	rows   int            // the least that it will have
	counts *[cells]uint32 // which the Counter adds to, unless the rows go straight to the totals
	totals *[cells]uint32 // of all blocks; see [Builder.openCells]
	owners *[cells]uint64 // the tag of each cell's owner, or zero
	named  tally[int64]

	// For each of the rows at hand.
	strangers []uint32
	rowOwners []uint64
}

func newBlock(totals countMin[uint32]) block {
	return block{Counter: kernel.Counter{Fine: totals.bySpark, SampleLimit: math.MaxUint64}}
}

func (b *block) begin(rows int) { b.rows, b.Slack = rows, uint32(rows/blockShare) }

// makeRoom makes room for n more early rows. The weights of the first are kept, and the others weigh one.
func (b *block) makeRoom(n int, weighted bool) {
	at := len(b.Early)
	if at+n > cap(b.Early) {
		// Blocks differ in size, and overrun by part of a batch.
		size := min(at+at/4+1<<18, 1<<bits.Len(uint(max(b.rows, 1)-1))+2*n)
		if 16*at < size { // few rows may be early
			size = 8 * at
		}
		b.Early = append(make([]uint64, 0, max(at+n, size, at+at/16)), b.Early...)
	}
	if kept := len(b.EarlyWeights); weighted {
		b.EarlyWeights = slices.Grow(b.EarlyWeights, cap(b.Early)-kept)[:at]
		kernel.Fill(b.EarlyWeights[kept:], 1)
	}
	b.KeepWeights = weighted
}

// add counts some rows, on the terms of [kernel.Counter.Add]. Unless weighted, each weight is one.
func (b *block) add(batch key.Batch, hashes []uint64, spark, weights []uint32, weighted bool) {
	if b.counts == nil { // small row groups and dense keys never come here
		b.counts, b.owners = new([cells]uint32), new([cells]uint64)
	}
	b.Cells = b.counts
	b.makeRoom(len(hashes), weighted)
	b.Add(hashes, spark, weights)
	for _, i := range b.findStrangers(b.Late, true) {
		hash, row := b.Late[i], b.LateRows[i]
		owner, rows := &b.owners[kernel.Cell(hash)], b.named.upsertRow(hash, batch, row)
		if *owner == 0 {
			*owner = kernel.Tag(hash)
		} else if *owner != kernel.Tag(hash) {
			*rows += int64(weights[row])
			b.evict(hash, weights[row])
		}
	}
}

// addToTotals is add for rows whose heavy keys are named in another way.
func (b *block) addToTotals(hashes []uint64, spark, weights []uint32) {
	if b.totals == nil {
		b.Sampled = kernel.Below(kernel.Resize(b.Sampled, len(hashes)), hashes, b.SampleLimit)
		return
	}
	early, slack := len(b.Early), b.Slack
	b.Cells, b.Slack, b.KeepWeights = b.totals, math.MaxUint32, false
	b.Add(hashes, spark, weights)
	b.Slack, b.Early = slack, b.Early[:early]
}

// evict moves a stranger's rows from its cell to the totals.
func (b *block) evict(hash uint64, rows uint32) {
	b.counts[kernel.Cell(hash)] -= rows
	b.totals[kernel.Cell(hash)] += rows
}

// findStrangers returns the rows whose cell another key owns, and if asked, those whose cell has no owner.
func (b *block) findStrangers(hashes []uint64, unowned bool) []uint32 {
	b.rowOwners, b.strangers = kernel.Resize(b.rowOwners, len(hashes)), kernel.Resize(b.strangers, len(hashes))
	kernel.LookUp(b.rowOwners, b.owners, hashes)
	return kernel.Strangers(b.strangers, hashes, b.rowOwners, unowned)
}

// settle gives each named key its exact count.
func (b *block) settle() {
	const step = 1024
	for start := 0; start < len(b.Early); start += step {
		for _, i := range b.findStrangers(b.Early[start:min(start+step, len(b.Early))], false) {
			row, weight := start+int(i), uint32(1)
			if row < len(b.EarlyWeights) {
				weight = b.EarlyWeights[row]
			}
			b.evict(b.Early[row], weight)
			if rows := b.named.find(b.Early[row]); rows != nil {
				*rows += int64(weight)
			}
		}
	}
	for i := range b.named.entries {
		e := &b.named.entries[i]
		if at := kernel.Cell(e.hash); b.owners[at] == kernel.Tag(e.hash) {
			e.value, b.owners[at] = int64(b.counts[at]), 0
			b.evict(e.hash, b.counts[at])
		}
	}
}

// end reports the heavy keys, moves the cells' counts into the totals, and empties the block.
func (b *block) end(heavy *Heavy) {
	if len(b.named.entries) > 0 {
		b.settle()
	}
	heavy.slack += int64(b.Slack)
	for i := range b.named.entries {
		if e := &b.named.entries[i]; e.value > int64(b.Slack) {
			heavy.add(e.hash, b.named.name(e), sighting{uint32(e.value), b.Slack})
		}
	}
	if len(b.Early) > cells/16 {
		kernel.Drain(b.totals[:], b.counts[:])
	} else {
		for _, hash := range b.Early {
			b.evict(hash, b.counts[kernel.Cell(hash)])
		}
	}
	b.named.reset()
	b.Early, b.EarlyWeights = b.Early[:0], b.EarlyWeights[:0]
}
