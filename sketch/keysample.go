package sketch

import (
	"math"
	"slices"
	"sort"

	"github.com/auron/auron/sketch/key"
)

// ExactKeys is the number of distinct keys up to which a profile is exact.
const ExactKeys = 1 << 16

// spareNameBytes is the most room that a key sample keeps for more names.
const spareNameBytes = 2 << 20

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
	own, more := upTo(s.entries, s.limit), upTo(counts.entries, s.limit)
	a, b, keys := firstOfBoth(own, more, ExactKeys)
	isCut := a < len(own) || b < len(more)
	s.entries = own[:a]
	offset := s.appendNames(counts.names)
	all := slices.Grow(s.entries, keys-a)[:keys]
	// This fills all from its end, in place. Arithmetic picks each entry, as a branch would be mispredicted.
	for a, b = a-1, b-1; b >= 0 && a >= 0; keys-- {
		x, y := &all[a], &more[b]
		fromA, fromB := bit(x.hash >= y.hash), bit(y.hash >= x.hash)
		e, shift := [2]*entry[int64]{y, x}[fromA&1], offset&uint32(fromA-1)
		all[keys-1] = entry[int64]{e.hash, e.start + shift, e.end + shift, x.value&-int64(fromA) + y.value&-int64(fromB)}
		a, b = a-fromA, b-fromB
	}
	for i, e := range more[:b+1] {
		all[i] = entry[int64]{e.hash, e.start + offset, e.end + offset, e.value}
	}
	if s.entries = all; isCut {
		s.limit = all[ExactKeys-1].hash
	}
	s.nameBytes = s.sizeOfNames()
}

// upTo returns the first of some sorted entries, whose hashes do not exceed a limit.
func upTo(entries []entry[int64], limit uint64) []entry[int64] {
	return entries[:sort.Search(len(entries), func(i int) bool { return entries[i].hash > limit })]
}

// firstOfBoth returns how many entries of two sorted lists make up their first keys, and how many those are, up to a number.
func firstOfBoth(own, more []entry[int64], most int) (a, b, keys int) {
	for ; keys < most && a < len(own) && b < len(more); keys++ {
		x, y := own[a].hash, more[b].hash
		a, b = a+bit(x <= y), b+bit(y <= x)
	}
	restA, restB := min(len(own)-a, most-keys), min(len(more)-b, most-keys) // at least one is zero
	return a + restA, b + restB, keys + restA + restB
}

// appendNames returns where it has put some names. To make room, it drops those of keys that are no longer held.
func (s *keySample) appendNames(names key.Name) (offset uint32) {
	if len(s.names)+len(names) > cap(s.names) {
		size := s.sizeOfNames() + len(names) + shortName
		if cap(s.spareNames) < size {
			s.spareNames = make(key.Name, 0, size+min(size/4, spareNameBytes))
		}
		s.spareNames = s.moveNames(s.spareNames)
	}
	offset = uint32(len(s.names))
	s.names = append(s.names, names...)
	return offset
}
