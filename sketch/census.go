package sketch

import (
	"math"
	"math/bits"
)

const (
	// A census has 1<<markBits marks for each power of two, and adds them up in 1<<bandBits bands.
	markBits, bandBits = 17, 5
	// It takes every hash of fewer bits than leastBits for one.
	leastBits = 40
	octaves   = 64 - leastBits + 1
)

// census lets Builders lower the key sample's limit without handing over their
// keys, which must be sorted and merged. It has a mark for each narrow range of
// hashes. Keys that set different marks differ, so the marks up to a hash are at most the keys.
type census struct {
	marks [octaves << markBits / 64]uint64
	bands [octaves << bandBits]int32 // the marks set in each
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
		word := &c.marks[at/64]
		c.bands[at>>(markBits-bandBits)] += int32(^*word >> (at % 64) & 1)
		*word |= 1 << (at % 64)
	}
}

// limit returns a hash that more than ExactKeys keys do not exceed, if there is one.
func (c *census) limit() uint64 {
	keys := 0
	for band, marks := range &c.bands {
		if keys += int(marks); keys > ExactKeys {
			next := uint64(1<<bandBits + band%(1<<bandBits) + 1)
			return next<<(band>>bandBits+leastBits-1-bandBits) - 1
		}
	}
	return math.MaxUint64
}
