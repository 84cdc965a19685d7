package sketch

import (
	"cmp"
	"math/bits"
	"slices"
	"sort"

	"github.com/auron/auron/sketch/kernel"
	"github.com/auron/auron/sketch/key"
)

// list is some named keys, each with a T. It holds no pointers for the collector to follow.
type list[T any] struct {
	entries []entry[T]
	names   key.Name // every entry's name, end to end
}

type entry[T any] struct {
	hash       uint64
	start, end uint32 // of the name
	value      T
}

func (l *list[T]) name(e *entry[T]) key.Name { return l.names[e.start:e.end:e.end] }

func (l *list[T]) add(hash uint64, name key.Name, value T) {
	start := len(l.names)
	l.names = append(l.names, name...)
	l.entries = append(l.entries, entry[T]{hash, uint32(start), uint32(len(l.names)), value})
}

// grow makes room for n more entries, with names of the given size.
func (l *list[T]) grow(n, names int) {
	l.entries, l.names = slices.Grow(l.entries, n), slices.Grow(l.names, names)
}

func (l *list[T]) clear() { l.entries, l.names = l.entries[:0], l.names[:0] }

func (l *list[T]) sizeOfNames() (size int) {
	for i := range l.entries {
		size += int(l.entries[i].end - l.entries[i].start)
	}
	return size
}

// shortName is the size up to which moveNames copies without a branch on the length, so that cache misses overlap.
const shortName = 32

// moveNames puts the names, in the order of the entries, in a buffer that
// has room for them and shortName bytes more. It returns the old one.
func (l *list[T]) moveNames(to key.Name) key.Name {
	const half = shortName / 2
	old, to, at := l.names, to[:cap(to)], uint32(0)
	for i := range l.entries {
		e := &l.entries[i]
		if from := old[e.start:]; e.end-e.start <= shortName && len(from) >= shortName {
			*(*[half]byte)(to[at:]), *(*[half]byte)(to[at+half:]) = [half]byte(from), [half]byte(from[half:])
		} else {
			copy(to[at:], old[e.start:e.end])
		}
		e.start, e.end, at = at, at+e.end-e.start, at+e.end-e.start
	}
	l.names = to[:at]
	return old
}

// sorted returns the list in the order of its hashes. It leaves l as it is.
func (l *list[T]) sorted() list[T] {
	for i := 1; i < len(l.entries); i++ {
		if l.entries[i-1].hash > l.entries[i].hash {
			return list[T]{slices.SortedFunc(slices.Values(l.entries), func(a, b entry[T]) int { return cmp.Compare(a.hash, b.hash) }), l.names}
		}
	}
	return *l
}

// search returns the value of a key in a sorted list, or nil.
func (l *list[T]) search(hash uint64) *T {
	if i := sort.Search(len(l.entries), func(i int) bool { return l.entries[i].hash >= hash }); i < len(l.entries) && l.entries[i].hash == hash {
		return &l.entries[i].value
	}
	return nil
}

// eachOfBoth visits each key of two sorted lists once, in order. If both have it, twin is the second's value.
func eachOfBoth[T any](a, b *list[T], visit func(from *list[T], e *entry[T], twin *T)) {
	for i, j := 0, 0; i < len(a.entries) || j < len(b.entries); {
		switch {
		case j == len(b.entries) || i < len(a.entries) && a.entries[i].hash < b.entries[j].hash:
			visit(a, &a.entries[i], nil)
			i++
		case i == len(a.entries) || b.entries[j].hash < a.entries[i].hash:
			visit(b, &b.entries[j], nil)
			j++
		default:
			visit(a, &a.entries[i], &b.entries[j].value)
			i, j = i+1, j+1
		}
	}
}

// tally is a list with a hash table. It knows keys by their 64-bit hashes alone.
type tally[T any] struct {
	list[T]
	slots []uint32 // at or after hash&mask, an entry's tag and its index plus one; zero if free
}

// tag returns the bits of a hash that a slot has room for. They spare most probes a look at the entry.
func tag(hash uint64, slots int) uint32 { return uint32(hash) &^ uint32(slots-1) }

// probe returns the value of a key, or else nil and the slot that it would get.
func (t *tally[T]) probe(hash uint64) (*T, uint64) {
	slots, own := t.slots, tag(hash, len(t.slots))
	mask := uint64(len(slots) - 1)
	i := hash & mask
	for ; i < uint64(len(slots)) && slots[i] != 0; i = (i + 1) & mask {
		if n := uint(slots[i]^own) - 1; n < uint(len(t.entries)) && t.entries[n].hash == hash {
			return &t.entries[n].value, i
		}
	}
	return nil, i
}

// find returns the value of a key, or nil.
func (t *tally[T]) find(hash uint64) *T {
	v, _ := t.probe(hash)
	return v
}

// upsert returns the value of a key, adding the key if it is new.
func (t *tally[T]) upsert(hash uint64, name key.Name) *T {
	v, slot := t.probe(hash)
	if v == nil {
		return t.insert(hash, slot, append(t.names, name...))
	}
	return v
}

// upsertRow is upsert for the key of a row.
func (t *tally[T]) upsertRow(hash uint64, b key.Batch, row uint32) *T {
	v, slot := t.probe(hash)
	if v == nil {
		return t.insert(hash, slot, b.AppendName(t.names, int(row)))
	}
	return v
}

// insert adds a key in the slot that probe gave. Its name has been appended to t.names to give names.
func (t *tally[T]) insert(hash, slot uint64, names key.Name) *T {
	start, n := len(t.names), len(t.entries)+1
	if t.names = names; n > cap(t.entries) {
		size := nextSize(n + n/64)
		t.entries = append(make([]entry[T], 0, size), t.entries...)
		t.names = slices.Grow(names, min((len(names)+n-1)/n*(size-n), 3*len(names), flushBytes))
	}
	t.entries = append(t.entries, entry[T]{hash: hash, start: uint32(start), end: uint32(len(names))})
	if isCrowded(n, len(t.slots)) {
		t.relink(max(256, 4*len(t.slots)))
	} else {
		t.slots[slot] = tag(hash, len(t.slots)) | uint32(n)
	}
	return &t.entries[n-1].value
}

// nextSize returns room for at least n entries. Growing fourfold from the first size ends just past a full key sample.
func nextSize(n int) int {
	size := 72
	for size < n {
		size *= 4
	}
	return size
}

// isCrowded reports whether a table must grow. Probes mispredict at each collision, so it stays sparse while that is cheap.
func isCrowded(entries, slots int) bool {
	return 2*entries > slots || 8*entries > slots && slots < 1<<15
}

// reserve makes room for n entries in all, with names of the given size, so that the table need not grow by steps.
func (t *tally[T]) reserve(n, names int) {
	t.grow(max(0, n-len(t.entries)), max(0, names-len(t.names)))
	slots := max(256, len(t.slots))
	for isCrowded(n, slots) {
		slots *= 2
	}
	if slots > len(t.slots) {
		t.relink(slots)
	}
}

// index makes the tally that of a list in which no hash repeats.
func (t *tally[T]) index(l list[T]) {
	t.list, t.slots = l, nil
	t.reserve(len(l.entries), 0)
}

// relink makes the hash table anew, with the given slots.
func (t *tally[T]) relink(size int) {
	t.slots = kernel.Resize(t.slots, size)
	slots, mask := t.slots, uint64(size-1)
	clear(slots) // even if new: a fresh page that is read before it is written faults twice
	for n := range t.entries {
		hash := t.entries[n].hash
		i := hash & mask
		for slots[i] != 0 {
			i = (i + 1) & mask
		}
		slots[i] = tag(hash, size) | uint32(n+1)
	}
}

// keep drops the entries that fail a test.
func (t *tally[T]) keep(test func(*entry[T]) bool) {
	kept := t.entries[:0]
	for i := range t.entries {
		if e := &t.entries[i]; test(e) {
			kept = append(kept, *e)
		}
	}
	t.entries = kept
	t.compact()
}

// compact frees the names and the slots of entries that have been dropped.
func (t *tally[T]) compact() {
	t.packNames()
	t.relink(len(t.slots))
}

// packNames closes the gaps between names, which must be in the order of their entries.
func (l *list[T]) packNames() {
	size := uint32(0)
	for i := range l.entries {
		e := &l.entries[i]
		e.start, e.end = size, size+uint32(copy(l.names[size:], l.name(e)))
		size = e.end
	}
	l.names = l.names[:size]
}

func (t *tally[T]) reset() {
	if len(t.entries) > 0 {
		clear(t.slots)
	}
	t.clear()
}

// nthSmallest returns the value of rank n, from 0, and reorders values.
func nthSmallest(values []uint64, n int) uint64 {
	for {
		var differing uint64
		for _, v := range values {
			differing |= v ^ values[0]
		}
		if differing == 0 {
			return values[0]
		}
		// Keep the values that share the answer's top eight undecided bits.
		shift := max(0, bits.Len64(differing)-8)
		var counts [256]int
		for _, v := range values {
			counts[uint8(v>>shift)]++
		}
		digit := uint8(0)
		for ; n >= counts[digit]; digit++ {
			n -= counts[digit]
		}
		values = slices.DeleteFunc(values, func(v uint64) bool { return uint8(v>>shift) != digit })
	}
}

// countAtHome counts the rows whose keys are in the first slot that they could be, and returns the others.
func countAtHome(t *tally[int64], hashes []uint64, weights, rows []uint32) []uint32 {
	slots, entries, missed := t.slots, t.entries, 0
	if weights = weights[:len(hashes)]; len(slots) == 0 {
		return rows
	}
	for _, row := range rows {
		hash := hashes[row]
		if n := uint(slots[hash&uint64(len(slots)-1)]^tag(hash, len(slots))) - 1; n < uint(len(entries)) && entries[n].hash == hash {
			entries[n].value += int64(weights[row])
		} else {
			rows[missed] = row
			missed++
		}
	}
	return rows[:missed]
}
