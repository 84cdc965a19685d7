package snapshot

import (
	"context"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/auron/auron/sketch/spill"
)

// Deletes says which rows of a file are deleted. It reads nothing until it is asked.
type Deletes struct {
	Positions []Positions
	ByValue   []*ValueDeletes
	// Sequence is the file's age: only values deleted at a greater number apply to it.
	Sequence int64
}

// Positions is some deleted rows, by their number in the file, from zero.
type Positions struct {
	Source PositionSource
	// Place tells the source which rows these are. See [Place].
	Place string
}

// PositionSource reads the [Positions] of many files. It must be comparable.
type PositionSource interface {
	Rows(ctx context.Context, place *spill.Packer) (*roaring64.Bitmap, error)
}

// Place packs some texts and then some numbers, for a [PositionSource] to take in that order.
func Place(texts []string, numbers ...int64) string {
	var p spill.Packer
	p.PutStrings(texts...)
	p.Put(numbers...)
	return string(p.Bytes)
}

// ValueDeletes deletes the rows that have certain values in some fields. NULL matches NULL.
type ValueDeletes struct {
	Fields []*Field
	// Load returns the sequence number at which each [key.Name] was last deleted.
	// It reads them once, however many files share them.
	Load func(context.Context) (map[string]int64, error)
}

// Rows returns the rows that are deleted by position.
func (d *Deletes) Rows(ctx context.Context) (*roaring64.Bitmap, error) {
	all := roaring64.New()
	for _, some := range d.Positions {
		rows, err := some.Source.Rows(ctx, &spill.Packer{Bytes: []byte(some.Place)})
		if err != nil {
			return nil, err
		}
		if len(d.Positions) == 1 {
			return rows, nil
		}
		all.Or(rows)
	}
	return all, nil
}

func (d *Deletes) pack(p *spill.Packer) {
	spill.PutSlice(p, d.Positions, func(some Positions) {
		p.PutShared(some.Source)
		p.PutStrings(some.Place)
	})
	spill.PutSlice(p, d.ByValue, func(some *ValueDeletes) { p.PutShared(some) })
	p.Put(d.Sequence)
}

func unpackDeletes(p *spill.Packer) *Deletes {
	return &Deletes{
		Positions: spill.TakeSlice(p, func() Positions { return Positions{spill.TakeShared[PositionSource](p), p.TakeString()} }),
		ByValue:   spill.TakeSlice(p, func() *ValueDeletes { return spill.TakeShared[*ValueDeletes](p) }),
		Sequence:  p.Take(),
	}
}

// ShelfRoom is how many bytes of positions a file for [Shelve] should keep in memory.
const ShelfRoom = 8 << 20

// Shelve puts positions away in a file.
func Shelve(f *spill.File, rows *roaring64.Bitmap) (spill.Extent, error) {
	data, err := rows.ToBytes()
	if err != nil {
		return spill.Extent{}, err
	}
	return f.Write(data)
}

// Unshelve returns what Shelve put away.
func Unshelve(f *spill.File, at spill.Extent) (*roaring64.Bitmap, error) {
	data, err := f.Read(at)
	if err != nil {
		return nil, err
	}
	rows := roaring64.New()
	_, err = rows.FromUnsafeBytes(data) // which it copies before any change
	return rows, err
}
