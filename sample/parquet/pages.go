package parquet

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/parquet-go/parquet-go/format"
)

const (
	maxHeaderSize = 16 << 20
	headerGuess   = 1 << 10
	// readAhead is the least that one read asks for, so small pages share reads.
	readAhead = 64 << 10
)

// pageReader walks the pages of a chunk.
type pageReader struct {
	file   io.ReaderAt
	chunk  Chunk
	header pageHeader
	thrift thriftReader
	// If skim is positive, a large page is cut short at about so many bytes, and its checksum
	// is not tested. Reading past the cut is then an error. isCut says whether this page is.
	skim  int
	isCut bool
	// If sparse is set, a large page may be left for partial to expand as it is read. That is nil if this page is not.
	sparse    bool
	partial   *fragments
	fragments fragments

	offset   int64  // in the file, of window
	window   []byte // bytes read and not yet used
	buf      []byte // holds window
	expanded []byte
}

func (r *pageReader) open(file io.ReaderAt, chunk Chunk) {
	r.file, r.chunk, r.offset, r.window, r.sparse, r.skim = file, chunk, chunk.Offset, nil, false, 0
}

// need makes the window at least n bytes long, and reads up to want bytes if
// it must read.
func (r *pageReader) need(n, want int) error {
	if len(r.window) >= n {
		return nil
	}
	if int64(n) > r.chunk.fileSize-r.offset {
		return errors.New("the page runs past the end of the file")
	}
	size := max(n, int(min(int64(want), r.chunk.Offset+r.chunk.Size-r.offset)))
	r.buf = pageBuffer(r.buf, size)
	kept := copy(r.buf, r.window)
	r.window = r.buf
	return readFull(r.file, r.window[kept:], r.offset+int64(kept))
}

// pageBuffer returns so many bytes, with padding, in the memory of old if they fit.
// Pages differ a little in size, so there is room to spare, unless the buffer is small.
func pageBuffer(old []byte, size int) []byte {
	if cap(old) >= size+padding {
		return old[:size]
	}
	return make([]byte, size, size+max(0, size-2*readAhead)/8+padding)
}

// needBody is need for the start of a page. It reads on into the next header.
func (r *pageReader) needBody(n int) error { return r.need(n, max(n+headerGuess, r.leastRead())) }

// leastRead returns the least that one read asks for.
func (r *pageReader) leastRead() int {
	if r.skim > 0 {
		return min(r.skim, readAhead)
	}
	return readAhead
}

// advance passes over n bytes, whether or not they have been read.
func (r *pageReader) advance(n int) {
	r.offset += int64(n)
	r.window = r.window[min(n, len(r.window)):]
}

// moveTo goes to any offset in the chunk.
func (r *pageReader) moveTo(offset int64) {
	if offset < r.offset {
		r.offset, r.window = offset, nil
	}
	r.advance(int(offset - r.offset))
}

// firstRead returns how much to read for a header. A small chunk takes one read in all.
func (r *pageReader) firstRead() int {
	if r.chunk.Size <= int64(r.leastRead()) && !r.sparse {
		return readAhead
	}
	return headerGuess
}

// next reads the next page's header. Call body or skip after it.
func (r *pageReader) next() error {
	if r.offset >= r.chunk.Offset+r.chunk.Size {
		return errors.New("the pages hold fewer values than the footer declares")
	}
	start, left := r.offset, int(min(r.chunk.fileSize-r.offset, maxHeaderSize))
	for size := 1; ; size = min(left, 4*len(r.window)+headerGuess) {
		if err := r.need(size, max(size, r.firstRead())); err != nil {
			return err
		}
		r.header = pageHeader{}
		n, err := r.thrift.decode(r.window, &r.header)
		if err == nil {
			r.advance(n)
			if r.header.Type == format.DictionaryPage {
				r.chunk.Size = min(r.chunk.Size+int64(n), r.chunk.fileSize-r.chunk.Offset) // old writers left this header out
			}
			return r.chunk.checkPage(&r.header, start)
		}
		if !errors.Is(err, io.ErrUnexpectedEOF) && !errors.Is(err, io.EOF) || len(r.window) >= left {
			return fmt.Errorf("damaged page header: %w", err)
		}
	}
}

func (r *pageReader) skip() { r.advance(int(r.header.CompressedSize)) }

// touch is skip for a page that is read all the same.
func (r *pageReader) touch() error {
	defer r.skip()
	return r.needBody(int(r.header.CompressedSize))
}

// body returns the page, decompressed and with padding. The levels are apart
// from the values only in a version 2 page. Both last until the next call.
func (r *pageReader) body() (levels, values []byte, err error) {
	h := &r.header
	size := int(h.CompressedSize)
	r.partial = nil
	r.isCut = r.skim > 0 && int(h.UncompressedSize) > 2*r.skim && hasPrefix(r.chunk.codec, h.encoding())
	if r.isCut {
		size = min(size, storedPrefix(r.chunk.codec, r.skim)+int(h.V2.RepetitionSize+h.V2.DefinitionSize))
	}
	if err := r.needBody(size); err != nil {
		return nil, nil, err
	}
	stored := r.window[:size]
	r.skip()
	if crc, ok := h.CRC.Get(); ok && !r.isCut && uint32(crc) != crc32.ChecksumIEEE(stored) {
		return nil, nil, errors.New("the page fails its checksum")
	}
	compressed := r.chunk.codec != format.Uncompressed
	if h.Type == format.DataPageV2 {
		n := h.V2.RepetitionSize + h.V2.DefinitionSize
		levels, stored = stored[:n], stored[n:]
		compressed = compressed && !isFalse(h.V2.IsCompressed)
	}
	size = int(h.UncompressedSize) - len(levels)
	if !compressed {
		return levels, stored, nil
	}
	if r.isCut {
		size = r.skim
	}
	r.expanded = pageBuffer(r.expanded, size)
	values = r.expanded
	switch {
	case r.isCut:
		values, err = decompressPrefix(r.chunk.codec, values, stored, &r.fragments.block)
	case r.sparse && h.Type != format.DictionaryPage && mayFragment(&r.chunk, h):
		r.partial = &r.fragments
		err = r.partial.open(values, stored, h.Type == format.DataPage && r.chunk.Leaf.maxDefinition > 0)
	case size > 0:
		err = decompress(r.chunk.codec, values, stored)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("decompressing a page: %w", err)
	}
	return levels, values, nil
}

// lastingBody is body for a dictionary, which outlasts later pages. It uses the memory of the last one.
func (r *pageReader) lastingBody(last []byte) ([]byte, error) {
	own := r.expanded
	r.expanded = last
	_, values, err := r.body()
	if r.expanded = own; r.chunk.codec == format.Uncompressed {
		values = append(pageBuffer(last, len(values))[:0], values...)
	}
	return values, err
}
