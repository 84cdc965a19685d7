package sketch

import (
	"bytes"
	"math"
	"math/bits"

	"github.com/axiomhq/hyperloglog"

	"github.com/auron/auron/sketch/kernel"
)

const hllPrecision = kernel.RankShift

// registers stands in for an HLL while rows are read: it can tell the few hashes that change it.
type registers struct {
	ranks  [1 << hllPrecision]uint8
	floor  uint8 // the least rank, when last seen
	lowest int   // a register that had it
}

// limit returns the most that a hash, less its register's bits, can be and still raise one.
func (r *registers) limit() uint64 {
	for r.ranks[r.lowest] > r.floor {
		if r.lowest = bytes.IndexByte(r.ranks[:], r.floor); r.lowest < 0 {
			r.floor, r.lowest = r.floor+1, 0
		}
	}
	return math.MaxUint64 >> r.floor
}

func (r *registers) add(hash uint64) {
	register := &r.ranks[hash>>(64-hllPrecision)]
	*register = uint8(max(int(*register), bits.LeadingZeros64(hash<<hllPrecision|1)+1))
}

// addTo gives an HLL, for each register, one hash that raises it as far as all did.
func (r *registers) addTo(hll *hyperloglog.Sketch) {
	const rest = 64 - hllPrecision
	for i, rank := range &r.ranks {
		if rank > 0 {
			hll.InsertHash(uint64(i)<<rest | 1<<rest>>rank)
		}
	}
}
