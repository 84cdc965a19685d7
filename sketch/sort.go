package sketch

import "math/bits"

// sort drops the entries whose hashes exceed a limit, and orders the others by
// hash. It empties the hash table, whose memory it works in.
//
// Hashes spread evenly, so one counting pass leaves each within a few places of its own.
func (t *tally[T]) sort(limit uint64) {
	all := len(t.entries)
	if t.dropAbove(limit); len(t.entries) < all {
		t.packNames()
	}
	defer clear(t.slots)
	entries := t.entries
	// There are at least twice as many slots as entries.
	starts, places := t.slots[:len(t.slots)/2], t.slots[len(t.slots)/2:][:len(entries)]
	shift := uint(max(0, bits.Len64(limit)-bits.TrailingZeros(uint(len(starts))))) % 64
	clear(starts)
	for i := range entries {
		starts[entries[i].hash>>shift]++
	}
	sum := uint32(0)
	for i, n := range starts {
		starts[i], sum = sum, sum+n
	}
	for i := range entries {
		places[i] = starts[entries[i].hash>>shift]
		starts[entries[i].hash>>shift]++
	}
	for i := range entries {
		for to := places[i]; int(to) != i; {
			entries[i], entries[to] = entries[to], entries[i]
			next := places[to]
			places[to], to = to, next
		}
	}
	for i := 1; i < len(entries); i++ {
		for j := i; j > 0 && entries[j].hash < entries[j-1].hash; j-- {
			entries[j], entries[j-1] = entries[j-1], entries[j]
		}
	}
}

// dropAbove drops the entries whose hashes exceed a limit. Their names stay.
func (l *list[T]) dropAbove(limit uint64) {
	entries, kept := l.entries, 0
	for i := range entries {
		entries[kept] = entries[i]
		kept += bit(entries[kept].hash <= limit)
	}
	l.entries = entries[:kept]
}
