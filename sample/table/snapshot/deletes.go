package snapshot

import (
	"context"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
)

// Deletes says which rows of a file are deleted. It reads nothing until it is asked.
type Deletes struct {
	Positions []Positions
	ByValue   []ValueDeletes
	// Sequence is the file's age: only values deleted at a greater number apply to it.
	Sequence int64
}

// Positions reads deleted rows by their number in the file, from zero. The caller must not change them.
type Positions func(context.Context) (*roaring64.Bitmap, error)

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
	for _, load := range d.Positions {
		rows, err := load(ctx)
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
