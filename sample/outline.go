package sample

import (
	"context"
	"encoding/binary"
	"sync/atomic"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/auron/auron/sample/parquet"
	"github.com/auron/auron/sample/storage"
)

const (
	// trailerSize is the end of a Parquet file: the footer's length, and four letters.
	trailerSize = 8
	// footerGrowth is about how many times its size a footer takes up once decoded.
	footerGrowth = 4
)

// outline is what a plan needs of a file.
type outline struct {
	footer  *parquet.Footer
	deleted *roaring64.Bitmap // or nil
}

// eachOutline reads the outlines of some of the table's files, and commits them in order.
func (p *Plan) eachOutline(ctx context.Context, files []int, commit func(file int, o outline) error) error {
	m := p.startMeter(ReadingFooters, int64(len(files)), 1)
	defer m.end()
	run := func(files []int, workers int) error {
		return inOrderWithin(ctx, workers, len(files), p.outlineBudget(files), func(ctx context.Context, _, task int) (o outline, err error) {
			file, err := p.open(ctx, &p.table.Files[files[task]])
			if err != nil {
				return o, err
			}
			defer file.close()
			defer m.add(1)
			if o.footer = p.known; o.footer == nil {
				o.footer, err = file.footer()
			}
			if err == nil {
				o.deleted, err = readDeleted(ctx, file.File, o.footer)
			}
			return o, err
		}, func(task int, o outline) error { return commit(files[task], o) })
	}
	if !p.remote || len(files) == 0 {
		return run(files, p.Workers)
	}
	// The first footer tells how much to ask for, and how many fit in memory.
	if err := run(files[:1], 1); err != nil {
		return err
	}
	fit := fetchBudget / (backlog * footerGrowth * max(1, p.lastTail.Load()))
	return run(files[1:], max(p.Workers, min(int(fit), storage.Requests)))
}

// footerOnly is a remote file as [parquet.ReadFooter] needs it. That asks for
// a tail of a size that suits a disk, often ten times the footer; this fetches
// about as much as the last footer took, and leaves unset what lies before it.
type footerOnly struct {
	storage.Reader
	size     int64
	lastTail *atomic.Int64
}

func (f footerOnly) ReadAt(buf []byte, offset int64) (int, error) {
	size := int64(len(buf))
	if offset+size != f.size || size < trailerSize {
		return f.Reader.ReadAt(buf, offset)
	}
	from := int64(0)
	if last := f.lastTail.Load(); last > 0 {
		from = max(0, size-last-last/8)
	}
	if _, err := f.Reader.ReadAt(buf[from:], offset+from); err != nil {
		return 0, err
	}
	tail := int64(binary.LittleEndian.Uint32(buf[size-trailerSize:])) + trailerSize
	f.lastTail.Store(tail)
	if start := max(0, size-tail); start < from {
		if _, err := f.Reader.ReadAt(buf[start:from], offset+start); err != nil {
			return 0, err
		}
	}
	return len(buf), nil
}
