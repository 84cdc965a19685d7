package parquet

import (
	"math/bits"

	"github.com/parquet-go/bitpack/unsafecast"

	"github.com/auron/auron/sketch/kernel"
)

// tupleBits is the most bits of narrow codes that are counted as one.
const tupleBits = 16

// tuples counts narrow codes several at a time, as the digits of one number.
// A count costs the same whatever it is of, so pairs take half as long, and
// those of 16 bits need no unpacking.
type tuples struct {
	counts      []uint32 // all zero, unless pending
	width, each uint     // the bits of a code, and the codes in a tuple, or zero if tuples do not pay
	pending     bool
}

// suit prepares for about so many codes of a width. Nothing may be pending.
func (t *tuples) suit(width uint, codes int) {
	for t.width, t.each = width, 8; t.each > 0 && (width*t.each > tupleBits || 1<<(width*t.each) > codes); {
		t.each /= 2
	}
	if t.each == 1 && width < tupleBits {
		t.each = 0
	}
	t.counts = kernel.Resize(t.counts, 1<<(width*t.each))
}

// add counts n packed codes, which is a multiple of 8. It works in buf.
func (t *tuples) add(packed []byte, n int, buf []uint32) {
	t.pending, buf = true, buf[:n>>bits.TrailingZeros(t.each)]
	if t.width*t.each == tupleBits {
		kernel.Histogram(t.counts, unsafecast.Slice[uint16](packed[:2*len(buf)]))
		return
	}
	kernel.Unpack(buf, packed, t.width*t.each)
	kernel.Histogram(t.counts, buf)
}

// flush adds what is pending to the count of each code.
func (t *tuples) flush(counts []uint32) error {
	if !t.pending {
		return nil
	}
	t.pending = false
	table := t.counts
	for size := t.width * t.each; size > t.width; size /= 2 {
		// A tuple's halves are its row and its column. Each goes to the first row.
		var sums [1 << (tupleBits / 2)]uint32
		side := 1 << (size / 2)
		for _, n := range table[:side] {
			sums[0] += n
		}
		for row := 1; row < side; row++ {
			sums[row] = kernel.Drain(table[:side], table[row*side:][:side])
		}
		table = table[:side]
		kernel.Drain(table, sums[:side])
	}
	known := min(len(table), len(counts))
	kernel.Drain(counts, table[:known])
	if kernel.Max(table) > 0 {
		clear(table)
		return errBadCode
	}
	return nil
}
