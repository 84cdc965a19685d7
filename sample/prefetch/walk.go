package prefetch

import "github.com/auron/auron/sample/parquet"

// A piece that starts inside a chunk gets there header by header, which takes
// a request for each unless a walker has been there first.

// fetchPages walks a chunk for a sample, and fetches the pages of its pieces.
func (l *load) fetchPages(c parquet.Chunk) error {
	toucher := parquet.NewToucher(&loadView{load: l, isAhead: true}, c)
	for _, pc := range l.Pieces {
		if err := toucher.Touch(pc.First, pc.Rows); err != nil {
			return err
		}
	}
	return nil
}

// keepHeaders starts a headerWalk of a chunk, if the load needs one.
func (l *load) keepHeaders(c parquet.Chunk) {
	last := l.Pieces[len(l.Pieces)-1]
	if !l.streamed || last.First == 0 {
		return
	}
	w := &headerWalk{loadView: &loadView{load: l, isAhead: true}}
	w.hold(c)
	l.tasks.Go(func() {
		_ = parquet.NewToucher(w, c).Skip(last.First) // a reader will meet the same error
		w.leave(l.File.Size)
	})
}

// headerWalk takes the page headers out of streamed blocks as these arrive,
// for the later pieces: the blocks are gone by the time that those start.
type headerWalk struct {
	*loadView
	ahead []*block // those that wait for it
}

func (w *headerWalk) hold(c parquet.Chunk) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, b := range w.blocks {
		if b.end() > c.Offset && b.offset < c.Offset+c.Size {
			w.ahead = append(w.ahead, b)
			b.walkers++
		}
	}
}

// leave lets go of the blocks that end by an offset.
func (w *headerWalk) leave(offset int64) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for ; len(w.ahead) > 0 && w.ahead[0].end() <= offset; w.ahead = w.ahead[1:] {
		if w.ahead[0].walkers--; w.ahead[0].spent {
			w.free(w.ahead[0])
		}
	}
}

func (w *headerWalk) ReadAt(buf []byte, offset int64) (int, error) {
	w.leave(offset)
	for _, b := range w.ahead {
		if b.offset >= offset+int64(len(buf)) {
			break
		}
		select {
		case <-b.asked:
		case <-w.ctx.Done():
			return 0, w.ctx.Err()
		}
	}
	return w.loadView.ReadAt(buf, offset)
}
