package snapshot

import (
	"fmt"
	"strings"

	"github.com/auron/auron/sample/parquet"
	"github.com/auron/auron/sketch/key"
)

// Cell is a value in a column. A row has several if the column is repeated.
type Cell struct {
	key.Value
	Row int // in the row group
}

// Cells reads the cells of a leaf in a row group, some rows at a time.
type Cells struct {
	cursor           parquet.Cursor
	leaf             *parquet.Leaf
	group, row, rows int
	unread           int64

	// Of the cells that have been read and not visited:
	definitions, repetitions []uint32
	values                   key.Vector
	next                     int // in values

	levels [2][levelRun]uint32
	last   string
}

// Cells starts on a leaf in a row group.
func (c *Columns) Cells(group int, leaf *parquet.Leaf) (*Cells, error) {
	chunk, err := c.Chunk(group, leaf)
	if err != nil {
		return nil, err
	}
	cells := &Cells{leaf: leaf, group: group, row: -1, rows: int(c.Rows(group)), unread: chunk.Values}
	cells.cursor.Open(c.file, chunk, leaf.Type)
	return cells, c.checkDensity(leaf, chunk.Values, cellsPerByte)
}

// Until visits the cells that are left before a row. Their Bytes may be kept.
func (c *Cells) Until(end int, visit func(Cell)) error {
	for c.unread > 0 || len(c.definitions) > 0 {
		if err := c.fill(); err != nil {
			return err
		}
		if c.repetitions[0] == 0 {
			if c.row+1 == end && end < c.rows {
				return nil
			}
			c.row++
		}
		if c.row < 0 || c.row >= c.rows {
			return fmt.Errorf("row group %d has more rows than the footer declares", c.group)
		}
		cell := Cell{key.Null, c.row}
		if c.leaf.IsPresent(c.definitions[0]) {
			if cell.Value = c.values.Row(c.next); cell.Bytes != c.last {
				c.last = strings.Clone(cell.Bytes)
			}
			cell.Bytes, c.next = c.last, c.next+1
		}
		c.definitions, c.repetitions = c.definitions[1:], c.repetitions[1:]
		visit(cell)
	}
	if c.row+1 < c.rows {
		return fmt.Errorf("row group %d has fewer rows than the footer declares", c.group)
	}
	return nil
}

// fill reads more cells, unless some are waiting.
func (c *Cells) fill() error {
	if len(c.definitions) > 0 {
		return nil
	}
	n, err := c.cursor.Ready()
	if err != nil {
		return err
	}
	n = min(n, levelRun)
	c.definitions, c.repetitions, c.next, c.unread = c.levels[0][:n], c.levels[1][:n], 0, c.unread-int64(n)
	c.values, err = c.cursor.ReadLevels(c.definitions, c.repetitions)
	return err
}
