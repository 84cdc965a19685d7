package sketch

import (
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
	rows    int // the least that it will have
	slack   uint32
	counts  *[cells]uint32
	totals  *[cells]uint32 // of all blocks
	owners  *[cells]uint64 // the tag of each cell's owner, or zero
	named   tally[int64]
	early   []uint64
	weights []uint32 // of the first early rows; the others weigh one

	// For each of the rows at hand.
	rowCounts, lateRows, strangers []uint32
	late, rowOwners                []uint64
}

func newBlock(totals *[cells]uint32) block {
	return block{counts: new([cells]uint32), owners: new([cells]uint64), totals: totals}
}

func (b *block) begin(rows int) { b.rows, b.slack = rows, uint32(rows/blockShare) }

// room returns the space for the hashes of the next n rows.
func (b *block) room(n int) []uint64 {
	at := len(b.early)
	if at+n > cap(b.early) {
		// Blocks differ a little in size, and overrun by part of a batch.
		size := min(8*at, at+at/4+1<<18, b.rows+b.rows/16+2*n)
		b.early = append(make([]uint64, 0, max(at+n, size, at+at/16)), b.early...)
	}
	return b.early[at : at+n]
}

// add counts the rows whose hashes were put in the room, and overwrites those. Unless weighted, each weight is one.
func (b *block) add(batch key.Batch, hashes []uint64, weights []uint32, weighted bool) {
	n, at := len(hashes), len(b.early)
	b.rowCounts, b.lateRows, b.late = kernel.Resize(b.rowCounts, n), kernel.Resize(b.lateRows, n), kernel.Resize(b.late, n)
	if weighted {
		kernel.WeighCells(b.rowCounts, b.counts, hashes, weights)
	} else {
		kernel.CountCells(b.rowCounts, b.counts, hashes)
	}
	late := 0
	if kernel.Max(b.rowCounts[:min(n, 64)]) > b.slack || kernel.Max(b.rowCounts) > b.slack {
		late = kernel.Split(hashes, b.late, b.lateRows, b.rowCounts, b.slack)
	}
	if b.early = b.early[:at+n-late]; weighted {
		b.keepWeights(at, weights)
	}
	for _, i := range b.findStrangers(b.late[:late], true) {
		hash, row := b.late[i], b.lateRows[i]
		owner, rows := &b.owners[kernel.Cell(hash)], b.named.find(hash)
		if rows == nil {
			rows = b.named.insertRow(hash, batch, row)
		}
		if *owner == 0 {
			*owner = kernel.Tag(hash)
		} else if *owner != kernel.Tag(hash) {
			*rows += int64(weights[row])
			b.evict(hash, weights[row])
		}
	}
}

// nameAll stands in for add where there is no slack, so that every key is heavy,
// and the rows have been counted by key already.
func (b *block) nameAll(heavy *Heavy, batch key.Batch, hashes []uint64, weights []uint32) {
	at, names := len(heavy.entries), heavy.names
	heavy.entries = slices.Grow(heavy.entries, len(hashes))[:at+len(hashes)]
	for row, hash := range hashes {
		b.totals[kernel.Cell(hash)] += weights[row]
		e := &heavy.entries[at+row]
		e.hash, e.start, e.value = hash, uint32(len(names)), sighting{rows: int64(weights[row])}
		names = batch.AppendName(names, row)
		e.end = uint32(len(names))
	}
	heavy.names = names
}

// keepWeights stores the weights of the early rows at hand, which start at the given place.
func (b *block) keepWeights(at int, weights []uint32) {
	kept := len(b.weights)
	b.weights = slices.Grow(b.weights, cap(b.early)-kept)[:at+len(weights)]
	kernel.Fill(b.weights[kept:at], 1)
	all, slack, counts := b.weights, uint64(b.slack), b.rowCounts[:len(weights)]
	for row, weight := range weights {
		all[at] = weight
		at += 1 - int((slack-uint64(counts[row]))>>63)
	}
	b.weights = all[:at]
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
	for start := 0; start < len(b.early); start += step {
		for _, i := range b.findStrangers(b.early[start:min(start+step, len(b.early))], false) {
			row, weight := start+int(i), uint32(1)
			if row < len(b.weights) {
				weight = b.weights[row]
			}
			b.evict(b.early[row], weight)
			if rows := b.named.find(b.early[row]); rows != nil {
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
	heavy.slack += int64(b.slack)
	for i := range b.named.entries {
		if e := &b.named.entries[i]; e.value > int64(b.slack) {
			heavy.add(e.hash, b.named.name(e), sighting{e.value, int64(b.slack)})
		}
	}
	if len(b.early) > cells/16 {
		kernel.Drain(b.totals[:], b.counts[:])
	} else {
		for _, hash := range b.early {
			b.evict(hash, b.counts[kernel.Cell(hash)])
		}
	}
	b.named.reset()
	b.early, b.weights = b.early[:0], b.weights[:0]
}
