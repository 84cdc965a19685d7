package sample

import (
	"bytes"
	"context"

	"github.com/auron/auron/sample/filter"
	"github.com/auron/auron/sketch"
	"github.com/auron/auron/sketch/kernel"
	"github.com/auron/auron/sketch/key"
)

const (
	// batchRows is how many rows are decoded and hashed at a time: few enough
	// to stay in the processor's first cache.
	batchRows = 1024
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

	// The rows of the piece that the current key has yet to read.
	rows    int
	passing int    // how many of them pass the filter, and are not deleted
	pass    []byte // 1 for each that does; nil if all do

	passBuf  []byte
	selected []uint32
	gathered key.Values
}

// read feeds each key of a piece to its sink.
func (r *reader) read(ctx context.Context, pc piece, sinkOf func(key int) sketch.Sink) error {
	g := &r.plan.groups[pc.group]
	file, err := r.ahead.open(ctx, pc)
	if err != nil {
		return err
	}
	defer file.close()
	var pass []byte
	passing := pc.rows
	if g.filtered {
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

// applyFilter sets passBuf to 1 for each row of a piece that passes the filter.
func (r *reader) applyFilter(file *openFile, pc piece) (err error) {
	if r.predicate == nil {
		if r.predicate, err = r.plan.predicate(); err != nil {
			return err
		}
	}
	return r.eachBatch(file, pc, r.plan.filterColumns, func(batch key.Batch, pass []byte) { r.predicate.Apply(batch, pass) })
}

// eachBatch visits all rows of some columns in a piece, with their part of passBuf.
func (r *reader) eachBatch(file *openFile, pc piece, columns []int, visit func(batch key.Batch, pass []byte)) error {
	if err := r.tested.open(r.plan, file, pc, columns); err != nil {
		return err
	}
	for rest := r.passBuf; len(rest) > 0; {
		n, err := r.tested.ready(min(len(rest), batchRows))
		if err != nil {
			return err
		}
		batch, err := r.tested.read(n)
		if err != nil {
			return err
		}
		visit(batch, rest[:n])
		rest = rest[n:]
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

// ready skips any long run of rows that fail the filter, and returns how many
// rows, up to the given number, can be read next.
func (r *reader) ready(most int) (int, error) {
	if failing := bytes.IndexByte(r.pass, 1); failing >= batchRows {
		if err := r.columns.skip(int64(failing)); err != nil {
			return 0, err
		}
		r.rows, r.pass = r.rows-failing, r.pass[failing:]
	}
	return r.columns.ready(min(most, r.rows))
}

// advance moves past n rows. Given a filter, it returns those of them that pass.
func (r *reader) advance(n int) []uint32 {
	if r.rows -= n; r.pass == nil {
		r.passing -= n
		return nil
	}
	r.selected = kernel.Resize(r.selected, n)
	selected, count := r.selected, 0
	for row, passes := range r.pass[:n] {
		selected[count] = uint32(row)
		count += int(passes)
	}
	r.pass, r.passing = r.pass[n:], r.passing-count
	return selected[:count]
}

// next reads n ready rows and returns those that pass the filter.
func (r *reader) next(n int) (key.Batch, error) {
	batch, err := r.columns.read(n)
	if selected := r.advance(n); err == nil && selected != nil && len(selected) < n {
		for i, s := range r.columns.slots {
			s.index = kernel.Resize(s.index, batchRows)[:len(selected)]
			if index := batch[i].Index; index == nil {
				copy(s.index, selected)
			} else {
				for j, row := range selected {
					s.index[j] = index[row]
				}
			}
			batch[i].Index = s.index
		}
	}
	return batch, err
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
		*v = r.gather(v)
		sink.AddNulls(rows - v.Len())
	}
	sink.Add(batch, nil)
	return nil
}

// gather returns the rows of v that are not NULL, with no Index, so that no
// other value is hashed.
func (r *reader) gather(v *key.Vector) key.Vector {
	out := &r.gathered
	out.Words, out.Spans, out.Data = out.Words[:0], out.Spans[:0], v.Data
	for _, i := range v.Index {
		if int(i) < len(v.Words) {
			out.Words = append(out.Words, v.Words[i])
		} else if int(i) < len(v.Spans) {
			out.Spans = append(out.Spans, v.Spans[i])
		}
	}
	return key.Vector{Values: *out}
}
