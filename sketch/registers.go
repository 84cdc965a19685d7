package sketch

import (
	"bytes"
	"math"
	"math/bits"
	"slices"

	"github.com/axiomhq/hyperloglog"

	"github.com/auron/auron/sketch/kernel"
)

const hllPrecision = kernel.RankShift

// registers stands in for an HLL while rows are read: it can tell the few hashes that change it.
type registers struct {
	ranks   [1 << hllPrecision]uint8
	floor   uint8 // the least rank
	atFloor int   // how many registers have it; zero before the first count
}

// limit returns the most that a hash, less its register's bits, can be and still raise one.
func (r *registers) limit() uint64 { return math.MaxUint64 >> r.floor }

func rank(hash uint64) uint8 { return uint8(bits.LeadingZeros64(hash<<hllPrecision|1)) + 1 }

func (r *registers) rises(hash uint64) bool { return rank(hash) > r.ranks[hash>>(64-hllPrecision)] }

func (r *registers) raise(hash uint64) {
	register := &r.ranks[hash>>(64-hllPrecision)]
	r.atFloor -= bit(*register == r.floor)
	*register = rank(hash)
	if r.atFloor <= 0 {
		r.floor = slices.Min(r.ranks[:])
		r.atFloor = bytes.Count(r.ranks[:], []byte{r.floor})
	}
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
