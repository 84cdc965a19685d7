package prefetch

import (
	"github.com/auron/auron/sample/parquet"
	"github.com/auron/auron/sample/storage"
)

// startAhead covers a page's header and as much of the page as a [parquet.Ruler] skims, after a small dictionary.
const startAhead = 160 << 10

// ChunkStarts returns a file for one goroutine to measure a row group's columns.
// That takes four dependent reads of a chunk: the header and the body of its
// dictionary, and of its first page. Reading ahead makes them one or two.
func ChunkStarts(file storage.Reader, footer *parquet.Footer, group int) storage.Reader {
	s := &chunkStarts{Reader: file}
	for _, leaf := range footer.Schema.Leaves {
		if c, err := footer.Chunk(group, leaf); err == nil { // or the reader will meet the error
			s.chunks = append(s.chunks, span{c.Offset, c.Offset + c.Size})
		}
	}
	return s
}

type span struct{ from, to int64 }

type chunkStarts struct {
	storage.Reader
	chunks []span
	offset int64 // of held
	held   []byte
}

func (s *chunkStarts) ReadAt(buf []byte, offset int64) (n int, err error) {
	if at := offset - s.offset; at >= 0 && at < int64(len(s.held)) {
		n = copy(buf, s.held[at:])
	}
	if n == len(buf) {
		return n, nil
	}
	end := offset + int64(len(buf))
	for _, c := range s.chunks {
		if c.from <= offset && end < c.to {
			end = min(end+startAhead, c.to)
			break
		}
	}
	data := make([]byte, end-offset-int64(n))
	if _, err := s.Reader.ReadAt(data, offset+int64(n)); err != nil {
		return n, err
	}
	s.offset, s.held = offset+int64(n), data
	return n + copy(buf[n:], data), nil
}
