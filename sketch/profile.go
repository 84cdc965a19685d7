// Package sketch holds the mergeable profile of a key: how many rows each
// heavy key has, how many keys there are, and how Spark would spread the rows
// over its reducers.
//
// Rows, NULLs and reducer loads are always exact, and so is everything else up
// to [ExactKeys] distinct keys. Beyond that, each count's interval contains the
// truth and is under 0.01% of the rows wide, and the number of keys is within
// 2%. Memory does not grow with rows or keys. Keys are told apart by 64-bit
// hashes, which cannot collide for a key of one number.
package sketch

import (
	"errors"
	"fmt"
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
	maxNameBytes = 512 << 20
	hllPrecision = 16
)

// Profile describes one key of a table. Builders may fill it concurrently.
// Once they are closed it may be read concurrently.
type Profile struct {
	Columns []string
	Types   key.Types
	// Record is the size of a row that is shuffled by this key.
	Record Record

	partitioner key.Partitioner
	limit       atomic.Uint64 // sample.limit, for builders to read without the lock

	mu sync.Mutex
	totals
	hll        *hyperloglog.Sketch // of the keys that have no NULL
	sample     keySample
	candidates candidates
	recounted  tally[int64] // exact counts from a second pass
}

// totals is the parts of a profile that merge by addition.
type totals struct {
	rows, nulls int64
	loads       []int64
	bounds      *countMin[int64]
}

func newTotals(partitions int) totals {
	return totals{loads: make([]int64, partitions), bounds: new(countMin[int64])}
}

// New returns the empty profile of a key, for a shuffle into between 1 and
// [MaxPartitions] partitions.
func New(columns []string, types key.Types, partitions int) *Profile {
	p := &Profile{
		Columns:     columns,
		Types:       types,
		partitioner: key.NewPartitioner(partitions),
		totals:      newTotals(partitions),
		hll:         hyperloglog.New16NoSparse(),
		sample:      keySample{limit: math.MaxUint64},
	}
	p.limit.Store(math.MaxUint64)
	return p
}

// Rows returns the number of rows.
func (p *Profile) Rows() int64 { return p.rows }

// Nulls returns the number of rows with a NULL in any key column.
func (p *Profile) Nulls() int64 { return p.nulls }

// Partitions returns the number of reducers.
func (p *Profile) Partitions() int { return len(p.loads) }

// Loads returns the rows that Spark would send to each reducer.
func (p *Profile) Loads() []int64 { return slices.Clone(p.loads) }

// Partition returns the reducer to which Spark would send a key.
func (p *Profile) Partition(name key.Name) int { return p.partitioner.Of(p.Types.SparkHash(name)) }

// nullName returns the name of the key that is NULL in every column.
func (p *Profile) nullName() key.Name { return make(key.Name, len(p.Types)) }

// AddHeavy takes in the keys that a Builder named in the row group with the
// given positive number. For a result that does not depend on scheduling, make
// the calls in the order of the rows. It fails if the keys are too long to hold.
func (p *Profile) AddHeavy(h *Heavy, group int64) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.candidates.addHeavy(h, group)
	if len(p.sample.names)+len(p.candidates.names) > maxNameBytes {
		return fmt.Errorf("the key's values are too long: those to keep exceed %d MiB", maxNameBytes>>20)
	}
	return nil
}

// addSample returns the key sample's new limit.
func (p *Profile) addSample(counts *tally[int64], hashes []uint64) uint64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, hash := range hashes {
		p.hll.InsertHash(hash)
	}
	p.sample.add(counts, math.MaxUint64)
	p.limit.Store(p.sample.limit)
	return p.sample.limit
}

func (p *Profile) addTotals(t *totals) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.rows += t.rows
	p.nulls += t.nulls
	for i, n := range t.loads {
		p.loads[i] += n
	}
	addCounters(p.bounds, t.bounds)
}

// Merge adds the profile of other rows to p. The two must have the same key
// types and number of partitions.
func (p *Profile) Merge(other *Profile) error {
	if !slices.Equal(p.Types, other.Types) || len(p.loads) != len(other.loads) {
		return errors.New("the profiles differ in key types or in partitions")
	}
	p.addTotals(&other.totals)
	p.sample.add(&other.sample.tally, other.sample.limit)
	p.limit.Store(p.sample.limit)
	p.candidates.merge(&other.candidates)
	p.recounted.reset()
	p.Record.merge(other.Record)
	return p.hll.Merge(other.hll)
}
