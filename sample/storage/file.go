package storage

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
)

// streamBuffer is how many bytes of a stream are read at a time.
const streamBuffer = 1 << 20

// File is an entry with the store that holds it.
type File struct {
	Entry
	Store Store
}

// Name returns the file's path as a user would write it.
func (f File) Name() string { return f.Store.Display(f.Path) }

// Address returns the file's absolute path or URL, which no other file has.
func (f File) Address() string {
	if f.Store.IsRemote() {
		return f.Name()
	}
	return f.Path
}

// ReadAll returns the file's contents.
func (f File) ReadAll(ctx context.Context) ([]byte, error) { return f.ReadRange(ctx, 0, f.Size) }

// ReadRange returns size bytes from an offset.
func (f File) ReadRange(ctx context.Context, offset, size int64) (data []byte, err error) {
	err = f.section(ctx, offset, size, func(r io.Reader) error {
		data = make([]byte, size)
		_, err := io.ReadFull(r, data)
		return err
	})
	return data, err
}

// Stream gives a function the file's contents, of which only a part is in memory at once.
// If they cannot be read, that is the error, whatever the function makes of it.
func (f File) Stream(ctx context.Context, use func(*bufio.Reader) error) error {
	return f.section(ctx, 0, f.Size, func(r io.Reader) error {
		return use(bufio.NewReaderSize(r, int(min(f.Size, streamBuffer))))
	})
}

// section gives a function some bytes of the file, and adds the file's name to an error.
func (f File) section(ctx context.Context, offset, size int64, use func(io.Reader) error) error {
	reader, err := f.Store.Open(ctx, f.Entry)
	if err != nil {
		return err
	}
	s := &section{reader: reader, offset: offset, end: offset + size}
	if offset < 0 || size < 0 || size > f.Size-offset {
		err = errors.New("the file is shorter than the table says")
	} else if err = use(s); s.err != nil {
		err = s.err
	}
	if err != nil {
		err = fmt.Errorf("%s: %w", f.Name(), err)
	}
	return errors.Join(err, reader.Close())
}

// section is an [io.SectionReader] that remembers a failure, and takes an early end for one.
type section struct {
	reader      Reader
	offset, end int64
	err         error
}

func (s *section) Read(buf []byte) (int, error) {
	if buf = buf[:min(int64(len(buf)), s.end-s.offset)]; s.offset == s.end {
		return 0, io.EOF
	}
	n, err := s.reader.ReadAt(buf, s.offset)
	if s.offset += int64(n); n < len(buf) {
		if s.err = err; errors.Is(err, io.EOF) {
			s.err = io.ErrUnexpectedEOF
		}
	}
	return n, s.err
}
