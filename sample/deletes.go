package sample

import (
	"context"
	"errors"
	"fmt"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/auron/auron/sample/parquet"
	"github.com/auron/auron/sample/table"
	"github.com/auron/auron/sample/table/snapshot"
	"github.com/auron/auron/sketch/kernel"
	"github.com/auron/auron/sketch/key"
	"github.com/auron/auron/sketch/spill"
)

// deletedRows is the rows of a row group that are deleted by position.
//
// Statistics hold for a group's live rows too, as these are among the rows
// that they describe. What they cannot tell is how many there are.
type deletedRows struct {
	at    spill.Extent // of their positions in the file, if there are any
	first int64        // the position of the group's first row
	count int64
}

// readDeleted returns the positions of a file's deleted rows, or nil.
func readDeleted(ctx context.Context, f *table.File, footer *parquet.Footer) (*roaring64.Bitmap, error) {
	if f.Deletes == nil {
		return nil, nil
	}
	var rows int64
	for group := range footer.RowGroups() {
		rows += footer.Rows(group)
	}
	positions, err := f.Deletes.Rows(ctx)
	if err == nil && !positions.IsEmpty() && positions.Maximum() >= uint64(rows) {
		err = errors.New("one lies beyond the file's last row")
	}
	if err != nil {
		return nil, fmt.Errorf("%s: its deleted rows: %w", f.Name(), err)
	}
	return positions, nil
}

// takeDeleted gives a group, which starts at a position in its file, its share of the file's deleted rows.
func (g *rowGroup) takeDeleted(shelf *spill.File, positions *roaring64.Bitmap, first int64) (err error) {
	if g.filtered = len(valueDeletes(g.file)) > 0; positions == nil || positions.IsEmpty() {
		return nil
	}
	own := roaring64.New()
	own.AddRange(uint64(first), min(uint64(first+g.rows), positions.Maximum()+1))
	if own.And(positions); !own.IsEmpty() {
		g.filtered, g.deleted.first, g.deleted.count = true, first, int64(own.GetCardinality())
		g.deleted.at, err = snapshot.Shelve(shelf, own)
	}
	return err
}

func valueDeletes(f *table.File) []*snapshot.ValueDeletes {
	if f.Deletes == nil {
		return nil
	}
	return f.Deletes.ByValue
}

// addDeleteColumns adds the columns by whose values rows are deleted.
func (s *schema) addDeleteColumns() error {
	if s.declared == nil {
		return nil
	}
	return s.table.Files.Each(func(f *table.File) error {
		for _, d := range valueDeletes(f) {
			s.deleteColumns(d)
		}
		return nil
	})
}

// deleteColumns returns the indexes of the columns that some deletes match on.
func (s *schema) deleteColumns(d *snapshot.ValueDeletes) []int {
	columns := make([]int, len(d.Fields))
	for i, f := range d.Fields {
		columns[i] = s.addField(f)
	}
	return columns
}

// liveRows returns 1 for each row of a piece that passes the filter and is not deleted.
func (r *reader) liveRows(ctx context.Context, file *openFile, pc piece) ([]byte, error) {
	g := pc.group
	if r.passBuf = kernel.Resize(r.passBuf, pc.rows); g.undecided {
		if err := r.applyFilter(file, pc); err != nil {
			return nil, err
		}
	} else {
		r.passBuf[0] = 1
		for n := 1; n < pc.rows; n *= 2 {
			copy(r.passBuf[n:], r.passBuf[:n])
		}
	}
	if err := r.strikePositions(pc); err != nil {
		return nil, err
	}
	for _, d := range valueDeletes(g.file) {
		if err := r.strikeValues(ctx, file, pc, d); err != nil {
			return nil, err
		}
	}
	return r.passBuf, nil
}

// unshelved is the positions that a reader last needed.
type unshelved struct {
	at        spill.Extent
	positions *roaring64.Bitmap
}

// strikePositions zeroes in passBuf the rows that are deleted by position.
func (r *reader) strikePositions(pc piece) error {
	d := pc.group.deleted
	if d.count == 0 {
		return nil
	}
	if r.deleted.at != d.at {
		positions, err := snapshot.Unshelve(r.plan.deleted, d.at)
		if err != nil {
			return err
		}
		r.deleted = unshelved{d.at, positions}
	}
	start, pass := uint64(d.first+pc.first), r.passBuf
	each := r.deleted.positions.Iterator()
	for each.AdvanceIfNeeded(start); each.HasNext(); {
		at := each.Next() - start
		if at >= uint64(len(pass)) {
			break
		}
		pass[at] = 0
	}
	return nil
}

// strikeValues zeroes in passBuf the rows whose values were deleted after the file was written.
func (r *reader) strikeValues(ctx context.Context, file *openFile, pc piece, d *snapshot.ValueDeletes) error {
	deletedAt, err := d.Load(ctx)
	if err != nil {
		return err
	}
	var name key.Name
	return r.tested.eachBatch(r.plan, file, pc, r.plan.deleteColumns(d), func(batch key.Batch, done int) bool {
		pass := r.passBuf[done:][:batch.Rows()]
		for row := range pass {
			if name = batch.AppendName(name[:0], row); pass[row] == 1 && deletedAt[string(name)] > file.Deletes.Sequence {
				pass[row] = 0
			}
		}
		return true
	})
}
