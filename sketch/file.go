package sketch

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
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
	tagSize      = 4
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

// The constructors fail only for invalid options.
var (
	compressor = sync.OnceValue(func() *zstd.Encoder {
		e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithAllLitEntropyCompression(true),
			zstd.WithEncoderCRC(false), zstd.WithEncoderConcurrency(1))
		return e
	})
	decompressor = sync.OnceValue(func() *zstd.Decoder {
		d, _ := zstd.NewReader(nil, zstd.WithDecodeAllCapLimit(true), zstd.WithDecoderMaxMemory(MaxFileSize))
		return d
	})
)

func checksum(data []byte) uint32 { return crc32.ChecksumIEEE(data) }

// seal returns the file that holds a body.
func seal(body []byte) ([]byte, error) {
	le := binary.LittleEndian
	file := le.AppendUint32(le.AppendUint32([]byte(Magic), FileVersion), uint32(len(body)))
	file = compressor().EncodeAll(body, file)
	if short := len(body)/expansion - len(file); short > 0 {
		file = append(le.AppendUint32(le.AppendUint32(file, paddingMagic), uint32(short)), make([]byte, short)...)
	}
	if max(len(body), len(file)+checksumSize) > MaxFileSize {
		return nil, fmt.Errorf("the profile exceeds %d MiB: save fewer keys at a time", MaxFileSize>>20)
	}
	return le.AppendUint32(file, checksum(file)), nil
}

// unseal returns the body of a file.
func unseal(file []byte) ([]byte, error) {
	le := binary.LittleEndian
	switch {
	case !bytes.HasPrefix(file, []byte(Magic[:min(len(Magic), len(file))])):
		return nil, errors.New("not an auron profile, or a damaged one")
	case len(file) < headerSize+checksumSize:
		return nil, damaged("it is truncated")
	}
	version, size := le.Uint32(file[len(Magic):]), int64(le.Uint32(file[len(Magic)+4:]))
	end := len(file) - checksumSize
	switch {
	case version > FileVersion:
		return nil, fmt.Errorf("%w: its format is version %d, and this one reads up to version %d", ErrNewer, version, FileVersion)
	case checksum(file[:end]) != le.Uint32(file[end:]):
		return nil, damaged("it is truncated or corrupt, and fails its checksum")
	case version == 0 || size > min(MaxFileSize, expansion*int64(len(file))):
		return nil, damaged("its header is invalid")
	}
	body, err := decompressor().DecodeAll(file[headerSize:end], make([]byte, 0, size))
	if err != nil || int64(len(body)) != size {
		return nil, damaged("its body does not decompress")
	}
	return body, nil
}

// writer builds a body, or one section of it.
type writer struct{ data []byte }

func (w *writer) number(n int64) { w.data = binary.AppendUvarint(w.data, uint64(n)) }

func (w *writer) numbers(ns []int64) {
	for _, n := range ns {
		w.number(n)
	}
}

func (w *writer) bytes(b []byte) {
	w.number(int64(len(b)))
	w.data = append(w.data, b...)
}

func (w *writer) section(tag string, payload []byte) {
	w.data = append(w.data, tag...)
	w.bytes(payload)
}

// reader takes a body or a section apart. After a failure it gives only zeros.
type reader struct {
	data   []byte
	failed bool
}

// require fails unless something holds.
func (r *reader) require(holds bool) {
	if !holds {
		r.data, r.failed = nil, true
	}
}

// number reads a number that is not negative and at most the given one.
func (r *reader) number(most int64) int64 {
	n, size := binary.Uvarint(r.data)
	if size <= 0 || most < 0 || n > uint64(most) {
		r.require(false)
		return 0
	}
	r.data = r.data[size:]
	return int64(n)
}

// small reads a number if it takes one byte, as most do. Unlike number, it is inlined.
func (r *reader) small() (n int64, ok bool) {
	if ok = len(r.data) > 0 && r.data[0] < 0x80; ok {
		n, r.data = int64(r.data[0]), r.data[1:]
	}
	return n, ok
}

// numbers fills a list with numbers that add up to at most the given one, and returns their sum.
func (r *reader) numbers(ns []int64, most int64) (sum int64) {
	for i := range ns {
		n, small := r.small()
		if !small {
			n = r.number(max(0, most-sum))
		}
		if n != 0 { // memory that is never written costs nothing
			ns[i], sum = n, sum+n
		}
	}
	r.require(sum <= most)
	return sum
}

// count reads the length of a list whose every item takes at least the given bytes.
func (r *reader) count(most, itemSize int) int {
	return int(r.number(int64(min(most, len(r.data)/itemSize))))
}

func (r *reader) take(n int) []byte {
	if r.require(n <= len(r.data)); r.failed {
		return make([]byte, min(n, 8))
	}
	taken := r.data[:n:n]
	r.data = r.data[n:]
	return taken
}

func (r *reader) bytes() []byte { return r.take(r.count(MaxFileSize, 1)) }

func (r *reader) word() uint64 { return binary.LittleEndian.Uint64(r.take(8)) }

func (w *writer) word(n uint64) { w.data = binary.LittleEndian.AppendUint64(w.data, n) }
