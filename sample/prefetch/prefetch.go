// Package prefetch hides a remote store's latency from the readers of Parquet
// row groups, by fetching their bytes before they ask.
package prefetch

import (
	"context"
	"sync"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/auron/auron/sample/parquet"
	"github.com/auron/auron/sample/storage"
)

// Budget is the most bytes that are fetched before a reader wants them.
const Budget = 32 << 20

// Group is what will be read of one row group.
type Group struct {
	File storage.File
	Rows int64
	// Pieces are the runs of its rows that are read, in order.
	Pieces []Piece
	// Passes are the chunks that are read of each piece: those side by side together, in order.
	Passes [][]parquet.Chunk
}

// Piece is a run of rows.
type Piece struct {
	First int64
	Rows  int
}

// Fetcher fetches what some groups need, in their order. A reader waits until
// it reaches the reader's group, which takes only that earlier ones are read.
// From then on the reader fetches for itself whatever it does not find, and
// never waits for the budget. It is safe for concurrent use.
type Fetcher struct {
	turns  []turn
	budget *semaphore.Weighted
	cancel context.CancelFunc
	tasks  sync.WaitGroup
}

// turn is a group's place in the order.
type turn struct {
	reached chan struct{} // closed once the load is set
	load    *load
}

// Start begins on n groups, and asks what each is when it gets there. Call Stop when they have been read.
func Start(ctx context.Context, n int, group func(i int) Group) *Fetcher {
	f := &Fetcher{turns: make([]turn, n), budget: semaphore.NewWeighted(Budget)}
	for i := range f.turns {
		f.turns[i].reached = make(chan struct{})
	}
	ctx, f.cancel = context.WithCancel(ctx)
	f.tasks.Go(func() { f.run(ctx, group) })
	return f
}

// Stop ends all requests, and waits for them.
func (f *Fetcher) Stop() {
	f.cancel()
	f.tasks.Wait()
}

// run leaves errors to the readers, who meet them in the order of the groups.
func (f *Fetcher) run(ctx context.Context, group func(int) Group) {
	var walkers errgroup.Group
	walkers.SetLimit(storage.Requests)
	for i := 0; i < len(f.turns) && ctx.Err() == nil; i++ {
		l := &load{Fetcher: f, Group: group(i)}
		chunks, queue := l.prepare(ctx)
		for _, c := range chunks {
			l.keepHeaders(c)
		}
		f.turns[i].load = l
		close(f.turns[i].reached)
		for i := 0; i < len(chunks) && !l.whole; i++ {
			walkers.Go(func() error { return l.fetchPages(chunks[i]) })
		}
		for _, b := range queue {
			if cost := bufferSize(b.size); l.pay(cost) == nil {
				l.startPaid(b, cost)
			}
		}
	}
	_ = walkers.Wait()
}

// Open returns the i'th group's file, for one goroutine to read one piece. Each
// piece must be opened once and closed: the last frees what was fetched. If the
// context ends before then, so does all fetching.
func (f *Fetcher) Open(ctx context.Context, i int) (storage.Reader, error) {
	select {
	case <-f.turns[i].reached:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	l := f.turns[i].load
	if l.err != nil {
		return nil, l.err
	}
	return &loadView{load: l, stopWatch: context.AfterFunc(ctx, f.cancel)}, nil
}
