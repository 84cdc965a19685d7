package key

import (
	"encoding/binary"
	"slices"

	"github.com/zeebo/xxh3"
)

// nullHash stands for NULL among the hashes of a column's values.
const nullHash = 0x6a09e667f3bcc909

// mix scrambles a word, one to one, so distinct words never share a hash.
func mix(x uint64) uint64 {
	x = (x + 0x9e3779b97f4a7c15) * 0xd6e8feb86659fd93
	x = (x ^ x>>32) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>29) * 0x94d049bb133111eb
	return x ^ x>>32
}

// chain adds a column's hash to that of the columns before it.
func chain(before, column uint64) uint64 { return (before^before>>31)*0xff51afd7ed558ccd + column }

// Hash returns the 64 bits by which sketches know a key. It ignores a
// number's width, so int 7 and bigint 7 agree.
func (ts Types) Hash(n Name) uint64 {
	var h uint64
	for _, t := range ts {
		column, null, rest := n.next()
		switch n = rest; {
		case null:
			h = chain(h, nullHash)
		case t.IsBytes():
			h = chain(h, xxh3.Hash(column))
		default:
			h = chain(h, mix(binary.LittleEndian.Uint64(column)))
		}
	}
	return h
}

// Hasher hashes batches of keys, reusing its work on dictionaries. It is not
// safe for concurrent use, and each result lasts until the next call.
type Hasher struct {
	types   Types
	columns []valueHashes[uint64]
	hashes  []uint64
	first   valueHashes[uint32] // Spark's hash of each value of the first column
	spark   []uint32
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
	c.dictionary, c.hashes = v.Dictionary, resize(c.hashes, v.Len()+1)
	return true
}

// NewHasher returns a Hasher for keys of the given types.
func NewHasher(types Types) *Hasher {
	return &Hasher{types: types, columns: make([]valueHashes[uint64], len(types))}
}

// Hash returns [Types.Hash] of each row.
func (h *Hasher) Hash(b Batch) []uint64 {
	rows := b.Rows()
	h.hashes = resize(h.hashes, rows)
	for c := range b {
		v, known := &b[c], &h.columns[c]
		if known.stale(v) {
			hashValues(known.hashes, &v.Values)
		}
		values, out := known.hashes, h.hashes
		switch {
		case len(b) == 1 && v.Index == nil:
			return values[:rows]
		case c == 0 && v.Index == nil:
			copy(out, values)
		case c == 0:
			for row, i := range v.Index {
				out[row] = values[i]
			}
		case v.Index == nil:
			for row, column := range values[:rows] {
				out[row] = chain(out[row], column)
			}
		default:
			for row, i := range v.Index {
				out[row] = chain(out[row], values[i])
			}
		}
	}
	return h.hashes
}

func hashValues(out []uint64, v *Values) {
	out[v.Len()] = nullHash
	for i, w := range v.Words {
		out[i] = mix(uint64(w))
	}
	data := v.Data
	for i, s := range v.Spans {
		out[i] = xxh3.Hash(data[s.Start:s.End])
	}
}

func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }
