package sketch

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/auron/auron/sketch/kernel"
)

// ExactKeys is the number of distinct keys up to which a profile is exact.
const ExactKeys = 1 << 16

// keySample holds the ExactKeys keys with the smallest hashes, each with its
// exact count. It is the whole answer for a column with few keys, and an
// unbiased sample of the keys otherwise. Order of arrival does not matter.
type keySample struct {
	list[int64]        // in the order of the hashes
	limit       uint64 // every key with a hash up to this is held
	spare       list[int64]
}

// complete reports whether every key is held.
func (s *keySample) complete() bool { return s.limit == math.MaxUint64 }

// share returns the share of all keys that is held.
func (s *keySample) share() float64 { return min(float64(s.limit)/math.MaxUint64, 1) }

// rows returns the count of a key whose hash is within the limit.
func (s *keySample) rows(hash uint64) int64 {
	i, found := slices.BinarySearchFunc(s.entries, hash, func(e entry[int64], h uint64) int { return cmp.Compare(e.hash, h) })
	if !found {
		return 0
	}
	return s.entries[i].value
}

// merge takes in counts, in the order of their hashes, that cover every hash up to limit.
func (s *keySample) merge(counts list[int64], limit uint64) {
	s.limit = min(s.limit, limit)
	a, b, out := s.list, counts, s.spare
	out.clear()
	out.entries = slices.Grow(out.entries, min(ExactKeys, len(a.entries)+len(b.entries)))
	out.names = slices.Grow(out.names, max(len(a.names), len(b.names)))
	for len(a.entries)+len(b.entries) > 0 {
		from := &a
		if len(a.entries) == 0 || len(b.entries) > 0 && b.entries[0].hash < a.entries[0].hash {
			from = &b
		}
		e, last := &from.entries[0], len(out.entries)-1
		from.entries = from.entries[1:]
		if last >= 0 && out.entries[last].hash == e.hash {
			out.entries[last].value += e.value
			continue
		}
		if e.hash > s.limit {
			break
		}
		if len(out.entries) == ExactKeys {
			s.limit = out.entries[last].hash
			break
		}
		out.add(e.hash, from.name(e), e.value)
	}
	s.list, s.spare = out, s.list
}

// sorter orders entries by hash. Hashes spread evenly, so one counting pass
// leaves each within a few places of its own.
type sorter struct {
	starts []uint32
	sorted []entry[int64]
}

// sort returns a sorted copy of the list, which lasts until the next call.
func (s *sorter) sort(l list[int64]) list[int64] {
	var limit uint64
	for i := range l.entries {
		limit = max(limit, l.entries[i].hash)
	}
	shift := uint(max(0, bits.Len64(limit)-bits.Len(uint(len(l.entries)))))
	s.starts, s.sorted = kernel.Resize(s.starts, int(limit>>shift)+2), kernel.Resize(s.sorted, len(l.entries))
	starts, sorted := s.starts, s.sorted
	clear(starts)
	for i := range l.entries {
		starts[l.entries[i].hash>>shift+1]++
	}
	for i := 1; i < len(starts); i++ {
		starts[i] += starts[i-1]
	}
	for _, e := range l.entries {
		sorted[starts[e.hash>>shift]] = e
		starts[e.hash>>shift]++
	}
	for i := 1; i < len(sorted); i++ {
		for j := i; j > 0 && sorted[j].hash < sorted[j-1].hash; j-- {
			sorted[j], sorted[j-1] = sorted[j-1], sorted[j]
		}
	}
	return list[int64]{sorted, l.names}
}
