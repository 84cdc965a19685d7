package sketch

import (
	"fmt"
	"slices"

	"github.com/auron/auron/sketch/kernel"
	"github.com/auron/auron/sketch/key"
)

// Sink takes in the keys of a table's rows, block by block.
type Sink interface {
	// Begin starts a block that will have at least the given rows, and at most a few million.
	Begin(rows int)
	// Add counts each row of a batch as many times as its weight, which is
	// positive. Nil weights are all one.
	Add(b key.Batch, weights []uint32)
	// AddNulls counts rows whose key columns are all NULL. A key of one
	// column must give all of its NULLs this way, and a longer key none.
	AddNulls(rows int)
	// End ends the block.
	End()
	// Close adds what the Sink still holds to its profile.
	Close()
}

// A Builder hands its share of the key sample to the profile on reaching
// either size, and its 32-bit counters before they can overflow.
const (
	flushKeys  = ExactKeys + 1
	flushBytes = 8 << 20
	flushRows  = 1 << 31
)

var errKeysTooLong = fmt.Errorf("the key's values are too long: those to keep exceed %d MiB", maxNameBytes>>20)

// Builder is the [Sink] that fills a [Profile]. Each goroutine needs its own.
type Builder struct {
	profile *Profile
	hasher  *key.Hasher
	block   block
	dense   dense
	heavy   *Heavy                // since the last TakeHeavy
	watch   func(hashes []uint64) // if set, it is shown every row
	// handedOver is the size of each Heavy taken since the last Footprint.
	handedOver int
	overflowed bool // whether the names to keep have passed maxNameBytes

	// What the profile has yet to be given.
	rows, nulls int64
	counters    countMin[uint32]
	registers   registers
	sampled     tally[int64] // rows of the keys that may belong to the key sample
	flushAt     int          // bytes of names in sampled
	shown       int          // how many of sampled's keys the census has seen

	// While the key sample admits every key, the HLL and Spark's hash are
	// deferred, and then take each key once.
	deferring  bool
	blockNulls int64
	foreseen   int // keys of the block, until there is room for them
	ones       []uint32
	hashes     []uint64
}

// NewBuilder returns a Builder that adds to p.
func (p *Profile) NewBuilder() *Builder {
	p.builders.Add(1)
	counters := newCountMin[uint32](p.partitions)
	return &Builder{
		profile: p, hasher: key.NewHasher(p.Types), block: newBlock(counters), heavy: new(Heavy),
		counters: counters, deferring: true, flushAt: flushBytes,
	}
}

// Err is not nil once the keys have proved too long to hold. The Builder then
// ignores further rows, and its profile is of no use.
func (b *Builder) Err() error {
	if b.overflowed {
		return errKeysTooLong
	}
	return nil
}

// Begin implements [Sink].
func (b *Builder) Begin(rows int) {
	b.block.begin(rows)
	b.setLimit(b.profile.limit.Load())
}

// Foresee may follow Begin if all of the block's rows will come with weights. It takes those,
// among any zeros. If many keys are heavy, it is quicker to name them all than to find which.
func (b *Builder) Foresee(weights []uint32) {
	isShort := len(weights) <= 3*blockShare
	if b.watch != nil || !isShort && len(b.sampled.entries) > 0 {
		return
	}
	if b.foreseen = countAbove(weights, 0); isShort && b.block.Slack > 0 && 2*countAbove(weights, b.block.Slack) >= b.foreseen {
		b.block.Slack = 0
	}
}

func countAbove(weights []uint32, limit uint32) (n int) {
	var places, values [denseStep]uint32
	for part := range slices.Chunk(weights, denseStep) {
		found, _ := kernel.Above(places[:], values[:], part, limit)
		n += len(found)
	}
	return n
}

// reserve makes room for the keys that were foreseen, given the first of them.
func (b *Builder) reserve(batch key.Batch) {
	keys, each := b.foreseen, len(batch.AppendName(nil, 0))
	if b.foreseen = 0; b.block.Slack == 0 {
		b.heavy.grow(keys, min(keys*each, flushBytes))
	}
	if b.deferring && len(b.sampled.entries) == 0 {
		if keys > ExactKeys/4 { // most such tables fill the sample
			keys = nextSize(flushKeys)
		}
		b.sampled.reserve(keys, min(keys*each, flushBytes))
	}
}

// AddNulls implements [Sink].
func (b *Builder) AddNulls(rows int) { b.blockNulls += int64(rows) }

