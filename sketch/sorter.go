package sketch

import (
	"math/bits"
	"slices"
	"sync"

	"github.com/auron/auron/sketch/kernel"
	"github.com/auron/auron/sketch/key"
)

// sorter orders entries by hash. Hashes spread evenly, so one counting pass
// leaves each within a few places of its own.
type sorter struct {
	starts []uint32
	sorted []entry[int64]
	names  key.Name
}

// sort returns the entries up to a limit, in order. They last until the next call. It overwrites l.
func (s *sorter) sort(l list[int64], limit uint64) list[int64] {
	shift := uint(max(0, bits.Len64(limit)-bits.Len(uint(len(l.entries)))-1)) % 64
	s.starts, s.sorted = kernel.Resize(s.starts, int(limit>>shift)+2), kernel.Resize(s.sorted, len(l.entries))
	entries, kept := l.entries, 0
	for i := range entries {
		entries[kept] = entries[i]
		kept += bit(entries[i].hash <= limit)
	}
	entries = entries[:kept]
	starts, sorted := s.starts, s.sorted[:kept]
	clear(starts)
	for i := range entries {
		starts[entries[i].hash>>shift+1]++
	}
	sum := uint32(0)
	for i, n := range starts {
		sum += n
		starts[i] = sum
	}
	for _, e := range entries {
		sorted[starts[e.hash>>shift]] = e
		starts[e.hash>>shift]++
	}
	for i := 1; i < len(sorted); i++ {
		for j := i; j > 0 && sorted[j].hash < sorted[j-1].hash; j-- {
			sorted[j], sorted[j-1] = sorted[j-1], sorted[j]
		}
	}
	// Names in the same order are far quicker to tidy later.
	l.entries = sorted
	if size := l.sizeOfNames(); size <= flushBytes/2 {
		s.names = slices.Grow(s.names[:0], size+shortName)
		l.moveNames(s.names)
	}
	return l
}

// sorters are shared by all Builders, since each is large and seldom in use.
var sorters [4]sharedSorter

type sharedSorter struct {
	sync.Mutex
	sorter
}

// takeSorter returns a sorter that the caller must unlock.
func takeSorter() *sharedSorter {
	for i := range sorters {
		if sorters[i].TryLock() {
			return &sorters[i]
		}
	}
	sorters[0].Lock()
	return &sorters[0]
}
