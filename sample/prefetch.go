package sample

import (
	"context"
	"sync"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/auron/auron/sample/storage"
)

const (
	// fetchBudget is the most bytes that are fetched before a reader wants them.
	fetchBudget = 32 << 20
	// leastCost is what the smallest block is charged, which bounds their number.
	leastCost = fetchBudget / (4 * storage.Requests)
)

// prefetcher fetches what remote pieces need before their readers ask, in the
// order in which they will. A reader waits until it reaches the reader's row
// group, which takes only that earlier ones are read. From then on the reader
// fetches for itself whatever it does not find, and never waits for the budget.
type prefetcher struct {
	plan   *Plan
	loads  map[piece]*load
	budget *semaphore.Weighted
	cancel context.CancelFunc
	tasks  sync.WaitGroup
}

// fetchAhead starts on some pieces. Call stop when they have been read.
func (p *Plan) fetchAhead(ctx context.Context, pieces []piece) *prefetcher {
	a := &prefetcher{plan: p, loads: map[piece]*load{}, budget: semaphore.NewWeighted(fetchBudget)}
	ctx, a.cancel = context.WithCancel(ctx)
	var loads []*load
	for p.remote && len(pieces) > 0 {
		n := 1
		for n < len(pieces) && pieces[n].group == pieces[0].group {
			n++
		}
		if g := &p.groups[pieces[0].group]; g.file.Store.IsRemote() {
			l := &load{prefetcher: a, group: g, pieces: pieces[:n], unread: n, reached: make(chan struct{})}
			for _, pc := range l.pieces {
				a.loads[pc] = l
			}
			loads = append(loads, l)
		}
		pieces = pieces[n:]
	}
	if len(loads) > 0 {
		a.tasks.Go(func() { a.run(ctx, loads) })
	}
	return a
}

func (a *prefetcher) stop() {
	a.cancel()
	a.tasks.Wait()
}

// run leaves errors to the readers, who meet them in the order of the pieces.
func (a *prefetcher) run(ctx context.Context, loads []*load) {
	var walkers errgroup.Group
	walkers.SetLimit(storage.Requests)
	for _, l := range loads {
		if ctx.Err() != nil {
			break
		}
		chunks, queue := l.prepare(ctx)
		for _, c := range chunks {
			l.keepHeaders(c)
		}
		close(l.reached)
		for i := 0; i < len(chunks) && !l.whole; i++ {
			walkers.Go(func() error { return l.fetchPages(chunks[i]) })
		}
		for _, b := range queue {
			if cost := max(b.size, leastCost); l.pay(cost) == nil {
				l.startPaid(b, cost)
			}
		}
	}
	_ = walkers.Wait()
}

// open opens the file of a piece. Closing it frees what was fetched for the piece.
func (a *prefetcher) open(ctx context.Context, pc piece) (*openFile, error) {
	l := a.loads[pc]
	if l == nil {
		return a.plan.open(ctx, a.plan.groups[pc.group].file)
	}
	select {
	case <-l.reached:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	view := &loadView{load: l}
	view.stopWatch = context.AfterFunc(ctx, a.cancel) // the scan has failed
	return &openFile{l.group.file, ctx, view, a.plan}, l.err
}
