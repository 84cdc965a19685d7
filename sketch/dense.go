package sketch

import (
	"github.com/auron/auron/sketch/kernel"
	"github.com/auron/auron/sketch/key"
)

const (
	// denseSpan is the widest range of numbers that is counted by value.
	denseSpan = 1 << 17
	// A dictionary is worth counting so if it has denseKeys, and one for every denseGap numbers of its range.
	denseKeys, denseGap = 256, 32
	denseStep           = 1024
)

// dense counts the keys of a narrow range of numbers, such as ids that were
// handed out in sequence, in an array. Dictionaries that list much the same
// ones in every row group then cost an addition for each, and no hash.
type dense struct {
	first  int64    // the number that totals starts at
	totals []uint32 // which the Builder has yet to sketch
	block  []uint32 // zero between blocks

	places, counts []uint32
	words          []int64
	hashes         []uint64
	name           key.Name
}

// AddDictionary takes a whole block, of a key that is one column: the rows of each of
// some values, and of NULL. It does nothing and returns false unless that is quicker than Add.
func (b *Builder) AddDictionary(words []int64, counts []uint32, nulls, rows int) bool {
	if len(words) < denseKeys || b.watch != nil || b.overflowed {
		return false
	}
	low, high := kernel.Bounds(words)
	if uint64(high-low) >= uint64(min(denseSpan, denseGap*len(words))) {
		return false
	}
	b.Begin(rows)
	d, span := &b.dense, int(high-low)+1
	if d.totals == nil || uint64(low-d.first) > uint64(denseSpan-span) {
		b.flushDense()
		d.first, d.totals = low-int64(denseSpan-span)/2, kernel.Resize(d.totals, denseSpan)
	}
	if len(d.block) < span {
		d.block = make([]uint32, min(denseSpan, span+span/4))
	}
	block, counts := d.block[:span], counts[:len(words)]
	for i, word := range words {
		block[word-low] += counts[i] // a dictionary may hold a key twice
	}
	b.eachDense(block, low, b.block.Slack, func(batch key.Batch, hashes []uint64, counts []uint32) {
		for row, hash := range hashes {
			d.name = batch.AppendName(d.name[:0], row)
			b.heavy.add(hash, d.name, sighting{counts[row], b.block.Slack})
		}
	})
	kernel.Drain(d.totals[low-d.first:], block)
	b.rows += int64(rows - nulls)
	b.AddNulls(nulls)
	b.End()
	return true
}

// eachDense visits, in batches, the numbers whose counts are above a limit. The counts start at the number first.
func (b *Builder) eachDense(counts []uint32, first int64, limit uint32, visit func(key.Batch, []uint64, []uint32)) {
	d := &b.dense
	d.places, d.counts = kernel.Resize(d.places, denseStep), kernel.Resize(d.counts, denseStep)
	batch := make(key.Batch, 1)
	for start := 0; start < len(counts); start += denseStep {
		places, found := kernel.Above(d.places, d.counts, counts[start:min(start+denseStep, len(counts))], limit)
		if len(places) == 0 {
			continue
		}
		d.words = kernel.Resize(d.words, len(places))
		for i, at := range places {
			d.words[i] = first + int64(start) + int64(at)
		}
		batch[0].Words, d.hashes = d.words, kernel.Resize(d.hashes, len(places))
		b.hasher.Hash(d.hashes, batch)
		visit(batch, d.hashes, found)
	}
}

// flushDense sketches the keys that were counted by value.
func (b *Builder) flushDense() {
	d := &b.dense
	if d.totals == nil {
		return
	}
	b.openCells()
	keys := len(b.sampled.entries)
	for _, rows := range d.totals {
		keys += bit(rows > 0)
	}
	keys = min(keys, flushKeys+denseStep)
	b.sampled.reserve(keys, keys*len(d.name))
	b.eachDense(d.totals, d.first, 0, func(batch key.Batch, hashes []uint64, counts []uint32) {
		b.block.addToTotals(hashes, b.prepare(batch), counts)
		b.absorb(batch, hashes, counts)
	})
	clear(d.totals)
}
