package sketch

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"iter"
	"sync"

	"github.com/klauspost/compress/zstd"
)

// A saved profile is the magic, the version, the size of the body, the body as
// Zstandard frames, and a checksum. The body is a run of tagged sections.
// docs/profiles.md describes them.
const (
	// Magic is how a saved profile starts.
	Magic = "\x89AURON\r\n"
	// FileVersion is the version of the format that is written, and the newest that is read.
	FileVersion = 1
	// MaxFileSize bounds a saved profile, and its body.
	MaxFileSize = 1 << 30

	headerSize, checksumSize = len(Magic) + 4 + 4, 4
	// expansion is the most times that a body may be as large as its file, so
	// that a small file cannot make a reader allocate much.
	expansion = 32
	// paddingMagic starts a frame that Zstandard skips.
	paddingMagic = 0x184d2a50
	// A frame ends with the first key that takes it to frameSize, and refers back by at most maxWindow.
	frameSize, maxWindow = 8 << 20, 8 << 20
)

var (
	// ErrDamaged marks a saved profile that is cut short or corrupt.
	ErrDamaged = errors.New("damaged profile")
	// ErrNewer marks one that this release is too old to read.
	ErrNewer = errors.New("the profile needs a newer auron")
)

func damaged(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrDamaged, fmt.Sprintf(format, args...))
}

var errTooLarge = fmt.Errorf("the profile exceeds %d MiB: save fewer keys at a time", MaxFileSize>>20)

var compressor = sync.OnceValue(func() *zstd.Encoder {
	e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithAllLitEntropyCompression(true),
		zstd.WithEncoderCRC(false), zstd.WithEncoderConcurrency(1)) // it fails only for invalid options
	return e
})

var decompressors = sync.Pool{New: func() any {
	d, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(true), zstd.WithDecoderMaxWindow(maxWindow)) // likewise
	return d
}}

// seal writes the file whose body is a start and then some keys, which together have the given size.
func seal(w io.Writer, size int64, start []byte, keys iter.Seq2[[]byte, error]) error {
	if size > MaxFileSize {
		return errTooLarge
	}
	le, sum, written := binary.LittleEndian, crc32.NewIEEE(), int64(0)
	body, out := start, le.AppendUint32(le.AppendUint32([]byte(Magic), FileVersion), uint32(size))
	flush := func() error {
		if written += int64(len(out)); written+checksumSize > MaxFileSize {
			return errTooLarge
		}
		_, err := io.MultiWriter(w, sum).Write(out)
		body, out = body[:0], out[:0]
		return err
	}
	for key, err := range keys {
		if body = append(body, key...); err == nil && len(body) >= frameSize {
			out = compressor().EncodeAll(body, out)
			err = flush()
		}
		if err != nil {
			return err
		}
	}
	if len(body) > 0 {
		out = compressor().EncodeAll(body, out)
	}
	if short := size/expansion - written - int64(len(out)); short > 0 {
		out = append(le.AppendUint32(le.AppendUint32(out, paddingMagic), uint32(short)), make([]byte, short)...)
	}
	if err := flush(); err != nil {
		return err
	}
	_, err := w.Write(le.AppendUint32(nil, sum.Sum32()))
	return err
}

// summed takes the checksum of what is read through it, and remembers a failure to read.
type summed struct {
	io.Reader
	sum uint32
	err error
}

func (s *summed) Read(buf []byte) (int, error) {
	n, err := s.Reader.Read(buf)
	if s.sum = crc32.Update(s.sum, crc32.IEEETable, buf[:n]); err != nil && err != io.EOF {
		s.err = err
	}
	return n, err
}

var errBody = damaged("its body does not decompress")

// unseal has a function read the whole body of a file of the given size. The
// checksum comes last, so what that function found holds only if unseal succeeds.
func unseal(r io.Reader, fileSize int64, read func(body io.Reader, size int64) error) error {
	le, file := binary.LittleEndian, &summed{Reader: r}
	header := make([]byte, min(fileSize, int64(headerSize)))
	switch _, err := io.ReadFull(file, header); {
	case err != nil:
		return err
	case !bytes.HasPrefix(header, []byte(Magic[:min(len(Magic), len(header))])):
		return errors.New("not an auron profile, or a damaged one")
	case fileSize < int64(headerSize+checksumSize):
		return damaged("it is truncated")
	}
	version, size := le.Uint32(header[len(Magic):]), int64(le.Uint32(header[len(Magic)+4:]))
	switch {
	case version > FileVersion:
		return fmt.Errorf("%w: its format is version %d, and this one reads up to version %d", ErrNewer, version, FileVersion)
	case fileSize > MaxFileSize:
		return damaged("it exceeds %d MiB", MaxFileSize>>20)
	}
	frames, failure := io.LimitReader(file, fileSize-int64(headerSize+checksumSize)), damaged("its header is invalid")
	if version > 0 && size <= min(MaxFileSize, expansion*fileSize) {
		failure = decompress(frames, size, read)
	}
	_, _ = io.Copy(io.Discard, frames) // file keeps the error
	want := make([]byte, checksumSize)
	if _, err := io.ReadFull(r, want); file.err != nil || err != nil {
		return cmp.Or(file.err, err)
	}
	if file.sum != le.Uint32(want) {
		return damaged("it is truncated or corrupt, and fails its checksum")
	}
	return failure
}

func decompress(frames io.Reader, size int64, read func(body io.Reader, size int64) error) error {
	d := decompressors.Get().(*zstd.Decoder)
	defer decompressors.Put(d)
	defer func() { _ = d.Reset(nil) }() // which only lets go of the file
	if d.Reset(frames) != nil {
		return errBody
	}
	if err := read(io.LimitReader(d, size), size); err != nil {
		return err
	}
	if _, err := io.ReadFull(d, make([]byte, 1)); err != io.EOF {
		return errBody
	}
	return nil
}
