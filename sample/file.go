package sample

import (
	"context"
	"fmt"

	"github.com/auron/auron/sample/parquet"
	"github.com/auron/auron/sample/prefetch"
	"github.com/auron/auron/sample/storage"
	"github.com/auron/auron/sample/table"
)

// openFile is a file being read. It counts the bytes, and stops a scan that
// has been cancelled at its next page.
type openFile struct {
	*table.File
	ctx    context.Context
	reader storage.Reader
	plan   *Plan
}

func (p *Plan) open(ctx context.Context, f *table.File) (*openFile, error) {
	reader, err := f.Store.Open(ctx, f.Entry)
	return &openFile{f, ctx, reader, p}, err
}

func (f *openFile) ReadAt(buf []byte, offset int64) (int, error) {
	if err := f.ctx.Err(); err != nil {
		return 0, err
	}
	f.plan.bytesRead.Add(int64(len(buf)))
	return f.reader.ReadAt(buf, offset)
}

// close has no error to report: nothing was written.
func (f *openFile) close() { _ = f.reader.Close() }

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

// forRuler returns the file as one ruler should read it, to measure a row group.
func (f *openFile) forRuler(footer *parquet.Footer, group int) *openFile {
	if !f.Store.IsRemote() {
		return f
	}
	return &openFile{f.File, f.ctx, prefetch.ChunkStarts(f.reader, footer, group), f.plan}
}

// Footers of at least longFooter are slow enough to decode to be worth keeping, up to keptFooters in all.
const longFooter, keptFooters = 8 << 10, 2 << 20

// footers holds some of a plan's, for sizing its rows and looking at them.
type footers struct {
	byFile map[*table.File]*parquet.Footer
	length int
}

func (k *footers) offer(f *table.File, footer *parquet.Footer) {
	if footer.Length >= longFooter && k.length+footer.Length <= keptFooters {
		if k.byFile == nil {
			k.byFile = map[*table.File]*parquet.Footer{}
		}
		k.byFile[f], k.length = footer, k.length+footer.Length
	}
}
