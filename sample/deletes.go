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
)

// deletedRows is the rows of a row group that are deleted by position.
//
// Statistics hold for a group's live rows too, as these are among the rows
// that they describe. What they cannot tell is how many there are.
type deletedRows struct {
	positions *roaring64.Bitmap // in the file; nil if the group has none
	first     int64             // the position of the group's first row
	count     int64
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

// takeDeleted gives a group, which starts at a position in its file, its share
// of the file's deleted rows. It returns the most rows that can be live.
func (g *rowGroup) takeDeleted(positions *roaring64.Bitmap, first int64) int64 {
	if positions == nil || g.rows == 0 {
		return g.rows
	}
	n := positions.Rank(uint64(first + g.rows - 1))
	if first > 0 {
		n -= positions.Rank(uint64(first - 1))
	}
	if n > 0 {
		g.deleted = deletedRows{positions, first, int64(n)}
	}
	g.filtered = n > 0 || len(valueDeletes(g.file)) > 0
	return g.rows - int64(n)
}

func valueDeletes(f *table.File) []snapshot.ValueDeletes {
	if f.Deletes == nil {
		return nil
	}
	return f.Deletes.ByValue
}

// addDeleteColumns adds the columns by whose values rows are deleted.
func (s *schema) addDeleteColumns() {
	for i := range s.table.Files {
		for _, d := range valueDeletes(&s.table.Files[i]) {
			s.deleteColumns(d)
		}
	}
}

// deleteColumns returns the indexes of the columns that some deletes match on.
func (s *schema) deleteColumns(d snapshot.ValueDeletes) []int {
	columns := make([]int, len(d.Fields))
	for i, f := range d.Fields {
		columns[i] = s.addField(f)
	}
	return columns
}

// liveRows returns 1 for each row of a piece that passes the filter and is not deleted.
func (r *reader) liveRows(ctx context.Context, file *openFile, pc piece) ([]byte, error) {
	g := &r.plan.groups[pc.group]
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
	g.deleted.strike(r.passBuf, pc.first)
	for _, d := range valueDeletes(g.file) {
		if err := r.strikeValues(ctx, file, pc, d); err != nil {
			return nil, err
		}
	}
	return r.passBuf, nil
}

// strike zeroes the deleted rows in a mask that starts at a row of the group.
func (d deletedRows) strike(pass []byte, row int64) {
	if d.positions == nil {
		return
	}
	start := uint64(d.first + row)
	each := d.positions.Iterator()
	for each.AdvanceIfNeeded(start); each.HasNext(); {
		at := each.Next() - start
		if at >= uint64(len(pass)) {
			return
		}
		pass[at] = 0
	}
}

// strikeValues zeroes in passBuf the rows whose values were deleted after the file was written.
func (r *reader) strikeValues(ctx context.Context, file *openFile, pc piece, d snapshot.ValueDeletes) error {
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
