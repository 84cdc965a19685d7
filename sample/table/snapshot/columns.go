package snapshot

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/auron/auron/sample/parquet"
	"github.com/auron/auron/sample/storage"
	"github.com/auron/auron/sketch/key"
)

const (
	// smallFile is the size up to which one read of it all beats a read for each column.
	smallFile = 4 << 20
	levelRun  = 1024
	// What is read here is kept, so a file may have only freeCells
	// values in a column, and so many more for each of its bytes. The rows of a
	// checkpoint all differ, while deleted positions can be a plain sequence.
	freeCells, cellsPerByte, rowsPerByte = 1 << 20, 64, 1 << 12
)

// Columns is a Parquet file of a table's metadata: a checkpoint, or a list of
// deleted rows. It is read a column at a time. Its errors do not name the file.
type Columns struct {
	*parquet.Footer
	file     io.ReaderAt
	size     int64
	declared map[*parquet.Leaf]int64 // the values read of each, or under nil the rows
}

// ReadColumns opens a file, calls a function for each of its row groups, and closes it.
func ReadColumns(ctx context.Context, f storage.File, each func(c *Columns, group int) error) error {
	c := &Columns{size: f.Size, declared: map[*parquet.Leaf]int64{}}
	if f.Size <= smallFile {
		data, err := f.ReadAll(ctx)
		if err != nil {
			return err
		}
		c.file = bytes.NewReader(data)
	} else {
		reader, err := f.Store.Open(ctx, f.Entry)
		if err != nil {
			return err
		}
		defer func() { _ = reader.Close() }() // nothing was written
		c.file = reader
	}
	var err error
	c.Footer, err = parquet.ReadFooter(c.file, f.Size)
	for group := 0; err == nil && group < c.RowGroups(); group++ {
		err = each(c, group)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", f.Name(), err)
	}
	return nil
}

// checkDensity refuses to read more values than the file can plausibly hold.
func (c *Columns) checkDensity(leaf *parquet.Leaf, values, perByte int64) error {
	c.declared[leaf] += values
	if values, most := c.declared[leaf], freeCells+c.size*perByte; values > most {
		return fmt.Errorf("a column declares %d values, over the limit of %d for a file of this size", values, most)
	}
	return nil
}

// Find returns the node at a path of names, or nil.
func (c *Columns) Find(path ...string) *parquet.Node {
	node := &parquet.Node{Children: c.Schema.Fields}
	for _, name := range path {
		i := slices.IndexFunc(node.Children, func(n *parquet.Node) bool { return n.Name == name })
		if i < 0 {
			return nil
		}
		node = node.Children[i]
	}
	return node
}

// EachRow visits the values that each row of a group has in some scalar
// fields. They last only until the visit ends.
func (c *Columns) EachRow(group int, fields []*Field, visit func(key.Key) error) error {
	if err := c.checkDensity(nil, c.Rows(group), rowsPerByte); err != nil {
		return err
	}
	cursors := make([]parquet.Cursor, len(fields))
	for i, f := range fields {
		leaf, err := f.Leaf(c.Schema)
		if leaf == nil {
			return cmp.Or(err, fmt.Errorf("column %s is missing", f.Path()))
		}
		chunk, err := c.Chunk(group, leaf)
		if err != nil {
			return err
		}
		cursors[i].Open(c.file, chunk, f.Type)
	}
	batch, row := make(key.Batch, len(fields)), make(key.Key, len(fields))
	for left := c.Rows(group); left > 0; left -= int64(batch.Rows()) {
		n := levelRun
		for i := range cursors {
			ready, err := cursors[i].Ready()
			if err != nil {
				return err
			}
			n = min(n, ready)
		}
		for i := range cursors {
			var err error
			if batch[i], err = cursors[i].Read(n); err != nil {
				return err
			}
		}
		for r := range n {
			for i := range row {
				row[i] = batch[i].Row(r)
			}
			if err := visit(row); err != nil {
				return err
			}
		}
	}
	return nil
}
