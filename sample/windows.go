package sample

import (
	"encoding/binary"
	"iter"
	"math"
	"math/bits"

	"github.com/zeebo/xxh3"
)

const (
	// An automatic sample's windows have at most autoWindowRows, and its first round has 1<<firstDepth of them.
	autoWindowRows = 4096
	firstDepth     = 10
	// Beyond its second round it has at most one window in so many rows. More would cost as much as a full scan.
	rowsPerWindow = 1 << 16

	// A sample of a given share has at least leastWindows, and more while they
	// would be longer than shareWindowRows. No sample has more than mostWindows.
	leastWindows    = 1 << 13
	shareWindowRows = 1 << 17
	mostWindows     = 1 << 18
)

// span is some rows of a frame, from start to before end.
type span struct{ start, end int64 }

// window is one stratum's rows in a sample: a span, and another if it wraps around the stratum's end.
type window [2]span

// lottery draws windows from a frame of so many rows.
type lottery struct {
	rows int64
	seed uint64
}

// draw returns the random number that belongs to another.
func (l lottery) draw(n uint64) uint64 {
	var text [8]byte
	binary.LittleEndian.PutUint64(text[:], n)
	return xxh3.HashSeed(text[:], l.seed)
}

// fraction returns total*i/n, for i up to n.
func fraction(total, i, n int64) int64 {
	high, low := bits.Mul64(uint64(total), uint64(i))
	quotient, _ := bits.Div64(high, low, uint64(n))
	return int64(quotient)
}

// ofShare returns the one round of a sample of a share of the rows. Each window
// starts anywhere in its stratum, so that every row is as likely to be read.
func (l lottery) ofShare(share float64) iter.Seq[[]window] {
	wanted := min(l.rows, int64(math.Ceil(share*float64(l.rows))))
	n := min(max(leastWindows, wanted/shareWindowRows), mostWindows, wanted)
	windows := make([]window, n)
	for i := range n {
		first, end := fraction(l.rows, i, n), fraction(l.rows, i+1, n)
		rows := min(end-first, fraction(wanted, i+1, n)-fraction(wanted, i, n))
		start := first + int64(l.draw(uint64(i))%uint64(end-first))
		windows[i] = window{{first, start + rows - (end - first)}, {start, min(start+rows, end)}}
	}
	return func(yield func([]window) bool) { yield(windows) }
}

// inRounds returns the rounds of an automatic sample.
//
// The frame is halved again and again, down to slots of a window's size, and
// one half of each part is picked at random. A stratum's window is where the
// picks lead from it. A later round takes finer strata, and so finds the earlier
// windows again and as many new ones as make the whole a stratified sample.
func (l lottery) inRounds() iter.Seq[[]window] {
	slotDepth := max(firstDepth+4, bits.Len64(uint64((l.rows-1)/autoWindowRows)))
	slotOf := func(node uint64) uint64 { // node 1 is the frame; the halves of n are 2n and 2n+1
		for bits.Len64(node) <= slotDepth {
			node = 2*node + l.draw(node)&1
		}
		return node
	}
	return func(yield func([]window) bool) {
		most := min(max(2<<firstDepth, l.rows/rowsPerWindow), mostWindows)
		for before, depth := 0, firstDepth; 1<<depth <= most; before, depth = depth, depth+min(2, depth-firstDepth+1) {
			var windows []window
			for node := uint64(1) << depth; node < 2<<depth; node++ {
				if slot := slotOf(node); before == 0 || slot != slotOf(node>>(depth-before)) {
					i := int64(slot - 1<<slotDepth)
					windows = append(windows, window{{fraction(l.rows, i, 1<<slotDepth), fraction(l.rows, i+1, 1<<slotDepth)}})
				}
			}
			if !yield(windows) {
				return
			}
		}
	}
}
