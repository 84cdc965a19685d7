package sample

import (
	"encoding/binary"
	"fmt"
	"sync/atomic"

	"github.com/auron/auron/sample/parquet"
	"github.com/auron/auron/sample/storage"
)

const (
	// trailerSize is the end of a Parquet file: the footer's length, and four letters.
	trailerSize = 8
	// footerGrowth is about how many times its size a footer takes up once decoded.
	footerGrowth = 4
	// Footers of at least longFooter are slow enough to decode to be worth keeping, up to keptFooters in all.
	longFooter, keptFooters = 8 << 10, 2 << 20
)

func (f *openFile) footer() (*parquet.Footer, error) {
	from := *f
	if f.Store.IsRemote() {
		from.reader = footerOnly{f.reader, f.Size, f.plan.lastTail}
	}
	footer, err := parquet.ReadFooter(&from, f.Size)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.Name(), err)
	}
	return footer, nil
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

// footers holds some of a plan's, for sizing its rows and looking at them.
type footers struct {
	byFile map[int]*parquet.Footer // by its index in the table
	length int
}

func (k *footers) offer(file int, footer *parquet.Footer) {
	if footer.Length >= longFooter && k.length+footer.Length <= keptFooters {
		if k.byFile == nil {
			k.byFile = map[int]*parquet.Footer{}
		}
		k.byFile[file], k.length = footer, k.length+footer.Length
	}
}
