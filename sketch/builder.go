package sketch

import (
	"math"
	"math/bits"
	"slices"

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
// either size. Holding all keys of an exact profile saves doing so early.
const (
	flushKeys  = ExactKeys + 1
	flushBytes = 8 << 20
)

// Builder is the [Sink] that fills a [Profile]. Each goroutine needs its own.
//
// A block's count-min sorts each row as it comes: once a key's bound passes
// the block's slack its rows are heavy, and are only counted, to be fed to
// the other sketches once with their sum. Rows before that are light. They
// feed the sketches at once, and their hashes are kept so that the end of the
// block can make each heavy key's count exact.
type Builder struct {
	profile *Profile
	hasher  *key.Hasher
	totals  // what has been counted since the last flush

	// The block.
	slack        uint32
	blockNulls   int64
	counters     *countMin[uint32]
	heavy        tally[int64]
	lightHashes  []uint64
	lightWeights []uint32

	named   *Heavy       // heavy keys since the last TakeHeavy
	sampled tally[int64] // rows of keys that may belong to the key sample
	limit   uint64       // the key sample's limit when last seen
	ranks   *[1 << hllPrecision]uint8
	risers  []uint64 // hashes that may raise an HLL register

	ones, heavyRows, lightRows []uint32
}

// NewBuilder returns a Builder that adds to p.
func (p *Profile) NewBuilder() *Builder {
	return &Builder{
		profile:  p,
		hasher:   key.NewHasher(p.Types),
		totals:   newTotals(len(p.loads)),
		counters: new(countMin[uint32]),
		named:    new(Heavy),
		limit:    math.MaxUint64,
		ranks:    new([1 << hllPrecision]uint8),
	}
}

// Begin implements [Sink].
func (b *Builder) Begin(rows int) {
	b.slack = uint32(rows / blockShare)
	b.limit = b.profile.limit.Load()
}

// AddNulls implements [Sink].
func (b *Builder) AddNulls(rows int) {
	b.blockNulls += int64(rows)
}

// Add implements [Sink].
func (b *Builder) Add(batch key.Batch, weights []uint32) {
	hashes := b.hasher.Hash(batch)
	if weights == nil {
		for len(b.ones) < len(hashes) {
			b.ones = append(b.ones, 1)
		}
		weights = b.ones[:len(hashes)]
		b.rows += int64(len(hashes))
	} else {
		for _, w := range weights {
			b.rows += int64(w)
		}
	}
	if len(batch) > 1 && batch.HasNulls() {
		for row, w := range weights {
			if batch.HasNull(row) {
				b.nulls += int64(w)
			}
		}
	}
	heavy, light := b.split(hashes, weights)
	count(&b.heavy, batch, hashes, weights, heavy)
	sampled, rest := b.sortLight(hashes, weights, light)
	count(&b.sampled, batch, hashes, weights, sampled)
	b.sketch(batch, hashes, weights, rest)
	if len(b.sampled.entries) >= flushKeys || len(b.sampled.names) >= flushBytes {
		b.flushSample()
	}
}

// split adds rows to the block's count-min and sorts them into heavy and
// light. It does so without a branch, which skewed data would mispredict.
func (b *Builder) split(hashes []uint64, weights []uint32) (heavy, light []uint32) {
	n := len(hashes)
	b.heavyRows, b.lightRows = resize(b.heavyRows, n), resize(b.lightRows, n)
	heavy, light, weights = b.heavyRows, b.lightRows, weights[:n]
	counters, slack, h := b.counters, b.slack, 0
	for row, hash := range hashes {
		heavy[h], light[row-h] = uint32(row), uint32(row)
		h += bit(counters.add(hash, weights[row]) > slack)
	}
	return heavy[:h], light[:n-h]
}

// sortLight keeps the light rows' hashes for the end of the block, and picks
// out those that may belong to the key sample.
func (b *Builder) sortLight(hashes []uint64, weights, light []uint32) (sampled, rest []uint32) {
	at := len(b.lightHashes)
	b.lightHashes = slices.Grow(b.lightHashes, len(light))[:at+len(light)]
	b.lightWeights = slices.Grow(b.lightWeights, len(light))[:at+len(light)]
	keptHashes, keptWeights := b.lightHashes[at:][:len(light)], b.lightWeights[at:][:len(light)]
	sampled = b.heavyRows
	limit, s := b.limit, 0
	for i, row := range light {
		hash := hashes[row]
		keptHashes[i], keptWeights[i] = hash, weights[row]
		sampled[s], light[i-s] = row, row
		s += bit(hash <= limit)
	}
	return sampled[:s], light[:len(light)-s]
}

// count adds the given rows to a tally.
func count(t *tally[int64], batch key.Batch, hashes []uint64, weights, rows []uint32) {
	for _, row := range rows {
		n := t.find(hashes[row])
		if n == nil {
			n = t.insertRow(hashes[row], batch, row)
		}
		*n += int64(weights[row])
	}
}

// sketch adds the given rows to the reducer loads and the HLL.
func (b *Builder) sketch(batch key.Batch, hashes []uint64, weights, rows []uint32) {
	if len(rows) == 0 {
		return
	}
	spark := b.hasher.SparkHash(batch, rows)[:len(rows)]
	loads, partitioner := b.loads, b.profile.partitioner
	for j, row := range rows {
		loads[partitioner.Of(spark[j])] += int64(weights[row])
	}
	for _, row := range rows {
		if hash := hashes[row]; b.rises(hash) && !batch.HasNull(int(row)) {
			b.raise(hash)
		}
	}
}

// rises reports whether a hash outranks all that its HLL register has been
// given. Nearly none do, and the test costs a fraction of an insert.
func (b *Builder) rises(hash uint64) bool { return rank(hash) > b.ranks[hash>>(64-hllPrecision)] }

func (b *Builder) raise(hash uint64) {
	b.ranks[hash>>(64-hllPrecision)] = rank(hash)
	b.risers = append(b.risers, hash)
}

func rank(hash uint64) uint8 { return uint8(bits.LeadingZeros64(hash<<hllPrecision|1)) + 1 }

// sketchKey is sketch for one key and the sum of its rows.
func (b *Builder) sketchKey(hash uint64, name key.Name, rows int64) {
	b.loads[b.profile.Partition(name)] += rows
	if b.rises(hash) && !name.HasNull() {
		b.raise(hash)
	}
}

// End implements [Sink].
func (b *Builder) End() {
	for i := range b.heavy.entries {
		if e := &b.heavy.entries[i]; e.hash <= b.limit {
			*b.sampled.upsert(e.hash, b.heavy.name(e)) += e.value
		} else {
			b.sketchKey(e.hash, b.heavy.name(e), e.value)
		}
	}
	b.endNulls()
	b.foldCounters()
	b.completeHeavy()
	b.named.slack += int64(b.slack)
	for i := range b.heavy.entries {
		if e := &b.heavy.entries[i]; e.value > int64(b.slack) {
			seen := b.named.upsert(e.hash, b.heavy.name(e))
			seen.rows += e.value
			seen.covered += int64(b.slack)
		}
	}
	b.heavy.reset()
	b.lightHashes, b.lightWeights = b.lightHashes[:0], b.lightWeights[:0]
	if len(b.sampled.entries) >= flushKeys || len(b.risers) >= flushKeys {
		b.flushSample()
	}
}

// endNulls counts the block's NULL key. It stays out of the sketches, and is
// named only so that its spread over row groups is known.
func (b *Builder) endNulls() {
	if b.blockNulls == 0 {
		return
	}
	name := b.profile.nullName()
	b.rows += b.blockNulls
	b.nulls += b.blockNulls
	b.loads[b.profile.Partition(name)] += b.blockNulls
	b.named.upsert(b.profile.Types.Hash(name), name).rows += b.blockNulls
	b.blockNulls = 0
}

// foldCounters empties the block's count-min into the table's.
func (b *Builder) foldCounters() {
	if len(b.lightHashes)+len(b.heavy.entries) > countMinWidth/2 {
		addCounters(b.bounds, b.counters)
		*b.counters = countMin[uint32]{}
		return
	}
	for _, hash := range b.lightHashes {
		moveCounters(b.bounds, b.counters, hash)
	}
	for i := range b.heavy.entries {
		moveCounters(b.bounds, b.counters, b.heavy.entries[i].hash)
	}
}

// completeHeavy adds to each heavy key the rows that it had while still light.
func (b *Builder) completeHeavy() {
	if len(b.heavy.entries) == 0 {
		return
	}
	slots := b.heavy.slots
	mask := uint64(len(slots) - 1)
	var hits [512]uint32
	for start := 0; start < len(b.lightHashes); start += len(hits) {
		n := 0
		for i, hash := range b.lightHashes[start:min(start+len(hits), len(b.lightHashes))] {
			hits[n%len(hits)] = uint32(start + i)
			n += bit(slots[hash&mask] != 0)
		}
		for _, i := range hits[:n] {
			if rows := b.heavy.find(b.lightHashes[i]); rows != nil {
				*rows += int64(b.lightWeights[i])
			}
		}
	}
}

// TakeHeavy returns the keys named since the last call, for [Profile.AddHeavy].
func (b *Builder) TakeHeavy() *Heavy {
	named := b.named
	b.named = new(Heavy)
	return named
}

func (b *Builder) flushSample() {
	for i := range b.sampled.entries {
		e := &b.sampled.entries[i]
		b.sketchKey(e.hash, b.sampled.name(e), e.value)
	}
	b.limit = b.profile.addSample(&b.sampled, b.risers)
	b.sampled.reset()
	b.risers = b.risers[:0]
}

// Close implements [Sink].
func (b *Builder) Close() {
	b.flushSample()
	b.profile.addTotals(&b.totals)
}

func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }
