package sketch

import (
	"bytes"
	"slices"

	"github.com/auron/auron/sketch/spill"
)

const (
	// wholeKeys is the most keys of a file that are kept as they were read. Packing them slows
	// a merge, but one of three large keys would take 300 MiB.
	wholeKeys = 2
	// packedMemory is how many bytes of packed keys an archive holds before it uses the disk.
	packedMemory = 8 << 20
)

// Archive is the profile of a table in memory that does not grow with its
// keys. It keeps them packed, most in a temporary file, and gives them out one
// at a time. The zero value is empty. It is not safe for concurrent use.
type Archive struct {
	// Facts is the table's profile without its Keys.
	Facts Table

	keys  []Packed
	held  int // the bytes of their data
	spill spill.File
}

// Packed is the profile of one key, encoded as it is in a file.
type Packed struct {
	// profile has only what head gives, unless the key is whole: it then has neither data nor a place in the spill.
	profile *Profile
	data    []byte
	at      spill.Extent
}

func (k Packed) isWhole() bool { return k.data == nil && k.at.Size() == 0 }

// Pack encodes a profile for [Archive.Add].
func (p *Profile) Pack() (Packed, error) {
	if p.isAdapted() {
		return Packed{}, errAdapted
	}
	var w writer
	writeSections(&w, keySections, p)
	return Packed{profile: p.head(), data: w.data}, nil
}

// head returns enough of a profile to find it by name, and to tell whether it can be merged.
func (p *Profile) head() *Profile {
	head := &Profile{Columns: p.Columns, Types: p.Types, partitions: p.partitions, rows: p.rows}
	if p.IsSampled() {
		head.inferred = new(inference)
	}
	return head
}

// ArchiveOf returns an archive that shares a table's profiles, and leaves them in memory.
func ArchiveOf(t *Table) *Archive {
	a := &Archive{Facts: *t}
	a.Facts.Keys = nil
	for _, p := range t.Keys {
		a.keys = append(a.keys, Packed{profile: p})
	}
	return a
}

// Add appends a key.
func (a *Archive) Add(key Packed) (err error) {
	if a.held+len(key.data) <= packedMemory {
		a.held, key.data = a.held+len(key.data), bytes.Clone(key.data) // which sheds its spare room
	} else if key.at, err = a.spill.Write(key.data); err == nil {
		key.data = nil
	}
	a.keys = append(a.keys, key)
	return err
}

// Close frees the temporary file. The keys are then gone, but not the Facts, nor any part that was given out.
func (a *Archive) Close() {
	a.spill.Close()
	a.keys, a.held = nil, 0
}

// index returns the table with no more of its keys than is in memory.
func (a *Archive) index() *Table {
	t := a.Facts
	for _, key := range a.keys {
		t.Keys = append(t.Keys, key.profile)
	}
	return &t
}

// KeyNames returns the name of each key.
func (a *Archive) KeyNames() []string { return a.index().KeyNames() }

// Partitions returns the number of reducers. There must be a key.
func (a *Archive) Partitions() int { return a.keys[0].profile.partitions }

// Keep leaves the archive only the keys at some indexes, in that order.
func (a *Archive) Keep(indexes []int) {
	all := slices.Clone(a.keys)
	a.keys = a.keys[:0]
	for _, k := range indexes {
		a.keys = append(a.keys, all[k])
	}
}

// bytesOf returns the sections of a key that is not whole, for the caller to keep.
func (a *Archive) bytesOf(key Packed) ([]byte, error) {
	if key.data != nil {
		return bytes.Clone(key.data), nil
	}
	return a.spill.Read(key.at)
}

func (a *Archive) profile(k int) (*Profile, error) {
	if a.keys[k].isWhole() {
		return a.keys[k].profile, nil
	}
	data, err := a.bytesOf(a.keys[k])
	if err != nil {
		return nil, err
	}
	p := new(Profile)
	return p, readSections(data, keySections, p)
}

// Part returns the table with its k'th key alone. A change to that profile may
// or may not reach the archive: see [Archive.Update].
func (a *Archive) Part(k int) (*Table, error) {
	p, err := a.profile(k)
	if err != nil {
		return nil, err
	}
	t := a.Facts
	t.Keys = []*Profile{p}
	return &t, nil
}

// Whole returns the table with all of its keys, which take some MiB each, and closes the archive.
func (a *Archive) Whole() (t *Table, err error) {
	defer a.Close()
	t = a.index()
	for k := range t.Keys {
		if t.Keys[k], err = a.profile(k); err != nil {
			return nil, err
		}
	}
	return t, nil
}

// Update has a function change the profile of each key. After an error the archive is of no use.
func (a *Archive) Update(change func(k int, p *Profile) error) error {
	next := Archive{Facts: a.Facts}
	defer func() { a.Close(); *a = next }()
	for k, key := range a.keys {
		p, err := a.profile(k)
		if err == nil {
			err = change(k, p)
		}
		if err == nil && !key.isWhole() {
			key, err = p.Pack()
		}
		if err == nil {
			err = next.Add(key)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Merge is [Table.Merge]. If a temporary file fails, the archive is of no use.
func (a *Archive) Merge(other *Archive) error {
	merged := a.index()
	if err := merged.mergeFacts(other.index()); err != nil {
		return err
	}
	a.Facts = *merged
	a.Facts.Keys = nil
	names := other.KeyNames()
	return a.Update(func(_ int, p *Profile) error {
		more, err := other.profile(FindKey(names, p.Name()))
		if err != nil {
			return err
		}
		return p.mergeKey(more)
	})
}
