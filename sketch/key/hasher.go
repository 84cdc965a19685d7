package key

import (
	"slices"

	"github.com/auron/auron/sketch/kernel"
)

// Hasher hashes batches of keys. It is not safe for concurrent use.
//
// A column's values are either hashed once each and their hashes then looked
// up by row, or gathered by row and then hashed. The first pays for strings,
// whose hashes last as long as their dictionary; the second for words.
type Hasher struct {
	types    Types
	strings  []valueHashes[uint64] // of each column
	first    valueHashes[uint32]   // Spark's, of the first column
	gathered []Values              // each column's rows
	nulls    []bool                // whether each column has one among them
	column   []uint64
	spark    []uint32
	seeds    []uint32
}

// valueHashes holds the hash of each value of a Vector, then that of NULL.
type valueHashes[H any] struct {
	dictionary uint64
	hashes     []H
}

// stale reports whether the hashes must be computed for v, and makes room for them.
func (c *valueHashes[H]) stale(v *Vector) bool {
	if v.Dictionary != 0 && v.Dictionary == c.dictionary {
		return false
	}
	c.dictionary, c.hashes = v.Dictionary, kernel.Resize(c.hashes, v.Len()+1)
	return true
}

// NewHasher returns a Hasher for keys of the given types.
func NewHasher(types Types) *Hasher {
	return &Hasher{
		types: types, strings: make([]valueHashes[uint64], len(types)), gathered: make([]Values, len(types)),
		nulls: make([]bool, len(types)),
	}
}

// Footprint returns about how many bytes the Hasher holds.
func (h *Hasher) Footprint() int {
	size := kernel.Footprint(h.first.hashes)
	for _, column := range h.strings {
		size += kernel.Footprint(column.hashes)
	}
	return size
}

// Hash stores [Types.Hash] of each row in dst.
func (h *Hasher) Hash(dst []uint64, b Batch) {
	h.hashColumn(dst, b, 0)
	for c := 1; c < len(b); c++ {
		h.column = kernel.Resize(h.column, len(dst))
		h.hashColumn(h.column, b, c)
		kernel.LinkAll(dst, h.column)
	}
}

// HasNulls reports whether the batch that was last given to Hash has a NULL.
func (h *Hasher) HasNulls() bool { return slices.Contains(h.nulls, true) }

func (h *Hasher) hashColumn(dst []uint64, b Batch, c int) {
	v, known := &b[c], &h.strings[c]
	switch h.nulls[c] = v.hasNulls(); {
	case v.Index == nil:
		v.Hash(dst)
	case h.types[c].IsBytes():
		if known.stale(v) {
			kernel.HashStrings(known.hashes, v.Data, v.Spans)
			known.hashes[v.Len()] = nullHash
		}
		kernel.Gather(dst, known.hashes, v.Index)
	default:
		words := &h.gathered[c].Words
		*words = kernel.Resize(*words, len(dst))
		gather(*words, v.Words, v.Index, h.nulls[c])
		kernel.HashWords(dst, *words)
		if h.nulls[c] {
			v.eachNull(func(row int) { dst[row] = nullHash })
		}
	}
}

// Hash stores in dst the hash that each value has as a key.
func (v *Values) Hash(dst []uint64) {
	kernel.HashWords(dst, v.Words)
	kernel.HashStrings(dst, v.Data, v.Spans)
}

// SparkHash returns [Types.SparkHash] of each row of the batch that was last
// given to Hash. The result lasts until the next call.
func (h *Hasher) SparkHash(b Batch) []uint32 {
	h.spark = kernel.Resize(h.spark, b.Rows())
	hashes := h.spark
	kernel.Fill(hashes, sparkSeed)
	for c, t := range h.types {
		v, rows := &b[c], &h.gathered[c]
		switch {
		case v.Index == nil:
			t.sparkValues(hashes, &v.Values)
			continue
		case t.IsBytes() && c == 0:
			if h.first.stale(v) {
				kernel.Fill(h.first.hashes, sparkSeed)
				t.sparkValues(h.first.hashes, &v.Values)
			}
			kernel.Gather(hashes, h.first.hashes, v.Index)
			continue
		case t.IsBytes():
			rows.Data, rows.Spans = v.Data, kernel.Resize(rows.Spans, len(hashes))
			gather(rows.Spans, v.Spans, v.Index, h.nulls[c])
		}
		if !h.nulls[c] {
			t.sparkValues(hashes, rows)
			continue
		}
		h.seeds = append(h.seeds[:0], hashes...)
		t.sparkValues(hashes, rows)
		v.eachNull(func(row int) { hashes[row] = h.seeds[row] })
	}
	return hashes
}

func (t Type) sparkValues(hashes []uint32, v *Values) {
	t.sparkWords(hashes, v.Words)
	kernel.SparkStrings(hashes, v.Data, v.Spans)
}

// gather looks up each row's value. One past the values, NULL, gets the zero value.
func gather[T any](dst, values []T, index []uint32, hasNulls bool) {
	if !hasNulls {
		kernel.Gather(dst, values, index)
		return
	}
	dst = dst[:len(index)]
	for row, i := range index {
		var v T
		if uint(i) < uint(len(values)) {
			v = values[i]
		}
		dst[row] = v
	}
}
