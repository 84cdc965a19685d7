package prefetch

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/auron/auron/sample/parquet"
	"github.com/auron/auron/sample/storage"
)

// streamFrom is the size from which a row group's blocks are freed as they are read, and not at its end.
const streamFrom = Budget / 3

// load holds the bytes that some pieces of one remote row group need.
//
// If the pieces are the whole group, its chunks are fetched in large blocks.
// If they are a sample, only their pages are, and the headers that lead there.
type load struct {
	*Fetcher
	Group

	err             error // of opening the file
	ctx             context.Context
	finish          context.CancelFunc
	file            storage.Reader
	whole, streamed bool
	abreast         int // the most columns that are read side by side

	mu        sync.Mutex
	unread    int      // pieces
	blocks    []*block // by offset; none for a sample
	loose     []*block // other ranges that were asked for, by offset
	looseSize int64
	paid      int64 // of the budget
}

// prepare opens the file. It returns the chunks that are read, and their blocks by turn.
func (l *load) prepare(ctx context.Context) (chunks []parquet.Chunk, queue []*block) {
	l.ctx, l.finish = context.WithCancel(ctx)
	if l.file, l.err = l.File.Store.Open(l.ctx, l.File.Entry); l.err != nil {
		return nil, nil
	}
	var rows, size int64
	for _, pc := range l.Pieces {
		rows += int64(pc.Rows)
	}
	chunks, l.blocks = l.cutBlocks()
	if l.whole = rows == l.Rows; !l.whole {
		l.blocks = nil
	}
	for _, b := range l.blocks {
		size += b.size
	}
	for _, columns := range l.Passes {
		l.abreast = max(l.abreast, len(columns))
	}
	l.Passes = nil // a load is kept until the scan ends
	l.unread, l.streamed = len(l.Pieces), size >= streamFrom
	return chunks, slices.SortedFunc(slices.Values(l.blocks), func(a, b *block) int { return cmp.Compare(a.turn, b.turn) })
}

// pay waits for room in the budget, which is given back when the load ends, at the latest.
func (l *load) pay(cost int64) error {
	if err := l.budget.Acquire(l.ctx, cost); err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.unread == 0 {
		l.budget.Release(cost)
		return context.Canceled
	}
	l.paid += cost
	return nil
}

// refund gives back part of what was paid. It needs the lock.
func (l *load) refund(cost int64) {
	cost = min(cost, l.paid)
	l.paid -= cost
	l.budget.Release(cost)
}

// startPaid fetches a block that has been paid for, unless a reader got there first.
func (l *load) startPaid(b *block, cost int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if b.wasAsked() || l.unread == 0 {
		l.refund(cost)
	} else {
		l.start(b, cost)
	}
}

// start fetches a block. It needs the lock.
func (l *load) start(b *block, cost int64) {
	f := (&fetch{done: make(chan struct{}), cost: cost, isPooled: b.asked != nil}).hold()
	if b.fetch = f.hold(); b.asked != nil && !b.wasAsked() {
		close(b.asked)
	}
	l.tasks.Go(func() {
		defer close(f.done)
		defer f.drop()
		f.allocate(b.size)
		_, f.err = l.file.ReadAt(f.data, b.offset)
	})
}

// free lets go of a block's bytes, or leaves that to its last walker. It needs the lock.
func (l *load) free(b *block) {
	if b.spent = b.fetch != nil && b.cost > 0 && b.walkers > 0; b.fetch != nil && !b.spent {
		l.refund(b.cost)
		b.forget()
	}
}
