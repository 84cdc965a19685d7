package kernel

import "math/bits"

// Sieve rules out most of the hashes that are not in a set, without a branch for each.
type Sieve struct {
	marks  []byte // 1 at the low bits of each hash in the set
	pass   []byte
	places []uint32
}

// NewSieve returns an empty Sieve for so many hashes.
func NewSieve(hashes int) Sieve {
	return Sieve{marks: make([]byte, 1<<min(19, 8+bits.Len(uint(hashes))))}
}

// Add puts a hash in the set.
func (s *Sieve) Add(hash uint64) { s.marks[hash&uint64(len(s.marks)-1)] = 1 }

// Likely returns the places of the hashes that may be in the set. They last until the next call.
func (s *Sieve) Likely(hashes []uint64) []uint32 {
	s.pass, s.places = Resize(s.pass, len(hashes)), Resize(s.places, len(hashes))
	pass, marks := s.pass[:len(hashes)], s.marks
	for i, hash := range hashes {
		pass[i] = marks[hash&uint64(len(marks)-1)]
	}
	return Passing(s.places, pass)
}