// Add implements [Sink].
func (b *Builder) Add(batch key.Batch, weights []uint32) {
	if b.overflowed {
		return
	}
	n, weighted := batch.Rows(), weights != nil
	if weighted {
		var sum int64
		for _, w := range weights {
			sum += int64(w)
		}
		b.rows += sum
	} else {
		for len(b.ones) < n {
			b.ones = append(b.ones, 1)
		}
		weights = b.ones[:n]
		b.rows += int64(n)
	}
	if b.foreseen > 0 && n > 0 {
		b.reserve(batch)
	}
	b.hashes = kernel.Resize(b.hashes, n)
	hashes := b.hashes
	if b.hasher.Hash(hashes, batch); b.watch != nil {
		b.watch(hashes)
	}
	if b.hasher.HasNulls() {
		for row, w := range weights {
			b.nulls += int64(w) * int64(bit(batch.HasNull(row)))
		}
	}
	if spark := b.prepare(batch); b.block.Slack == 0 && weighted {
		b.block.addToTotals(hashes, spark, weights)
		b.heavy.addAll(batch, hashes, weights)
	} else {
		b.openCells()
		b.block.add(batch, hashes, spark, weights, weighted)
	}
	b.absorb(batch, hashes, weights)
	b.showCensus(censusStep)
	b.overflowed = b.overflowed || len(b.block.named.names)+len(b.heavy.names) > maxNameBytes
}

// prepare tells the block which rows may raise the HLL, and returns Spark's hashes of the rows last hashed, unless both wait.
func (b *Builder) prepare(batch key.Batch) []uint32 {
	if b.block.RankLimit = 0; b.deferring {
		return nil
	}
	b.block.RankLimit = b.registers.limit()
	return b.hasher.SparkHash(batch)
}

// absorb adds the rows that the block has picked out to the key sample and the HLL.
func (b *Builder) absorb(batch key.Batch, hashes []uint64, weights []uint32) {
	b.sample(batch, hashes, weights, b.block.Sampled)
	rising := b.block.Rising
	if b.hasher.HasNulls() {
		rising = slices.DeleteFunc(rising, func(row uint32) bool { return batch.HasNull(int(row)) })
	}
	for _, row := range rising {
		b.registers.add(hashes[row])
	}
	if len(b.sampled.entries) >= flushKeys || len(b.sampled.names) >= b.flushAt {
		b.thinSample()
	}
}

// openCells starts the count-min's first row. Until then, the key sample has had every row.
func (b *Builder) openCells() {
	if b.counters.byHash == nil {
		b.counters.byHash = addToCells(new([cells]uint32), b.sampled.entries)
		b.block.totals = b.counters.byHash
	}
}

// sketchKey adds a key, with the sum of its rows, to the count-min's second row and the HLL.
func (b *Builder) sketchKey(hash uint64, name key.Name, rows int64) {
	b.counters.bySpark[b.profile.Types.Partition(name, len(b.counters.bySpark))] += uint32(rows)
	if !name.HasNull() {
		b.registers.add(hash)
	}
}

// End implements [Sink].
func (b *Builder) End() {
	if b.overflowed { // its names, which are very long, are of no more use
		return
	}
	b.block.end(b.heavy)
	if b.blockNulls > 0 {
		// The NULL key is named only so that its spread over row groups is known.
		name := b.profile.nullName()
		hash := b.profile.Types.Hash(name)
		b.sketchKey(hash, name, b.blockNulls)
		b.heavy.add(hash, name, sighting{rows: uint32(b.blockNulls)})
		b.rows, b.nulls, b.blockNulls = b.rows+b.blockNulls, b.nulls+b.blockNulls, 0
	}
	if b.rows >= flushRows {
		b.openCells()
		b.flush()
		b.rows, b.nulls = 0, 0
		clear(b.counters.byHash[:])
		clear(b.counters.bySpark)
	}
}

// TakeHeavy returns the keys named since the last call, for [Profile.AddHeavy].
func (b *Builder) TakeHeavy() *Heavy {
	heavy := b.heavy
	b.heavy, b.handedOver = spareHeavy.Get().(*Heavy), b.handedOver+heavy.footprint()
	return heavy
}

// Close implements [Sink].
func (b *Builder) Close() {
	if b.dense.totals != nil {
		b.stopDeferring() // dense keys are quicker to sketch in batches
	}
	b.flush()
	if p := b.profile; p.builders.Add(-1) == 0 {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.census = nil
	}
}

// flush gives the profile all that the Builder holds.
func (b *Builder) flush() {
	b.flushDense()
	b.flushSample()
	p := b.profile
	p.mu.Lock()
	defer p.mu.Unlock()
	p.rows, p.nulls = p.rows+b.rows, p.nulls+b.nulls
	addCountMin(p.counters, b.counters)
	b.registers.addTo(p.hll)
}

func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}
