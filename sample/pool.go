package sample

import (
	"context"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// backlog is how many results per worker may wait for an earlier one.
const backlog = 4

// inOrder runs tasks 0 to n-1 on numbered workers, and commits their results
// one at a time in the order of the tasks. That order is what makes a scan,
// and the error that it reports, the same at any number of workers.
func inOrder[T any](ctx context.Context, workers, n int,
	run func(ctx context.Context, worker, task int) (T, error), commit func(task int, result T) error,
) error {
	type outcome struct {
		result T
		err    error
	}
	var (
		taken     atomic.Int64
		mu        sync.Mutex
		waiting   = map[int]outcome{}
		committed int
	)
	room := make(chan struct{}, backlog*workers)
	finish := func(task int, o outcome) error {
		mu.Lock()
		defer mu.Unlock()
		waiting[task] = o
		for o, ok := waiting[committed]; ok; o, ok = waiting[committed] {
			delete(waiting, committed)
			if o.err == nil {
				o.err = commit(committed, o.result)
			}
			if o.err != nil {
				return o.err
			}
			committed++
			<-room
		}
		return nil
	}
	group, groupCtx := errgroup.WithContext(ctx)
	for worker := range min(workers, n) {
		group.Go(func() error {
			for groupCtx.Err() == nil {
				select {
				case room <- struct{}{}:
				case <-groupCtx.Done():
					continue
				}
				task := int(taken.Add(1)) - 1
				if task >= n {
					<-room
					return nil
				}
				result, err := run(groupCtx, worker, task)
				if err := finish(task, outcome{result, err}); err != nil {
					return err
				}
			}
			return groupCtx.Err()
		})
	}
	if err := group.Wait(); ctx.Err() == nil {
		return err
	}
	return ctx.Err()
}
