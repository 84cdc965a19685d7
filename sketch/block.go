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
	slack   uint32
	counts  *[cells]uint32
	owners  *[cells]uint64
	named   tally[int64]
	hashes  []uint64
	weights []uint32 // of the first rows; the others weigh one
}

func newBlock() block {
	b := block{counts: new([cells]uint32), owners: new([cells]uint64)}
	b.owners[0] = nobody(0)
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
	for row := b.count(hashes, weights, 0); row < len(hashes); row = b.count(hashes, weights, row+1) {
		hash := hashes[row]
		if at := cell(hash); b.owners[at] == nobody(at) {
			b.owners[at] = hash
		}
		if b.named.find(hash) == nil {
			b.named.insertRow(hash, batch, uint32(row))
		}
	}
}

// isStranger reports whether a cell that has the given count is heavy and not
// a key's own. It has one branch, seldom taken: whether a row is heavy cannot be predicted.
func isStranger(owners *[cells]uint64, hash uint64, count, slack uint32) bool {
	heavy := uint64((int64(slack) - int64(count)) >> 63)
	return (owners[cell(hash&heavy)]^hash)&heavy != 0
}

// count counts rows from the given one until it meets a stranger, which it returns.
//
//go:noinline
func (b *block) count(hashes []uint64, weights []uint32, row int) int {
	counts, owners, slack := &*b.counts, &*b.owners, b.slack
	weights = weights[:len(hashes)]
	for ; uint(row) < uint(len(hashes)); row++ {
		hash := hashes[row]
		n := counts[cell(hash)] + weights[row]
		counts[cell(hash)] = n
		if isStranger(owners, hash, n, slack) {
			break
		}
	}
	return row
}

// nextStranger returns the first stranger from the given row on.
//
//go:noinline
func (b *block) nextStranger(row int) int {
	counts, owners, slack, hashes := &*b.counts, &*b.owners, b.slack, b.hashes
	for ; uint(row) < uint(len(hashes)); row++ {
		if hash := hashes[row]; isStranger(owners, hash, counts[cell(hash)], slack) {
			break
		}
	}
	return row
}

// settle gives each named key its exact count.
func (b *block) settle() {
	for row := b.nextStranger(0); row < len(b.hashes); row = b.nextStranger(row + 1) {
		hash, weight := b.hashes[row], int64(1)
		if row < len(b.weights) {
			weight = int64(b.weights[row])
		}
		*b.named.find(b.owners[cell(hash)]) -= weight
		if rows := b.named.find(hash); rows != nil {
			*rows += weight
		}
	}
	for i := range b.named.entries {
		e := &b.named.entries[i]
		if at := cell(e.hash); b.owners[at] == e.hash {
			e.value += int64(b.counts[at])
			b.owners[at] = nobody(at)
		}
	}
}

// end reports the heavy keys, moves the cells' counts into totals, and empties the block.
func (b *block) end(heavy *Heavy, totals *[cells]uint32) {
	if len(b.named.entries) > 0 {
		b.settle()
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
			at := cell(hash)
			totals[at], b.counts[at] = totals[at]+b.counts[at], 0
		}
	}
	b.named.reset()
	b.hashes, b.weights = b.hashes[:0], b.weights[:0]
}
