package sample

import (
	"io"
	"math"

	"github.com/auron/auron/sample/parquet"
	"github.com/auron/auron/sketch/kernel"
	"github.com/auron/auron/sketch/key"
)

// source gives the values of one column in a piece. A [parquet.Cursor] is
// one, and documents the methods.
type source interface {
	Ready() (int, error)
	Dictionary() *key.Vector
	Read(n int) (key.Vector, error)
	Tally(most int, counts []uint32) (int, error)
	Skip(n int64) error
}

// constant is the source of a column that has one value, or only NULLs.
// Either way each row's index is zero.
type constant struct{ dictionary key.Vector }

// zeros is never written.
var zeros [batchRows]uint32

func (c *constant) open(t key.Type, v key.Value) {
	c.dictionary.Reset()
	if c.dictionary.Dictionary = parquet.NewDictionary(); !v.Null {
		c.dictionary.Append(t, v)
	}
}

func (c *constant) Ready() (int, error)     { return math.MaxInt32, nil }
func (c *constant) Dictionary() *key.Vector { return &c.dictionary }
func (c *constant) Skip(int64) error        { return nil }

func (c *constant) Read(n int) (key.Vector, error) {
	v := c.dictionary
	v.Index = zeros[:n]
	return v, nil
}

func (c *constant) Tally(n int, counts []uint32) (int, error) {
	counts[0] += uint32(n)
	return n, nil
}

// slot is a reusable place for one of the columns that are read side by side.
type slot struct {
	source
	column   int // in Plan.columns
	cursor   parquet.Cursor
	constant constant
	index    []uint32 // scratch for a selection of its rows
}

// lockstep reads several columns of a piece side by side.
type lockstep struct {
	plan    *Plan
	group   *rowGroup
	slots   []*slot
	spare   []*slot
	vectors key.Batch
	skim    int // as for [parquet.Cursor.Skim], or zero
}

// open starts on the given columns, at a piece's first row. For a window of a
// sample, it reads on from where it is if it can, unless forget has been called.
func (l *lockstep) open(p *Plan, file io.ReaderAt, pc piece, columns []int) error {
	for len(l.spare) < len(columns) {
		l.spare = append(l.spare, new(slot))
	}
	sameGroup, opened := pc.window > 0 && l.group == pc.group, len(l.slots)
	l.plan, l.group, l.slots = p, pc.group, l.spare[:len(columns)]
	l.vectors = kernel.Resize(l.vectors, len(columns))
	for i, s := range l.slots {
		c, t := &l.group.chunks[columns[i]], p.columns[columns[i]].typ
		switch {
		case c.Leaf == nil:
			s.source = &s.constant
			s.constant.open(t, c.constant())
		case sameGroup && i < opened && s.column == columns[i] && s.cursor.Position() <= pc.first:
			s.cursor.Reattach(file)
		default:
			s.source = &s.cursor
			s.cursor.Open(file, c.Chunk, t)
			s.cursor.Skim(l.skim)
		}
		if s.column = columns[i]; pc.window > 0 && c.Leaf != nil {
			if err := s.cursor.Leap(pc.first); err != nil {
				return l.failure(s, err)
			}
		}
	}
	if pc.window > 0 {
		return nil
	}
	return l.skip(pc.first)
}

// forget makes the next open start afresh, so that what is read does not depend on a worker's earlier tasks.
func (l *lockstep) forget() { l.group = nil }

func (l *lockstep) failure(s *slot, err error) error {
	if err == nil {
		return nil
	}
	return l.plan.failure(l.group, s.column, err)
}

func (l *lockstep) skip(rows int64) error {
	for _, s := range l.slots {
		if err := s.Skip(rows); err != nil {
			return l.failure(s, err)
		}
	}
	return nil
}

// ready returns how many rows, up to the given number, every column has ready.
func (l *lockstep) ready(rows int) (int, error) {
	for _, s := range l.slots {
		n, err := s.Ready()
		if err != nil {
			return 0, l.failure(s, err)
		}
		rows = min(rows, n)
	}
	return rows, nil
}

// read takes at most batchRows ready rows.
func (l *lockstep) read(rows int) (key.Batch, error) {
	for i, s := range l.slots {
		var err error
		if l.vectors[i], err = s.Read(rows); err != nil {
			return nil, l.failure(s, err)
		}
	}
	return l.vectors, nil
}
