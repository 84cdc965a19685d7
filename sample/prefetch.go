package sample

import (
	"context"
	"sync"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/auron/auron/sample/parquet"
	"github.com/auron/auron/sample/storage"
)

const (
	// fetchBudget is the most bytes that are fetched before a reader wants them.
	fetchBudget = 32 << 20
	// leastCost is what the smallest block is charged, which bounds their number.
	leastCost = fetchBudget / (4 * storage.Requests)
)

// prefetcher fetches what remote pieces need before their readers ask, in the
// order in which they will. It only saves time: a reader fetches for itself
// whatever it does not find, so it never waits for the budget.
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
			l := &load{prefetcher: a, parent: ctx, group: g, pieces: pieces[:n], unread: n}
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
		if ctx.Err() != nil || l.prepare() != nil {
			break
		}
		for _, c := range l.chunks {
			if walk := l.walk(); len(walk) > 0 {
				walkers.Go(func() error { return l.touch(c, walk) })
			}
		}
		for _, b := range l.queue {
			if cost := max(b.size, leastCost); l.pay(cost) == nil {
				l.startPaid(b, cost)
			}
		}
	}
	_ = walkers.Wait()
}

// walk returns the runs of rows to which the pages must be followed, header by header.
func (l *load) walk() []piece {
	switch last := l.pieces[len(l.pieces)-1]; {
	case !l.whole:
		return l.pieces
	case l.streamed && last.first > 0: // later pieces need the headers in blocks that are gone by then
		return []piece{{first: last.first}}
	}
	return nil
}

func (l *load) touch(c parquet.Chunk, pieces []piece) error {
	view := &loadView{load: l, isAhead: true}
	for _, pc := range pieces {
		if err := parquet.Touch(view, c, pc.first, int64(pc.rows)); err != nil {
			return err
		}
	}
	return nil
}

// open opens the file of a piece. Closing it frees what was fetched for the piece.
func (a *prefetcher) open(ctx context.Context, pc piece) (*openFile, error) {
	l := a.loads[pc]
	if l == nil {
		return a.plan.open(ctx, a.plan.groups[pc.group].file)
	}
	err := l.prepare()
	view := &loadView{load: l}
	view.stopWatch = context.AfterFunc(ctx, a.cancel) // the scan has failed
	return &openFile{l.group.file, ctx, view, a.plan}, err
}
