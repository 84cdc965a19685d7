package sketch

import (
	"math"
	"math/bits"
)

const (
	// A census has 1<<markBits marks for each power of two.
	markBits = 17
	// It takes every hash of fewer bits than leastBits for one.
	leastBits = 40
	octaves   = 64 - leastBits + 1
)

// census lets Builders lower the key sample's limit without handing over their
// keys, which must be sorted and merged. It has a mark for each narrow range of
// hashes. Keys that set different marks differ, so the marks up to a hash are at most the keys.
type census struct {
	marks [octaves << markBits / 64]uint64
}

// place numbers the marks in the order of their hashes, as a float's bits would.
func place(hash uint64) uint64 {
	hash = max(hash, 1<<(leastBits-1))
	size := uint64(bits.Len64(hash))
	return (size-leastBits)<<markBits | hash>>((size-1-markBits)%64)&(1<<markBits-1)
}

func (c *census) add(entries []entry[int64]) {
	for i := range entries {
		at := place(entries[i].hash)
		c.marks[at/64] |= 1 << (at % 64)
	}
}

// limit returns a hash that more than ExactKeys keys do not exceed, if there is one.
func (c *census) limit() uint64 {
	keys := 0
	for i, word := range &c.marks {
		if keys += bits.OnesCount64(word); keys > ExactKeys {
			at := uint64(64 * i)
			next := 1<<markBits + at%(1<<markBits) + 64
			return next<<(at>>markBits+leastBits-1-markBits) - 1
		}
	}
	return math.MaxUint64
}
