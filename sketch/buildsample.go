package sketch

import (
	"math"
	"slices"

	"github.com/auron/auron/sketch/kernel"
	"github.com/auron/auron/sketch/key"
)

// This file is how a Builder fills its share of the key sample.

const (
	// censusStep is how many new keys a Builder shows the census at once. Each time, the census moves to its core's cache.
	censusStep = ExactKeys / 4
	// deferredStep is how many keys get Spark's hash at once.
	deferredStep = 256
	// thinnedKeys is the most keys with which a Builder goes on without a flush.
	thinnedKeys = ExactKeys * 7 / 8
)

// sample counts the given rows for the key sample, and overwrites the list.
func (b *Builder) sample(batch key.Batch, hashes []uint64, weights, rows []uint32) {
	for _, row := range countAtHome(&b.sampled, hashes, weights, rows) {
		*b.sampled.upsertRow(hashes[row], batch, row) += int64(weights[row])
	}
}

// showCensus lowers the limit by the keys that are new, once they are so many.
func (b *Builder) showCensus(least int) {
	if keys := b.sampled.entries; len(keys) >= b.shown+least {
		b.setLimit(b.profile.addToCensus(keys[b.shown:]))
		b.shown = len(keys)
	}
}

// thinSample makes room. To drop the keys that the limit has left behind is far quicker than a flush.
func (b *Builder) thinSample() {
	if b.showCensus(1); !b.deferring && len(b.sampled.names) < b.flushAt {
		b.sampled.dropAbove(b.block.SampleLimit)
		if b.shown = len(b.sampled.entries); b.shown <= thinnedKeys {
			b.sampled.compact()
			return
		}
	}
	keys, names := cap(b.sampled.entries), cap(b.sampled.names)
	b.flushSample()
	b.sampled.grow(keys, names) // the profile may have taken its memory
}

func (b *Builder) flushSample() {
	if b.setLimit(b.profile.limit.Load()); !b.deferring {
		b.showCensus(1)
	}
	b.sketchDeferred()
	b.sampled.sort(b.block.SampleLimit)
	limit := b.profile.addSample(&b.sampled.list, b.block.SampleLimit, b.counters.byHash != nil)
	b.shown = 0
	b.setLimit(limit)
	held := int(b.profile.sampleNames.Load())
	// A flush copies all of the sample, so long keys must not cause many.
	b.flushAt, b.overflowed = max(flushBytes, held/2), b.overflowed || held > maxNameBytes
}

// setLimit takes up the key sample's limit.
func (b *Builder) setLimit(limit uint64) {
	if b.block.SampleLimit = limit; limit < math.MaxUint64 {
		b.stopDeferring()
	}
}

func (b *Builder) stopDeferring() {
	b.openCells()
	b.sketchDeferred()
	b.deferring = false
}

// sketchDeferred does what sketchKey does for each key of the sample, if they have waited for that.
func (b *Builder) sketchDeferred() {
	if !b.deferring {
		return
	}
	types, t, fine := b.profile.Types, &b.sampled, b.counters.bySpark
	batch, counts := make(key.Batch, len(types)), make([]uint32, 0, deferredStep)
	for entries := range slices.Chunk(t.entries, deferredStep) {
		for i := range entries {
			e := &entries[i]
			if name := t.name(e); (len(types) > 1 || len(name) == 1) && name.HasNull() {
				b.sketchKey(e.hash, name, e.value)
			} else {
				types.AppendKey(batch, t.names, e.start)
				counts = append(counts, uint32(e.value))
				b.registers.add(e.hash)
			}
		}
		places := b.hasher.SparkHash(batch)
		kernel.Pmod(places, len(fine))
		for i, at := range places {
			fine[at] += counts[i]
		}
		for c := range batch {
			batch[c].Reset()
		}
		counts = counts[:0]
	}
}
