package table

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/auron/auron/sample/storage"
	"github.com/auron/auron/sample/table/snapshot"
	"github.com/auron/auron/sketch/key"
	"github.com/auron/auron/sketch/spill"
)

// Pinned is some of a table's files as plain data, from which another machine
// can read them as they were listed, with the rows that were deleted then.
type Pinned struct {
	Anonymous  bool
	Root       string
	Partitions []Partition
	// Declared is set if the table declares its columns. Fields then has those,
	// and any dropped ones by which rows are deleted; a parent comes before its children.
	Declared bool
	Fields   []PinnedField
	Files    []PinnedFile
	ByValue  []PinnedValues
}

// PinnedField is a field without its pointers to others.
type PinnedField struct {
	Field snapshot.Field
	// Parent is an index in the Fields, or -1. Live is set if the parent, or the table, lists the field.
	Parent int
	Live   bool
}

// PinnedFile is a [File] without its store.
type PinnedFile struct {
	Address string
	Entry   storage.Entry
	Values  []*key.Value
	// Deleted is a portable Roaring bitmap of positions, or nil.
	Deleted  []byte
	ByValue  []int // indexes in the table's
	Sequence int64
}

// PinnedValues is a [snapshot.ValueDeletes], loaded.
type PinnedValues struct {
	Fields    []int
	DeletedAt map[string]int64
}

// Held is a file with the positions of its deleted rows.
type Held struct {
	*File
	Deleted *roaring64.Bitmap
}

// pinner numbers what files share.
type pinner struct {
	Pinned
	table   *Table
	fields  []*snapshot.Field
	byValue map[*snapshot.ValueDeletes]int
}

// Pin returns some of the table's files as plain data.
func (t *Table) Pin(ctx context.Context, files []Held) (Pinned, error) {
	p := pinner{Pinned: Pinned{Anonymous: t.Anonymous, Root: t.Root, Partitions: t.Partitions, Declared: t.Fields != nil}, table: t, byValue: map[*snapshot.ValueDeletes]int{}}
	for _, f := range t.Fields {
		p.field(f)
	}
	for _, f := range files {
		if err := p.add(ctx, f); err != nil {
			return Pinned{}, fmt.Errorf("%s: its deleted rows: %w", f.Name(), err)
		}
	}
	return p.Pinned, nil
}

// field returns a field's index, adding it and its children if it is new.
func (p *pinner) field(f *snapshot.Field) int {
	pinned, siblings := PinnedField{Field: *f, Parent: -1}, p.table.Fields
	if f.Parent != nil {
		pinned.Parent, siblings = p.field(f.Parent), f.Parent.Children
	}
	if at := slices.Index(p.fields, f); at >= 0 {
		return at
	}
	pinned.Field.Parent, pinned.Field.Children, pinned.Live = nil, nil, slices.Contains(siblings, f)
	at := len(p.fields)
	p.fields, p.Fields = append(p.fields, f), append(p.Fields, pinned)
	for _, child := range f.Children {
		p.field(child)
	}
	return at
}

func (p *pinner) add(ctx context.Context, f Held) (err error) {
	pinned := PinnedFile{Address: f.Address(), Entry: f.Entry, Values: f.Values}
	if !f.Deleted.IsEmpty() {
		if pinned.Deleted, err = f.Deleted.MarshalBinary(); err != nil {
			return err
		}
	}
	if f.Deletes != nil {
		pinned.Sequence = f.Deletes.Sequence
		for _, d := range f.Deletes.ByValue {
			at, err := p.values(ctx, d)
			if err != nil {
				return err
			}
			pinned.ByValue = append(pinned.ByValue, at)
		}
	}
	p.Files = append(p.Files, pinned)
	return nil
}

// values returns the index of some deletes, adding them if they are new.
func (p *pinner) values(ctx context.Context, d *snapshot.ValueDeletes) (int, error) {
	if at, known := p.byValue[d]; known {
		return at, nil
	}
	deletedAt, err := d.Load(ctx)
	if err != nil {
		return 0, err
	}
	values := PinnedValues{DeletedAt: deletedAt}
	for _, f := range d.Fields {
		values.Fields = append(values.Fields, p.field(f))
	}
	p.byValue[d], p.ByValue = len(p.ByValue), append(p.ByValue, values)
	return p.byValue[d], nil
}

var errBadPin = errors.New("the pinned files are inconsistent")

// pick returns the items at some indexes.
func pick[T any](items []T, indexes []int) (picked []T, err error) {
	for _, i := range indexes {
		if i < 0 || i >= len(items) {
			return nil, errBadPin
		}
		picked = append(picked, items[i])
	}
	return picked, nil
}

// Open returns the table of the pinned files, without a path or a format. It lists nothing.
func (p *Pinned) Open() (*Table, error) {
	t := &Table{Anonymous: p.Anonymous, Snapshot: snapshot.Snapshot{Partitions: p.Partitions}}
	if p.Declared {
		t.Fields = []*snapshot.Field{}
	}
	var fields []*snapshot.Field
	for _, pinned := range p.Fields {
		f, siblings := new(pinned.Field), &t.Fields
		if pinned.Parent >= len(fields) {
			return nil, errBadPin
		} else if pinned.Parent >= 0 {
			f.Parent = fields[pinned.Parent]
			siblings = &f.Parent.Children
		}
		if fields = append(fields, f); pinned.Live {
			*siblings = append(*siblings, f)
		}
	}
	byValue := make([]*snapshot.ValueDeletes, len(p.ByValue))
	for i, values := range p.ByValue {
		picked, err := pick(fields, values.Fields)
		if err != nil {
			return nil, err
		}
		byValue[i] = &snapshot.ValueDeletes{Fields: picked, Load: func(context.Context) (map[string]int64, error) { return values.DeletedAt, nil }}
	}
	locator := &storage.Locator{Anonymous: p.Anonymous}
	for _, pinned := range p.Files {
		f, err := pinned.open(locator, byValue)
		if err != nil {
			return nil, err
		}
		if t.Files.Append(f); len(f.Values) != len(p.Partitions) {
			return nil, errBadPin
		}
	}
	return t, nil
}

func (p PinnedFile) open(locator *storage.Locator, byValue []*snapshot.ValueDeletes) (f File, err error) {
	f.Entry, f.Values = p.Entry, p.Values
	if f.Store, _, err = locator.Locate(p.Address); err != nil || p.Deleted == nil && p.ByValue == nil {
		return f, err
	}
	f.Deletes = &snapshot.Deletes{Sequence: p.Sequence}
	if p.Deleted != nil {
		f.Deletes.Positions = []snapshot.Positions{{Source: pinnedRows{}, Place: string(p.Deleted)}}
	}
	f.Deletes.ByValue, err = pick(byValue, p.ByValue)
	return f, err
}

// pinnedRows reads positions whose place is their bitmap.
type pinnedRows struct{}

func (pinnedRows) Rows(_ context.Context, place *spill.Packer) (*roaring64.Bitmap, error) {
	rows := roaring64.New()
	return rows, rows.UnmarshalBinary(place.Bytes)
}
