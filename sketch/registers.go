package sketch

import (
	"bytes"
	"math"
	"math/bits"
	"slices"
)

const hllPrecision = 14

// registers shadows an HLL, to pick out the few hashes that can change it.
type registers struct {
	ranks   [1 << hllPrecision]uint8
	floor   uint8 // the least rank
	atFloor int   // how many registers have it; zero before the first count
	risers  []uint64
}

// limit returns the most that a hash, less its register's bits, can be and still raise one.
func (r *registers) limit() uint64 { return math.MaxUint64 >> r.floor }

func rank(hash uint64) uint8 { return uint8(bits.LeadingZeros64(hash<<hllPrecision|1)) + 1 }

func (r *registers) rises(hash uint64) bool { return rank(hash) > r.ranks[hash>>(64-hllPrecision)] }

func (r *registers) raise(hash uint64) {
	register := &r.ranks[hash>>(64-hllPrecision)]
	r.atFloor -= bit(*register == r.floor)
	*register, r.risers = rank(hash), append(r.risers, hash)
	if r.atFloor <= 0 {
		r.floor = slices.Min(r.ranks[:])
		r.atFloor = bytes.Count(r.ranks[:], []byte{r.floor})
	}
}
