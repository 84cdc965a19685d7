package sample

import (
	"cmp"
	"context"

	"github.com/auron/auron/sketch"
)

// pass feeds each piece's keys to sinks, of which each worker has one per key.
// After each piece it takes a result from them, and commits it in order.
type pass[S sketch.Sink, T any] struct {
	newSink func(key int) S
	take    func([]S) T
	commit  func(pc piece, result T) error
}

func (s pass[S, T]) read(ctx context.Context, p *Plan, r reading) error {
	m := p.startMeter(ReadingRows, r.rows, 1)
	defer m.end()
	return r.batches(func(pieces []piece) error { return s.readBatch(ctx, p, pieces, m) })
}

func (s pass[S, T]) readBatch(ctx context.Context, p *Plan, pieces []piece, m *meter) error {
	ahead := p.fetchAhead(ctx, pieces)
	defer ahead.stop()
	starts := p.tasks(pieces)
	n := len(starts) - 1
	workers := make([]scanWorker[S], min(p.Workers, n))
	defer func() {
		for _, w := range workers {
			w.close()
		}
	}()
	within := scanBudget[S, []T](p, func(task int) *rowGroup { return pieces[starts[task]].group }, workers)
	return inOrderWithin(ctx, p.Workers, n, within, func(ctx context.Context, id, task int) (results []T, err error) {
		w := &workers[id]
		if w.reader == nil {
			w.reader = &reader{plan: p, ahead: ahead}
			for k := range p.keyColumns {
				w.sinks = append(w.sinks, s.newSink(k))
				w.fed = append(w.fed, p.adapt(w.sinks[k]))
			}
		}
		w.columns.forget()
		w.tested.forget()
		for _, pc := range pieces[starts[task]:starts[task+1]] {
			if err := cmp.Or(w.read(ctx, pc, func(k int) sketch.Sink { return w.fed[k] }), w.failure()); err != nil {
				return nil, err
			}
			m.add(int64(pc.rows))
			results = append(results, s.take(w.sinks))
		}
		return results, nil
	}, func(task int, results []T) error {
		for i, result := range results {
			if err := s.commit(pieces[starts[task]+i], result); err != nil {
				return err
			}
		}
		return nil
	})
}
