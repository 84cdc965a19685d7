package sketch

import (
	"math"
	"math/rand/v2"
	"testing"
)

// A limit that is too low would lose keys of the sample, and one too high only time.
func TestCensusLeavesEnoughKeys(t *testing.T) {
	for _, shift := range []int{0, 7, 22, 30} {
		rng, c := rand.New(rand.NewPCG(uint64(shift), 0)), new(census)
		var keys []entry[int64]
		for step := 1000; len(keys) < 1_000_000; step *= 2 {
			for range step {
				keys = append(keys, entry[int64]{hash: rng.Uint64() >> shift})
			}
			c.add(keys) // most of which it has seen
			limit, within := c.limit(), 0
			for _, k := range keys {
				within += bit(k.hash <= limit)
			}
			if limit < math.MaxUint64 && within <= ExactKeys || shift < 20 && within > ExactKeys*3/2 {
				t.Fatalf("%d of %d hashes of %d bits are within the limit", within, len(keys), 64-shift)
			}
		}
	}
}
