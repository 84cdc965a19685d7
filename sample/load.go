package sample

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/auron/auron/sample/parquet"
	"github.com/auron/auron/sample/storage"
)

const (
	// streamFrom is the size from which a row group's blocks are freed as they are read, and not at its end.
	streamFrom = fetchBudget / 3
	// ownBlocks is how many blocks a reader may hold outside the budget, besides one for each column.
	ownBlocks = 4
)

// load holds the bytes that some pieces of one remote row group need.
//
// If the pieces are the whole group, its chunks are fetched in large blocks.
// If they are a sample, only their pages are, and the headers that lead there.
type load struct {
	*prefetcher
	parent context.Context
	group  *rowGroup
	pieces []piece

	once            sync.Once
	err             error // of preparing
	ctx             context.Context
	finish          context.CancelFunc
	file            storage.Reader
	chunks          []parquet.Chunk
	queue           []*block // the blocks, by turn
	whole, streamed bool
	abreast         int // the most columns that are read side by side

	mu        sync.Mutex
	unread    int      // pieces
	blocks    []*block // by offset; none for a sample
	loose     []*block // other ranges that were asked for, by offset
	looseSize int64
	paid      int64 // of the budget
}

// fetch is a block's request.
type fetch struct {
	done chan struct{}
	data []byte
	err  error
	cost int64 // zero if a reader fetched it outside the budget
}

// prepare readies the load for whoever comes first: the prefetcher, or a reader.
func (l *load) prepare() error {
	l.once.Do(func() {
		l.ctx, l.finish = context.WithCancel(l.parent)
		l.file, l.err = l.group.file.Store.Open(l.ctx, l.group.file.Entry)
		var rows, size int64
		for _, pc := range l.pieces {
			rows += int64(pc.rows)
		}
		l.chunks, l.blocks = l.plan.cutBlocks(l.group, len(l.pieces))
		if l.whole = rows == l.group.rows; !l.whole {
			l.blocks = nil
		}
		for _, b := range l.blocks {
			size += b.size
		}
		for _, columns := range l.plan.columnsRead(l.group) {
			l.abreast = max(l.abreast, len(columns))
		}
		l.streamed = size >= streamFrom
		l.queue = slices.SortedFunc(slices.Values(l.blocks), func(a, b *block) int { return cmp.Compare(a.turn, b.turn) })
	})
	return l.err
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
	if b.asked || l.unread == 0 {
		l.refund(cost)
	} else {
		l.start(b, cost)
	}
}

// start fetches a block. It needs the lock.
func (l *load) start(b *block, cost int64) {
	f := &fetch{done: make(chan struct{}), cost: cost}
	b.asked, b.fetch = true, f
	l.tasks.Go(func() {
		defer close(f.done)
		f.data = make([]byte, b.size)
		_, f.err = l.file.ReadAt(f.data, b.offset)
	})
}

// free lets go of a block's bytes. It needs the lock.
func (l *load) free(b *block) {
	if b.fetch != nil {
		l.refund(b.cost)
		b.fetch = nil
	}
}

// loadView is a load as a file, for one goroutine.
type loadView struct {
	*load
	isAhead   bool // whether it is the prefetcher's, and not a reader's
	own       []*block
	stopWatch func() bool
}

func (v *loadView) ReadAt(buf []byte, offset int64) (int, error) {
	isHeader := len(buf) <= parquet.HeaderRead
	for n := 0; n < len(buf); {
		at := offset + int64(n)
		if v.isAhead && !v.holds(at) {
			if err := v.pay(min(int64(len(buf)-n), fetchBudget)); err != nil {
				return n, err
			}
		}
		b, f, isLoose := v.cover(at, int64(len(buf)-n), isHeader)
		if <-f.done; f.err != nil {
			return n, f.err
		}
		copied := copy(buf[n:], f.data[at-b.offset:])
		if v.streamed && !isLoose {
			v.passed(b, f, at, buf[n:n+copied], isHeader)
		}
		n += copied
	}
	return len(buf), nil
}

// holds reports whether an offset costs nothing more: it is in a block, or was asked for before.
func (l *load) holds(offset int64) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	b, _ := findBlock(l.loose, offset)
	return b != nil || l.whole
}

// cover returns a fetch that has the start of a range, beginning one if need be.
func (v *loadView) cover(offset, size int64, isHeader bool) (b *block, f *fetch, isLoose bool) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if b, _ := findBlock(v.loose, offset); b != nil {
		return b, b.fetch, true
	}
	b, _ = findBlock(v.blocks, offset)
	// A later piece passes over the headers of earlier ones, and wants no more of their blocks.
	isPassing := isHeader && len(v.pieces) > 1 && b != nil && (v.streamed || b.asked)
	if b != nil && b.fetch == nil && !isPassing {
		v.start(b, 0)
		if v.own = append(v.own, b); len(v.own) > ownBlocks+v.abreast {
			v.free(v.own[0])
			v.own = v.own[1:]
		}
	}
	if b != nil && b.fetch != nil {
		return b, b.fetch, false
	}
	b = &block{offset: offset, size: size}
	if isHeader || v.isAhead || v.looseSize < ownBlocks*blockSize {
		v.keep(b)
	}
	v.start(b, 0)
	return b, b.fetch, true
}

// keep adds a loose block, cut short where the next begins. It needs the lock.
func (l *load) keep(b *block) {
	if holder, i := findBlock(l.loose, b.offset); holder == nil {
		if i < len(l.loose) {
			b.size = min(b.size, l.loose[i].offset-b.offset)
		}
		l.loose, l.looseSize = slices.Insert(l.loose, i, b), l.looseSize+b.size
	}
}

// passed frees a block of a streamed load once its last byte is read, but keeps the page headers in it.
func (v *loadView) passed(b *block, f *fetch, offset int64, data []byte, isHeader bool) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if size := int64(len(data)); isHeader {
		v.keep(&block{offset: offset, size: size, fetch: &fetch{done: f.done, data: bytes.Clone(data)}})
	} else if offset+size == b.end() && !v.isAhead {
		v.free(b)
	}
}

// Close ends a piece, and with the last the load.
func (v *loadView) Close() error {
	v.stopWatch()
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.unread--; v.unread > 0 {
		return nil
	}
	v.finish()
	for _, b := range v.blocks {
		b.fetch = nil
	}
	v.refund(v.paid)
	v.loose = nil
	return v.file.Close()
}
