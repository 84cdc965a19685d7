package sketch

import (
	"math"
	"math/bits"
	"slices"
	"sort"

	"github.com/auron/auron/sketch/kernel"
)

// ExactKeys is the number of distinct keys up to which a profile is exact.
const ExactKeys = 1 << 16

// spareNameBytes is the room that the names of dropped keys may take in a key sample.
const spareNameBytes = 1 << 20

// keySample holds the ExactKeys keys with the smallest hashes, each with its
// exact count. It is the whole answer for a column with few keys, and an
// unbiased sample of the keys otherwise. Order of arrival does not matter.
type keySample struct {
	list[int64]        // in the order of the hashes
	limit       uint64 // every key with a hash up to this is held
	nameBytes   int    // of the keys held
	spare       list[int64]
}

// complete reports whether every key is held.
func (s *keySample) complete() bool { return s.limit == math.MaxUint64 }

// share returns the share of all keys that is held.
func (s *keySample) share() float64 { return min(float64(s.limit)/math.MaxUint64, 1) }

// rows returns the count of a key whose hash is within the limit.
func (s *keySample) rows(hash uint64) int64 {
	if rows := s.search(hash); rows != nil {
		return *rows
	}
	return 0
}

// merge takes in counts, in the order of their hashes, that cover every hash up to limit.
func (s *keySample) merge(counts list[int64], limit uint64) {
	s.limit = min(s.limit, limit)
	// The entries of both lie in one slice, so that arithmetic can pick the next, and no branch be mispredicted.
	held, offset := len(s.entries), uint32(len(s.names))
	all := append(s.entries, counts.entries...)
	for i := held; i < len(all); i++ {
		all[i].start, all[i].end = all[i].start+offset, all[i].end+offset
	}
	s.names = append(s.names, counts.names...)
	out := s.spare.entries[:0]
	if cap(out) < len(all) { // it is the next merge's all, too
		out = make([]entry[int64], 0, max(len(all), min(2*len(all), 2*ExactKeys+ExactKeys/16)))
	}
	a, b := 0, held
	for a < held && b < len(all) {
		x, y := &all[a], &all[b]
		takeA, takeB := bit(x.hash <= y.hash), bit(y.hash <= x.hash)
		out = append(out, all[b+(a-b)&-takeA])
		out[len(out)-1].value += y.value & -int64(takeA&takeB)
		a, b = a+takeA, b+takeB
	}
	out = append(append(out, all[a:held]...), all[b:]...)
	out = out[:sort.Search(len(out), func(i int) bool { return out[i].hash > s.limit })]
	if len(out) > ExactKeys {
		out, s.limit = out[:ExactKeys], out[ExactKeys-1].hash
	}
	s.entries, s.spare.entries = out, all
	s.tidy()
}

// tidy drops the names of keys that are no longer held, once they take much room.
func (s *keySample) tidy() {
	s.nameBytes = 0
	for i := range s.entries {
		s.nameBytes += int(s.entries[i].end - s.entries[i].start)
	}
	if len(s.names) <= s.nameBytes+spareNameBytes {
		return
	}
	names := slices.Grow(s.spare.names[:0], s.nameBytes)
	for i := range s.entries {
		e, start := &s.entries[i], len(names)
		names = append(names, s.name(e)...)
		e.start, e.end = uint32(start), uint32(len(names))
	}
	s.names, s.spare.names = names, s.names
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
