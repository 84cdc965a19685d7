package sketch

import (
	"slices"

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
	*kernel.Cells
	named   tally[int64]
	hashes  []uint64
	weights []uint32 // of the first rows; the others weigh one
}

func newBlock() block {
	b := block{Cells: new(kernel.Cells)}
	b.Owners[0] = nobody(0)
	return b
}

// nobody returns the owner of a free cell: a hash that belongs to another.
func nobody(at uint64) uint64 { return uint64(bit(at == 0)) << 63 }

// extend returns room for the hashes of n more rows.
func (b *block) extend(n int) []uint64 {
	at := len(b.hashes)
	b.hashes = slices.Grow(b.hashes, n)[:at+n]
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
	for row := 0; ; row++ {
		if row += b.Count(hashes[row:], weights[row:]); row == len(hashes) {
			return
		}
		hash := hashes[row]
		if at := kernel.Cell(hash); b.Owners[at] == nobody(at) {
			b.Owners[at] = hash
		}
		if b.named.find(hash) == nil {
			b.named.insertRow(hash, batch, uint32(row))
		}
	}
}

// settle gives each named key its exact count.
func (b *block) settle() {
	for row := b.FindStranger(b.hashes); row < len(b.hashes); row += 1 + b.FindStranger(b.hashes[row+1:]) {
		hash, weight := b.hashes[row], int64(1)
		if row < len(b.weights) {
			weight = int64(b.weights[row])
		}
		*b.named.find(b.Owners[kernel.Cell(hash)]) -= weight
		if rows := b.named.find(hash); rows != nil {
			*rows += weight
		}
	}
	for i := range b.named.entries {
		e := &b.named.entries[i]
		if at := kernel.Cell(e.hash); b.Owners[at] == e.hash {
			e.value += int64(b.Counts[at])
			b.Owners[at] = nobody(at)
		}
	}
}

// end reports the heavy keys, moves the cells' counts into totals, and empties the block.
func (b *block) end(heavy *Heavy, totals *[cells]uint32) {
	if len(b.named.entries) > 0 {
		b.settle()
	}
	heavy.slack += int64(b.Slack)
	for i := range b.named.entries {
		if e := &b.named.entries[i]; e.value > int64(b.Slack) {
			heavy.add(e.hash, b.named.name(e), sighting{e.value, int64(b.Slack)})
		}
	}
	if len(b.hashes) > cells/16 {
		kernel.Drain(totals[:], b.Counts[:])
	} else {
		for _, hash := range b.hashes {
			at := kernel.Cell(hash)
			totals[at], b.Counts[at] = totals[at]+b.Counts[at], 0
		}
	}
	b.named.reset()
	b.hashes, b.weights = b.hashes[:0], b.weights[:0]
}
