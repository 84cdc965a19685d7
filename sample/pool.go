package sample

import (
	"cmp"
	"context"
	"sync"
)

// backlog is how many results per worker may wait for an earlier one.
const backlog = 4

// inOrder runs tasks 0 to n-1 on numbered workers, and commits their results
// one at a time in the order of the tasks. That order is what makes a scan,
// and the error that it reports, the same at any number of workers.
func inOrder[T any](ctx context.Context, workers, n int,
	run func(ctx context.Context, worker, task int) (T, error), commit func(task int, result T) error,
) error {
	return inOrderWithin(ctx, workers, n, budget[T]{}, run, commit)
}

// inOrderWithin is inOrder with only as many of the workers as fit in a budget.
func inOrderWithin[T any](ctx context.Context, workers, n int, b budget[T],
	run func(ctx context.Context, worker, task int) (T, error), commit func(task int, result T) error,
) error {
	p := &pool[T]{
		budget: b, run: run, commit: commit, tasks: n,
		running: make([]bool, min(workers, n, maxWorkers)), waiting: map[int]outcome[T]{},
	}
	p.ctx, p.cancel = context.WithCancel(ctx)
	defer p.cancel()
	p.progress.L = &p.mu
	if len(p.running) > 0 { // the caller is the first worker, and hires the others
		p.running[0] = true
		p.work(0)
	}
	p.workers.Wait()
	return cmp.Or(ctx.Err(), p.err)
}

type outcome[T any] struct {
	result T
	err    error
}

type pool[T any] struct {
	budget[T]
	run     func(ctx context.Context, worker, task int) (T, error)
	commit  func(task int, result T) error
	ctx     context.Context
	cancel  context.CancelFunc
	workers sync.WaitGroup

	mu                      sync.Mutex
	progress                sync.Cond // broadcast when a task ends or is committed
	running                 []bool
	tasks, taken, committed int
	waiting                 map[int]outcome[T]
	committing              bool // whether a worker is
	err                     error
}

// allowed returns how many workers, from the first, may take the next task. It needs the lock.
func (p *pool[T]) allowed() int {
	if p.taken == p.tasks || p.ctx.Err() != nil {
		return 0
	}
	return min(len(p.running), p.fits(p.taken, p.committed))
}

// hire starts the workers that are allowed and not running. It needs the lock.
func (p *pool[T]) hire() {
	for worker, running := range p.running[:p.allowed()] {
		if !running {
			p.running[worker] = true
			p.workers.Go(func() { p.work(worker) })
		}
	}
}

func (p *pool[T]) work(worker int) {
	for task, ok := p.take(worker); ok; task, ok = p.take(worker) {
		result, err := p.run(p.ctx, worker, task)
		p.finish(worker, task, outcome[T]{result, err})
	}
	if p.release != nil && p.ctx.Err() == nil {
		p.release(worker)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.running[worker] = false
	p.forget(worker)
	p.hire() // it may be wanted again by now
}

// take returns the next task, once the backlog has room, unless the worker is to stop.
func (p *pool[T]) take(worker int) (task int, ok bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for ; worker < p.allowed(); p.progress.Wait() {
		if p.taken-p.committed < backlog*p.allowed() {
			p.taken++
			p.hire()
			return p.taken - 1, true
		}
	}
	return 0, false
}

// finish commits the tasks whose turn has come, unless another worker is at
// it. That one then goes on, with what it commits to in its core's cache.
func (p *pool[T]) finish(worker, task int, o outcome[T]) {
	p.mu.Lock()
	defer p.mu.Unlock()
	defer p.progress.Broadcast()
	if o.err == nil {
		p.observe(worker, o.result)
	}
	if p.waiting[task] = o; p.committing {
		return
	}
	p.committing = true
	defer func() { p.committing = false }()
	for o, ok := p.waiting[p.committed]; ok; o, ok = p.waiting[p.committed] {
		task := p.committed
		delete(p.waiting, task)
		if o.err == nil {
			p.mu.Unlock()
			o.err = p.commit(task, o.result)
			p.mu.Lock()
		}
		if p.err = o.err; p.err != nil {
			p.cancel()
			return
		}
		p.committed++
		p.progress.Broadcast()
	}
}
