package sample

import (
	"bytes"

	"github.com/auron/auron/sketch/kernel"
	"github.com/auron/auron/sketch/key"
)

// applyFilter sets passBuf to 1 for each row of a piece that passes the filter.
func (r *reader) applyFilter(file *openFile, pc piece) (err error) {
	if r.predicate == nil {
		if r.predicate, err = r.plan.predicate(); err != nil {
			return err
		}
	}
	return r.tested.eachBatch(r.plan, file, pc, r.plan.filterColumns, func(batch key.Batch, done int) bool {
		r.predicate.Apply(batch, r.passBuf[done:][:batch.Rows()])
		return true
	})
}

// eachBatch visits some columns of a piece, with the number of rows before each batch, until visit returns false.
func (l *lockstep) eachBatch(p *Plan, file *openFile, pc piece, columns []int, visit func(batch key.Batch, done int) bool) error {
	if err := l.open(p, file, pc, columns); err != nil {
		return err
	}
	for done := 0; done < pc.rows; {
		n, err := l.ready(min(pc.rows-done, batchRows))
		if err != nil {
			return err
		}
		batch, err := l.read(n)
		if err != nil || !visit(batch, done) {
			return err
		}
		done += n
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
	r.selected = kernel.Passing(kernel.Resize(r.selected, n), r.pass[:n])
	r.pass, r.passing = r.pass[n:], r.passing-len(r.selected)
	return r.selected
}

// next reads n ready rows and returns those that pass the filter.
func (r *reader) next(n int) (key.Batch, error) {
	batch, err := r.columns.read(n)
	if selected := r.advance(n); err == nil && selected != nil && len(selected) < n {
		for i, s := range r.columns.slots {
			if index := batch[i].Index; index == nil {
				batch[i].Index = selected
			} else {
				s.index = kernel.Resize(s.index, batchRows)[:len(selected)]
				kernel.Gather(s.index, index, selected)
				batch[i].Index = s.index
			}
		}
	}
	return batch, err
}
