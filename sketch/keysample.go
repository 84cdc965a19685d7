package sketch

import (
	"math"
	"sort"

	"github.com/auron/auron/sketch/key"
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
	spareNames  key.Name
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
	s.entries, counts.entries = upTo(s.entries, s.limit), upTo(counts.entries, s.limit)
	s.tidy()
	offset, a, b := uint32(len(s.names)), len(s.entries)-1, len(counts.entries)-1
	s.names = append(roomFor(s.names, len(counts.names), 2*spareNameBytes), counts.names...)
	all := roomFor(s.entries, b+1, ExactKeys+ExactKeys/16)[:a+b+2]
	// This fills all from its end, in place. Arithmetic picks each entry, as a branch would be mispredicted.
	next := len(all)
	for ; b >= 0 && a >= 0; next-- {
		x, y := &all[a], &counts.entries[b]
		fromA, fromB := bit(x.hash >= y.hash), bit(y.hash >= x.hash)
		e, shift := [2]*entry[int64]{y, x}[fromA&1], offset&uint32(fromA-1)
		all[next-1] = entry[int64]{e.hash, e.start + shift, e.end + shift, x.value&-int64(fromA) + y.value&-int64(fromB)}
		a, b = a-fromA, b-fromB
	}
	for i, e := range counts.entries[:b+1] {
		all[i] = entry[int64]{e.hash, e.start + offset, e.end + offset, e.value}
	}
	if left := a + b + 2; left < next { // keys that both had
		all = append(all[:left], all[next:]...)
	}
	if len(all) > ExactKeys {
		all, s.limit = all[:ExactKeys], all[ExactKeys-1].hash
	}
	s.entries = all
	s.nameBytes = s.sizeOfNames()
}

// upTo returns the first of some sorted entries, whose hashes do not exceed a limit.
func upTo(entries []entry[int64], limit uint64) []entry[int64] {
	return entries[:sort.Search(len(entries), func(i int) bool { return entries[i].hash > limit })]
}

// roomFor makes room for n more elements. If it must move them, it leaves room for as many again, up to the given spare.
func roomFor[S ~[]T, T any](s S, n, spare int) S {
	if size := len(s) + n; size > cap(s) {
		return append(make(S, 0, size+min(size, spare)), s...)
	}
	return s
}

// tidy drops the names of keys that are no longer held, once they take much room.
func (s *keySample) tidy() {
	if size := s.sizeOfNames(); len(s.names) > size+spareNameBytes {
		s.spareNames = s.moveNames(roomFor(s.spareNames[:0], size+shortName, 2*spareNameBytes))
	}
}
