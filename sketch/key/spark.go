package key

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// Spark hashes a key with 32-bit Murmur3, column by column: each column's
// result seeds the next, and a NULL leaves the seed as it is.

// sparkSeed starts the chain, and so is the hash of a key that is all NULL.
const sparkSeed = 42

func absorb(h, word uint32) uint32 {
	return bits.RotateLeft32(h^bits.RotateLeft32(word*0xcc9e2d51, 15)*0x1b873593, 13)*5 + 0xe6546b64
}

func finish(h uint32) uint32 {
	h = (h ^ h>>16) * 0x85ebca6b
	h = (h ^ h>>13) * 0xc2b2ae35
	return h ^ h>>16
}

func sparkInt(h uint32, w int64) uint32 { return finish(absorb(h, uint32(w)) ^ 4) }

func absorbLong(h uint32, w uint64) uint32 { return absorb(absorb(h, uint32(w)), uint32(w>>32)) }

// sparkBytes differs from standard Murmur3 in its tail: Spark absorbs each
// last byte as a whole word, sign-extended.
func sparkBytes(h uint32, b []byte) uint32 {
	size := uint32(len(b))
	for ; len(b) >= 8; b = b[8:] {
		h = absorbLong(h, binary.LittleEndian.Uint64(b))
	}
	if len(b) >= 4 {
		h, b = absorb(h, binary.LittleEndian.Uint32(b)), b[4:]
	}
	for _, c := range b {
		h = absorb(h, uint32(int8(c)))
	}
	return finish(h ^ size)
}

// isInt32 reports whether Spark hashes the type's word as a 32-bit integer.
func (t Type) isInt32() bool { return t.Kind >= Boolean && t.Kind <= Int || t.Kind == Date }

func (t Type) sparkWord(h uint32, w int64) uint32 {
	switch {
	case t.isInt32():
		return sparkInt(h, w)
	case t.Kind == Float && w == nanWord:
		return sparkInt(h, 0x7fc00000)
	case t.Kind == Float:
		return sparkInt(h, int64(math.Float32bits(float32(math.Float64frombits(uint64(w))))))
	}
	return finish(absorbLong(h, uint64(w)) ^ 8)
}

// SparkHash returns what Spark's hash() gives for a key, as unsigned bits.
func (ts Types) SparkHash(n Name) uint32 {
	h := uint32(sparkSeed)
	for _, t := range ts {
		column, null, rest := n.next()
		switch n = rest; {
		case null:
		case t.IsBytes():
			h = sparkBytes(h, column)
		default:
			h = t.sparkWord(h, int64(binary.LittleEndian.Uint64(column)))
		}
	}
	return h
}

// SparkHash returns [Types.SparkHash] of the given rows.
func (h *Hasher) SparkHash(b Batch, rows []uint32) []uint32 {
	h.spark = resize(h.spark, len(rows))
	out, done := h.spark, 0
	if v := &b[0]; v.Dictionary != 0 && v.Index != nil {
		if h.first.stale(v) {
			h.hashDictionary(v)
		}
		values, index := h.first.hashes, v.Index
		for j, row := range rows {
			out[j] = values[index[row]]
		}
		done = 1
	} else {
		for j := range out {
			out[j] = sparkSeed
		}
	}
	for c := done; c < len(b); c++ {
		h.types[c].sparkColumn(out, &b[c], rows)
	}
	return out
}

func (h *Hasher) hashDictionary(v *Vector) {
	for i := range h.first.hashes {
		h.first.hashes[i] = sparkSeed
	}
	for i, w := range v.Words {
		h.first.hashes[i] = h.types[0].sparkWord(sparkSeed, w)
	}
	for i := range v.Spans {
		h.first.hashes[i] = sparkBytes(sparkSeed, v.Bytes(i))
	}
}

// sparkColumn chains one column of the given rows onto their hashes.
func (t Type) sparkColumn(hashes []uint32, v *Vector, rows []uint32) {
	hashes = hashes[:len(rows)]
	words, spans, data := v.Words, v.Spans, v.Data
	switch {
	case t.IsBytes():
		for j, row := range rows {
			if i := v.place(int(row)); i < len(spans) {
				hashes[j] = sparkBytes(hashes[j], data[spans[i].Start:spans[i].End])
			}
		}
	case t.isInt32():
		for j, row := range rows {
			if i := v.place(int(row)); i < len(words) {
				hashes[j] = sparkInt(hashes[j], words[i])
			}
		}
	case t.Kind == Float:
		for j, row := range rows {
			if i := v.place(int(row)); i < len(words) {
				hashes[j] = t.sparkWord(hashes[j], words[i])
			}
		}
	default:
		for j, row := range rows {
			if i := v.place(int(row)); i < len(words) {
				hashes[j] = finish(absorbLong(hashes[j], uint64(words[i])) ^ 8)
			}
		}
	}
}

// Partitioner maps Spark's hash to a reducer, as pmod(hash, partitions) does,
// without a division.
type Partitioner struct{ partitions, inverse, shift uint64 }

// NewPartitioner returns the Partitioner for a positive number of partitions.
func NewPartitioner(partitions int) Partitioner {
	n := uint64(partitions)
	// Adding a multiple of n that is at least 2^31 makes every hash positive.
	return Partitioner{n, math.MaxUint64/n + 1, (1<<31 + n - 1) / n * n}
}

// Of returns the reducer of a hash.
func (p Partitioner) Of(hash uint32) int {
	reducer, _ := bits.Mul64(p.inverse*(uint64(int32(hash))+p.shift), p.partitions)
	return int(reducer)
}
