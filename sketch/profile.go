// Package sketch holds the mergeable profile of a key: how many rows each
// heavy key has, how many keys there are, and how Spark would spread the rows
// over its reducers.
//
// A [Sampler] scales a profile up from a sample. In any other, rows, NULLs and
// reducer loads are exact, and so is everything else up
// to [ExactKeys] distinct keys. Beyond that, each count's interval contains the
// truth and is under 0.01% of the rows wide, and the number of keys is within
// 2%. Memory does not grow with rows or keys. Keys are told apart by 64-bit
// hashes, which cannot collide for a key of one number.
package sketch

import (
	"errors"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/axiomhq/hyperloglog"

	"github.com/auron/auron/sketch/key"
)

const (
	// MaxPartitions is the most shuffle partitions that a profile tracks.
	MaxPartitions = 1 << 20
	// maxNameBytes bounds the key values that one profile holds.
	maxNameBytes = 256 << 20
)

// Profile describes one key of a table. Builders may fill it concurrently.
// Once they are closed it may be read concurrently.
type Profile struct {
	Columns []string
	Types   key.Types
	// Record is the size of a row that is shuffled by this key.
	Record Record
	// SaltColumns are the columns whose hash can spread the rows of one key.
	SaltColumns []string
	// Alike has, by the name of each key that was looked into, the share of its rows that agree in all of those.
	Alike map[string]float64

	partitions int
	limit      atomic.Uint64 // of the hashes that the key sample wants, for builders to read without the lock
	builders   atomic.Int32  // that are open

	// What the key sample and the candidates hold, for builders to read without a lock.
	sampleSize, candidatesSize, sampleNames atomic.Int64

	listing    sync.Mutex // guards the next three
	candidates candidates // see [Profile.listed]
	// A first run that names every key waits to be listed. If no other follows, few reports will ask for it.
	waiting      *Heavy
	waitingGroup int64

	mu          sync.Mutex
	rows, nulls int64
	counters    countMin[int64]
	hll         *hyperloglog.Sketch // of the keys that have no NULL
	sample      keySample
	census      *census      // while Builders of many keys are open
	recounted   tally[int64] // exact counts from a second pass
	inferred    *inference   // nil unless the rows above are a sample
}

// New returns the empty profile of a key, for a shuffle into between 1 and
// [MaxPartitions] partitions.
func New(columns []string, types key.Types, partitions int) *Profile {
	p := &Profile{
		Columns:    columns,
		Types:      types,
		partitions: partitions,
		counters:   newCountMin[int64](partitions),
		hll:        hyperloglog.NewNoSparse(),
		sample:     keySample{limit: math.MaxUint64},
	}
	p.limit.Store(math.MaxUint64)
	return p
}

// Rows returns the number of rows, which a sampled profile may only estimate.
func (p *Profile) Rows() int64 { return p.RowsEstimate().Estimate }

// Nulls is Rows for the rows with a NULL in any key column.
func (p *Profile) Nulls() int64 { return p.NullsEstimate().Estimate }

// RowsEstimate is [Profile.Rows] with its interval.
func (p *Profile) RowsEstimate() Estimate {
	if p.inferred != nil {
		return p.inferred.rows
	}
	return Exactly(p.rows)
}

// NullsEstimate is [Profile.Nulls] with its interval.
func (p *Profile) NullsEstimate() Estimate {
	if p.inferred != nil {
		return p.inferred.nulls
	}
	return Exactly(p.nulls)
}

// Partitions returns the number of reducers.
func (p *Profile) Partitions() int { return p.partitions }

// Loads returns the rows that Spark would send to each reducer.
func (p *Profile) Loads() []int64 {
	if p.inferred != nil {
		return slices.Clone(p.inferred.loads)
	}
	return p.counters.loads(p.partitions)
}

