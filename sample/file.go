package sample

import (
	"context"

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

// forRuler returns the file as one ruler should read it, to measure a row group.
func (f *openFile) forRuler(footer *parquet.Footer, group int) *openFile {
	if !f.Store.IsRemote() {
		return f
	}
	return &openFile{f.File, f.ctx, prefetch.ChunkStarts(f.reader, footer, group), f.plan}
}
