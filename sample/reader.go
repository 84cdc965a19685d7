package sample

import (
	"bytes"
	"context"

	"github.com/auron/auron/sample/filter"
	"github.com/auron/auron/sketch"
	"github.com/auron/auron/sketch/key"
)

const (
	// batchRows is how many rows are decoded and hashed at a time: few enough
	// to stay in the processor's nearest caches.
	batchRows = 4096
	// blockRows is about the most rows in a block of a sketch, which keeps 12 bytes for each.
	blockRows = 1 << 18
)

// reader is one worker's means of reading pieces. It keeps its buffers from
// one to the next, and has one file open at a time.
type reader struct {
	plan      *Plan
	ahead     *prefetcher
	predicate filter.Predicate
	columns   lockstep // of the key
	tested    lockstep // of the filter, or of deletes
	codes     codeCounts
	file      *openFile // or nil
	inFile    int       // its index in the table
	deleted   unshelved

	// The rows of the piece that the current key has yet to read.
	rows    int
	passing int    // how many of them pass the filter, and are not deleted
	pass    []byte // 1 for each that does; nil if all do

	passBuf  []byte
	selected []uint32
	gathered key.Values
}

// open returns the file of a piece, which stays open for the next.
func (r *reader) open(ctx context.Context, pc piece) (*openFile, error) {
	if r.file == nil || r.inFile != pc.group.inFile {
		r.close()
		file, err := r.ahead.open(ctx, pc)
		if err != nil {
			return nil, err
		}
		r.file, r.inFile = file, pc.group.inFile
	}
	return r.file, nil
}

// close closes the file that is open, if there is a reader and it has one.
func (r *reader) close() {
	if r != nil && r.file != nil {
		r.file.close()
		r.file = nil
	}
}

// read feeds each key of a piece to its sink.
func (r *reader) read(ctx context.Context, pc piece, sinkOf func(key int) sketch.Sink) error {
	file, err := r.open(ctx, pc)
	if err != nil {
		return err
	}
	if file.Store.IsRemote() {
		defer r.close() // which frees what was fetched for the piece
	}
	var pass []byte
	passing := pc.rows
	if pc.group.filtered {
		if pass, err = r.passingRows(ctx, file, pc); err != nil {
			return err
		}
		passing = bytes.Count(pass, []byte{1})
	}
	for k := 0; k < len(r.plan.keyColumns) && passing > 0; k++ {
		r.rows, r.passing, r.pass = pc.rows, passing, pass
		if err := r.columns.open(r.plan, file, pc, r.plan.keyColumns[k]); err != nil {
			return err
		}
		if err := r.feed(sinkOf(k)); err != nil {
			return err
		}
	}
	return nil
}

// feed gives one key's rows to its sink. While the pages hold dictionary codes
// it only counts those; writers give up on a dictionary when it grows too
// large, and the rest then goes row by row.
func (r *reader) feed(sink sketch.Sink) error {
	if err := r.feedCodes(sink); err != nil {
		return err
	}
	for r.passing > 0 {
		blocks := (r.passing + blockRows - 1) / blockRows
		rows := r.passing / blocks
		sink.Begin(rows)
		for until := r.passing - rows; r.passing > until; {
			if err := r.feedBatch(sink); err != nil {
				return err
			}
		}
		sink.End()
	}
	return nil
}

func (r *reader) feedBatch(sink sketch.Sink) error {
	n, err := r.ready(batchRows)
	if err != nil {
		return err
	}
	first := r.columns.slots[0]
	if len(r.columns.slots) == 1 && r.pass == nil && first.Dictionary() == nil {
		values, err := first.cursor.ReadPresent(n)
		if err != nil {
			return r.columns.failure(first, err)
		}
		r.advance(n)
		r.columns.vectors[0] = values
		sink.AddNulls(n - values.Len())
		sink.Add(r.columns.vectors, nil)
		return nil
	}
	batch, err := r.next(n)
	if err != nil {
		return err
	}
	if v := &batch[0]; len(batch) == 1 && v.Index != nil {
		rows := len(v.Index)
		*v = key.Vector{Values: v.Present(&r.gathered)} // so that no other value is hashed
		sink.AddNulls(rows - v.Len())
	}
	sink.Add(batch, nil)
	return nil
}
