package sketch

import (
	"github.com/auron/auron/sketch/kernel"
	"github.com/auron/auron/sketch/key"
)

// block finds the keys that have more than its slack of a run of rows, with
// their exact counts, at little more than one increment per row.
//
// Rows are counted in a row of count-min cells. A key can be heavy only if its
// cell passes the slack, so from then on each key seen in the cell is named.
// The first of them owns the cell, and its further rows need no lookup. At the
// end a pass over the kept hashes counts the strangers in owned cells, and
// what is left of a cell is its owner's.
type block struct {
	rows    int // the least that it will have
	slack   uint32
	counts  *[cells]uint32
	owners  *[cells]uint64 // the tag of each cell's owner, or zero
	named   tally[int64]
	hashes  []uint64
	weights []uint32 // of the first rows; the others weigh one

	// For each of the rows at hand.
	rowCounts, strangers []uint32
	rowOwners            []uint64
}

func newBlock() block { return block{counts: new([cells]uint32), owners: new([cells]uint64)} }

func (b *block) begin(rows int) { b.rows, b.slack = rows, uint32(rows/blockShare) }

// extend returns room for the hashes of n more rows.
func (b *block) extend(n int) []uint64 {
	at := len(b.hashes)
	if at+n > cap(b.hashes) {
		// Blocks differ a little in size, and overrun by part of a batch.
		size := min(8*at, at+at/4+1<<18, b.rows+b.rows/16+2*n)
		b.hashes = append(make([]uint64, 0, max(at+n, size, at+at/16)), b.hashes...)
	}
	b.hashes = b.hashes[:at+n]
	return b.hashes[at:]
}

// add counts the rows whose hashes were last stored. Unless weighted, each weight is one.
func (b *block) add(batch key.Batch, weights []uint32, weighted bool) {
	at := len(b.hashes) - len(weights)
	if weighted {
		for len(b.weights) < at {
			b.weights = append(b.weights, 1)
		}
		b.weights = append(b.weights, weights...)
	}
	hashes := b.hashes[at:]
	b.rowCounts = kernel.Resize(b.rowCounts, len(hashes))
	kernel.CountCells(b.rowCounts, b.counts, hashes, weights)
	if kernel.Max(b.rowCounts) <= b.slack {
		return
	}
	for _, row := range b.findStrangers(hashes) {
		hash := hashes[row]
		if owner := &b.owners[kernel.Cell(hash)]; *owner == 0 {
			*owner = kernel.Tag(hash)
		}
		if b.named.find(hash) == nil {
			b.named.insertRow(hash, batch, row)
		}
	}
}

// findStrangers returns the rows that do not own their cell, though it is owned or rowCounts shows it heavy.
func (b *block) findStrangers(hashes []uint64) []uint32 {
	b.rowOwners, b.strangers = kernel.Resize(b.rowOwners, len(hashes)), kernel.Resize(b.strangers, len(hashes))
	kernel.LookUp(b.rowOwners, b.owners, hashes)
	return kernel.Strangers(b.strangers, hashes, b.rowOwners, b.rowCounts, b.slack)
}

// settle gives each named key its exact count. It moves the strangers' rows
// from their cells into totals, which leaves each owner's.
func (b *block) settle(totals *[cells]uint32) {
	const step = 1024
	b.rowCounts = kernel.Resize(b.rowCounts, step)
	clear(b.rowCounts)
	for start := 0; start < len(b.hashes); start += step {
		for _, i := range b.findStrangers(b.hashes[start:min(start+step, len(b.hashes))]) {
			row, weight := start+int(i), uint32(1)
			if row < len(b.weights) {
				weight = b.weights[row]
			}
			b.counts[kernel.Cell(b.hashes[row])] -= weight
			totals[kernel.Cell(b.hashes[row])] += weight
			if rows := b.named.find(b.hashes[row]); rows != nil {
				*rows += int64(weight)
			}
		}
	}
	for i := range b.named.entries {
		e := &b.named.entries[i]
		if at := kernel.Cell(e.hash); b.owners[at] == kernel.Tag(e.hash) {
			e.value, b.owners[at] = int64(b.counts[at]), 0
		}
	}
}

// end reports the heavy keys, moves the cells' counts into totals, and empties the block.
func (b *block) end(heavy *Heavy, totals *[cells]uint32) {
	if len(b.named.entries) > 0 {
		b.settle(totals)
	}
	heavy.slack += int64(b.slack)
	for i := range b.named.entries {
		if e := &b.named.entries[i]; e.value > int64(b.slack) {
			heavy.add(e.hash, b.named.name(e), sighting{e.value, int64(b.slack)})
		}
	}
	if len(b.hashes) > cells/16 {
		kernel.Drain(totals[:], b.counts[:])
	} else {
		for _, hash := range b.hashes {
			at := kernel.Cell(hash)
			totals[at], b.counts[at] = totals[at]+b.counts[at], 0
		}
	}
	b.named.reset()
	b.hashes, b.weights = b.hashes[:0], b.weights[:0]
}
