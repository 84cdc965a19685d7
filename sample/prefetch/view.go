package prefetch

import (
	"bytes"
	"slices"

	"github.com/auron/auron/sample/parquet"
)

// ownBlocks is how many blocks a reader may hold outside the budget, besides one for each column.
const ownBlocks = 4

// loadView is a load as a file, for one goroutine.
type loadView struct {
	*load
	isAhead   bool // whether it is a walker's, and not a reader's
	own       []*block
	stopWatch func() bool
}

func (v *loadView) ReadAt(buf []byte, offset int64) (int, error) {
	isHeader := len(buf) <= parquet.HeaderRead
	for n := 0; n < len(buf); {
		at := offset + int64(n)
		if v.isAhead && !v.whole && !v.holds(at) {
			if err := v.pay(min(int64(len(buf)-n), Budget)); err != nil {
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
		f.drop()
		n += copied
	}
	return len(buf), nil
}

// holds reports whether an offset was asked for before.
func (l *load) holds(offset int64) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	b, _ := findBlock(l.loose, offset)
	return b != nil
}

// cover returns a fetch that has the start of a range, beginning one if need be. The caller holds it.
func (v *loadView) cover(offset, size int64, isHeader bool) (b *block, f *fetch, isLoose bool) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if b, _ := findBlock(v.loose, offset); b != nil {
		return b, b.hold(), true
	}
	b, _ = findBlock(v.blocks, offset)
	// A later piece passes over the headers of earlier ones, and wants no more of their blocks.
	isPassing := isHeader && len(v.Pieces) > 1 && b != nil && (v.streamed || b.wasAsked())
	if b != nil && b.fetch == nil && !isPassing {
		v.start(b, 0)
		if v.own = append(v.own, b); len(v.own) > ownBlocks+v.abreast {
			v.free(v.own[0])
			v.own = v.own[1:]
		}
	}
	if b != nil && b.fetch != nil {
		return b, b.hold(), false
	}
	b = &block{offset: offset, size: size}
	if isHeader || v.isAhead || v.looseSize < ownBlocks*blockSize {
		v.keep(b)
	}
	v.start(b, 0)
	return b, b.hold(), true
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
		b.forget()
	}
	v.refund(v.paid)
	v.blocks, v.loose = nil, nil
	return v.file.Close()
}
