package sample

import (
	"github.com/auron/auron/sketch"
	"github.com/auron/auron/sketch/kernel"
	"github.com/auron/auron/sketch/key"
)

// maxTuples is the most combinations of a composite key's codes worth counting.
const maxTuples = 1 << 18

// codeCounts counts rows by their dictionary codes, so that each distinct key
// is hashed once. A composite key's codes are the digits of one number.
type codeCounts struct {
	dictionaries key.Batch
	run          key.Batch // of one dictionary's values
	counts       []uint32
	tuples       [batchRows]uint32
	weights      []uint32
}

// feedCodes feeds rows for as long as every column refers to its dictionary.
func (r *reader) feedCodes(sink sketch.Sink) error {
	c, before := &r.codes, r.passing
	for r.passing > 0 {
		n, err := r.ready(r.rows)
		if err != nil {
			return err
		}
		if !r.columns.allCoded() || r.passing == before && !c.reset(r.columns.slots, before) {
			break
		}
		if first := r.columns.slots[0]; len(r.columns.slots) == 1 && r.pass == nil {
			n, err = first.Tally(r.rows, c.counts)
			r.advance(n)
			err = r.columns.failure(first, err)
		} else {
			var batch key.Batch
			if batch, err = r.next(min(n, batchRows)); err == nil {
				c.add(batch)
			}
		}
		if err != nil {
			return err
		}
	}
	if rows := before - r.passing; rows > 0 && !c.handOver(sink, rows) {
		sink.Begin(rows)
		if whole, ok := sink.(dictionarySink); ok {
			whole.Foresee(c.counts)
		}
		c.emit(sink, r.columns.slots)
		sink.End()
	}
	return nil
}

func (l *lockstep) allCoded() bool {
	for _, s := range l.slots {
		if s.Dictionary() == nil {
			return false
		}
	}
	return true
}

// reset starts on the columns' dictionaries, and reports whether their
// combinations are few enough for the given rows.
func (c *codeCounts) reset(slots []*slot, rows int) bool {
	c.dictionaries = c.dictionaries[:0]
	size := 1
	for i, s := range slots {
		c.dictionaries = append(c.dictionaries, *s.Dictionary())
		if size *= s.Dictionary().Len() + 1; i > 0 && size > min(maxTuples, 4*rows) {
			return false
		}
	}
	c.counts = kernel.Resize(c.counts, size)
	clear(c.counts)
	return true
}

func (c *codeCounts) add(batch key.Batch) {
	tuples := c.tuples[:copy(c.tuples[:], batch[0].Index)]
	for i := 1; i < len(batch); i++ {
		base := uint32(batch[i].Len() + 1)
		for row, code := range batch[i].Index {
			tuples[row] = tuples[row]*base + code
		}
	}
	kernel.Histogram(c.counts, tuples)
}

// dictionarySink is a sink that may take a column's counts whole, as [sketch.Builder] does.
type dictionarySink interface {
	AddDictionary(words []int64, counts []uint32, nulls, rows int) bool
	Foresee(weights []uint32)
}

// handOver offers the counts of so many rows to the sink as they are, and reports whether it took them.
func (c *codeCounts) handOver(sink sketch.Sink, rows int) bool {
	whole, ok := sink.(dictionarySink)
	null := len(c.counts) - 1
	return ok && len(c.dictionaries) == 1 && whole.AddDictionary(c.dictionaries[0].Words, c.counts[:null], int(c.counts[null]), rows)
}

// emit gives each combination that occurred to the sink, weighted by its count.
func (c *codeCounts) emit(sink sketch.Sink, slots []*slot) {
	counts := c.counts
	if len(slots) == 1 {
		sink.AddNulls(int(counts[len(counts)-1]))
		counts = counts[:len(counts)-1]
	}
	c.weights = kernel.Resize(c.weights, batchRows)
	for start := 0; start < len(counts); start += batchRows {
		tuples, weights := kernel.Above(c.tuples[:], c.weights, counts[start:min(start+batchRows, len(counts))], 0)
		n := len(tuples)
		if n == 0 {
			continue
		}
		if end := min(start+batchRows, len(counts)); len(slots) == 1 && n == end-start { // as a rule
			c.run = append(c.run[:0], key.Vector{Values: c.dictionaries[0].Slice(start, end)})
			sink.Add(c.run, weights)
			continue
		}
		for j := range tuples {
			tuples[j] += uint32(start)
		}
		for i := len(slots) - 1; i > 0; i-- {
			base, index := uint32(c.dictionaries[i].Len()+1), kernel.Resize(slots[i].index, n)
			for j, tuple := range tuples {
				index[j], tuples[j] = tuple%base, tuple/base
			}
			slots[i].index, c.dictionaries[i].Index = index, index
		}
		c.dictionaries[0].Index = tuples
		sink.Add(c.dictionaries, weights)
	}
}
