package sketch

import "math"

// ExactKeys is the number of distinct keys up to which a profile is exact.
const ExactKeys = 1 << 16

// keySample holds the ExactKeys keys with the smallest hashes, each with its
// exact count. It is the whole answer for a column with few keys, and an
// unbiased sample of the keys otherwise. Order of arrival does not matter.
type keySample struct {
	tally[int64]
	limit uint64 // every key with a hash up to this is held
}

// complete reports whether every key is held.
func (s *keySample) complete() bool { return s.limit == math.MaxUint64 }

// share returns the share of all keys that is held.
func (s *keySample) share() float64 { return min(float64(s.limit)/math.MaxUint64, 1) }

// add takes in counts that cover every hash up to limit.
func (s *keySample) add(counts *tally[int64], limit uint64) {
	before := s.limit
	s.limit = min(s.limit, limit)
	for i := range counts.entries {
		if e := &counts.entries[i]; e.hash <= s.limit {
			*s.upsert(e.hash, counts.name(e)) += e.value
		}
	}
	if len(s.entries) > ExactKeys {
		hashes := make([]uint64, len(s.entries))
		for i := range s.entries {
			hashes[i] = s.entries[i].hash
		}
		s.limit = min(s.limit, nthSmallest(hashes, ExactKeys-1))
	}
	if s.limit < before {
		s.keep(func(e *entry[int64]) bool { return e.hash <= s.limit })
	}
}