// LoadMargin returns how far a reducer's load may be from the truth, which is not at all unless the profile is sampled.
func (p *Profile) LoadMargin(reducer int) int64 {
	if p.inferred != nil {
		return p.inferred.loadMargins[reducer]
	}
	return 0
}

// Partition returns the reducer to which Spark would send a key.
func (p *Profile) Partition(name key.Name) int { return p.Types.Partition(name, p.partitions) }

// nullName returns the name of the key that is NULL in every column.
func (p *Profile) nullName() key.Name { return make(key.Name, len(p.Types)) }

// AddHeavy takes in the keys that a Builder named in the row group with the
// given positive number. For a result that does not depend on scheduling, make
// the calls in the order of the rows. It uses h up, and fails if the keys are too
// long to hold.
func (p *Profile) AddHeavy(h *Heavy, group int64) error {
	p.listing.Lock()
	defer p.listing.Unlock()
	p.listWaiting()
	names := len(h.names)
	if p.candidates.runs == 0 && h.slack == 0 {
		p.waiting, p.waitingGroup = h, group
	} else {
		p.candidates.addHeavy(h, group)
		h.release()
		names = len(p.candidates.names)
	}
	p.candidatesSize.Store(int64(p.candidates.footprint()))
	if int(p.sampleNames.Load())+names > maxNameBytes {
		return errKeysTooLong
	}
	return nil
}

// listed returns the candidates.
func (p *Profile) listed() *candidates {
	p.listing.Lock()
	defer p.listing.Unlock()
	p.listWaiting()
	return &p.candidates
}

// listWaiting needs the lock.
func (p *Profile) listWaiting() {
	if p.waiting != nil {
		p.candidates.addHeavy(p.waiting, p.waitingGroup)
		p.waiting.release()
		p.waiting = nil
	}
}

// addSample takes over the counts of the keys up to a limit, and returns the new limit.
// Unless they are inCells of their Builder, they are of all keys, and go to the count-min's first row too.
func (p *Profile) addSample(counts *list[int64], limit uint64, inCells bool) uint64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	if inCells || len(p.sample.entries)+len(counts.entries) > ExactKeys {
		p.counters.byHash = p.firstRow()
	}
	if !inCells && p.counters.byHash != nil {
		addToCells(p.counters.byHash, counts.entries)
	}
	if len(p.sample.entries) == 0 {
		p.sample.list, *counts = *counts, list[int64]{}
	}
	p.sample.merge(*counts, limit)
	counts.clear()
	p.sampleNames.Store(int64(p.sample.nameBytes))
	p.sampleSize.Store(int64(p.sample.footprint() + cap(p.sample.spareNames)))
	return p.lowerLimit(p.sample.limit)
}

// addToCensus returns the new limit.
func (p *Profile) addToCensus(keys []entry[int64]) uint64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.census == nil {
		p.census = new(census)
	}
	p.census.add(keys)
	return p.lowerLimit(p.census.limit())
}

// lowerLimit needs the lock.
func (p *Profile) lowerLimit(limit uint64) uint64 {
	limit = min(limit, p.limit.Load())
	p.limit.Store(limit)
	return limit
}

// Merge adds the profile of other rows to p. The two must have the same key
// types and number of partitions.
func (p *Profile) Merge(other *Profile) error {
	if !slices.Equal(p.Types, other.Types) || p.partitions != other.partitions {
		return errors.New("the profiles differ in key types or in partitions")
	}
	if p.IsSampled() || other.IsSampled() {
		return errSampled
	}
	p.rows, p.nulls = p.rows+other.rows, p.nulls+other.nulls
	p.counters.byHash = p.firstRow()
	addCountMin(p.counters, countMin[int64]{byHash: other.firstRow(), bySpark: other.counters.bySpark})
	p.sample.merge(other.sample.list, other.sample.limit)
	p.limit.Store(p.sample.limit)
	p.listed().merge(other.listed())
	p.recounted.reset()
	p.Record.merge(other.Record)
	return p.hll.Merge(other.hll)
}
