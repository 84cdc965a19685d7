package sample

import (
	"fmt"
	"slices"

	"github.com/auron/auron/sample/filter"
	"github.com/auron/auron/sample/parquet"
	"github.com/auron/auron/sketch/column"
	"github.com/auron/auron/sketch/key"
	"github.com/auron/auron/sketch/spill"
)

// longestBounds is the most bytes of a chunk's bounds that a chunkList keeps.
const longestBounds = 32

// chunk is one column of a row group. One without a Leaf is a constant.
type chunk struct {
	parquet.Chunk
	stats filter.Stats // in the column's type, once the plan is made
}

// constant returns the value of a chunk that has no Leaf.
func (c *chunk) constant() key.Value { return c.stats.Low }

func newChunk(stored parquet.Chunk) chunk {
	return chunk{stored, filter.Stats{NoNulls: stored.Nulls == 0, OnlyNulls: stored.Nulls == stored.Values}}
}

func readChunk(footer *parquet.Footer, group int, leaf *parquet.Leaf) (chunk, error) {
	stored, err := footer.Chunk(group, leaf)
	if err != nil {
		return chunk{}, err
	}
	c := newChunk(stored)
	c.stats.Low, c.stats.High, c.stats.Bounded = footer.Bounds(group, leaf)
	return c, nil
}

func chunkFailure(g *rowGroup, name column.Path, err error) error {
	return fmt.Errorf("%s: row group %d: column %s: %w", g.file.Name(), g.index, name, err)
}

// chunkList is the stored chunks of one column, in about a fifth of their usual memory.
type chunkList struct {
	spilled []spill.Extent // the first chunks
	packed  parquet.Packed // the others
	leaves  []*parquet.Leaf
	last    int // the number of the last row group

	present, bytes int64 // the values that may not be NULL, and their size before compression
}

// add appends the chunk of a row group, whose number is above those before it.
// It returns the bytes that this takes.
func (l *chunkList) add(number int, c chunk) int {
	at := len(l.leaves) - 1
	if at < 0 || l.leaves[at] != c.Leaf {
		if at = slices.Index(l.leaves, c.Leaf); at < 0 {
			at, l.leaves = len(l.leaves), append(l.leaves, c.Leaf)
		}
	}
	p, before := &l.packed, len(l.packed)
	p.Put(int64(number-l.last), int64(at))
	p.PutChunk(c.Chunk)
	if low, high := c.stats.Low, c.stats.High; c.stats.Bounded && len(low.Bytes)+len(high.Bytes) <= longestBounds {
		p.Put(1, low.Word, high.Word-low.Word)
		p.PutString(low.Bytes)
		p.PutString(high.Bytes)
	} else {
		p.Put(0)
	}
	if l.last = number; !c.stats.OnlyNulls {
		l.present, l.bytes = l.present+c.Values-max(c.Nulls, 0), l.bytes+c.Uncompressed
	}
	return len(l.packed) - before
}

// moveTo moves the chunks out of memory.
func (l *chunkList) moveTo(s *spill.File) error {
	at, err := s.Write(l.packed)
	l.spilled, l.packed = append(l.spilled, at), l.packed[:0]
	return err
}

// meanBytes returns about the size of a value, or less if a dictionary holds them.
func (l *chunkList) meanBytes() int64 { return l.bytes / max(l.present, 1) }

// unpack sets one chunk of each of some row groups, which are in order.
func (l *chunkList) unpack(from *spill.File, groups []rowGroup, at int, of *scanColumn) error {
	spilled, err := from.Read(l.spilled...)
	if err != nil {
		return err
	}
	var c chunk
	p, number := parquet.Packed(append(spilled, l.packed...)), 0
	for _, g := range groups {
		for number < g.number && len(p) > 0 {
			number += int(p.Take())
			leaf := l.leaves[p.Take()]
			if c = newChunk(p.TakeChunk(leaf)); p.Take() == 1 {
				s := &c.stats
				s.Bounded, s.Low.Word = true, p.Take()
				s.High.Word = s.Low.Word + p.Take()
				s.Low.Bytes, s.High.Bytes = p.TakeString(), p.TakeString()
			}
		}
		if g.chunks[at] = c; number != g.number {
			g.chunks[at] = chunk{stats: filter.StatsOf(of.constant(g.file))}
		}
	}
	return nil
}
