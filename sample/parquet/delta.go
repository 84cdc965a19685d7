package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/parquet-go/bitpack"

	"github.com/auron/auron/sketch/kernel"
	"github.com/auron/auron/sketch/key"
)

var errDamagedDeltas = errors.New("the page's deltas are damaged")

// deltas decodes the DELTA_BINARY_PACKED encoding as it is read: five bytes can
// stand for thousands of values, so a page is never expanded whole. Its data
// must have padding.
//
// It works in 64 bits whatever the type. DuckDB gives 32-bit values deltas of 33.
type deltas struct {
	data                []byte // what follows the current miniblock
	miniBlocks, perMini int    // in a block, and values in each
	left                int    // values in later miniblocks
	least, last         int64

	widths []byte // of the block's later miniblocks
	packed []byte // the rest of the current miniblock
	width  int
	inMini int // values in packed

	buf      [256]int64
	from, to int // the deltas in buf that are unused
}

func (d *deltas) number() (int, bool) {
	v, n := binary.Uvarint(d.data)
	d.data = d.data[max(n, 0):]
	return int(v), n > 0 && v < 1<<31
}

func (d *deltas) signed() (int64, bool) {
	v, n := binary.Varint(d.data)
	d.data = d.data[max(n, 0):]
	return v, n > 0
}

// open starts on a run of at most count values.
func (d *deltas) open(data []byte, count int) error {
	d.data, d.widths, d.inMini, d.least = data, nil, 0, 0
	blockSize, sizeOK := d.number()
	miniBlocks, miniOK := d.number()
	total, totalOK := d.number()
	first, firstOK := d.signed()
	if !sizeOK || !miniOK || !totalOK || !firstOK || total > count || miniBlocks == 0 || blockSize == 0 || blockSize%(8*miniBlocks) != 0 {
		return errDamagedDeltas
	}
	// The first value is served as a delta of zero from itself.
	d.miniBlocks, d.perMini, d.last = miniBlocks, blockSize/miniBlocks, first
	d.buf[0], d.from, d.to, d.left = 0, 0, min(total, 1), max(total-1, 0)
	return nil
}

func (d *deltas) nextMiniBlock() error {
	if d.left == 0 {
		return errShortPage
	}
	if len(d.widths) == 0 {
		var ok bool
		if d.least, ok = d.signed(); !ok || d.miniBlocks > len(d.data) {
			return errShortPage
		}
		d.widths, d.data = d.data[:d.miniBlocks], d.data[d.miniBlocks:]
	}
	d.width, d.widths, d.inMini = int(d.widths[0]), d.widths[1:], min(d.perMini, d.left)
	switch {
	case d.width > 64:
		return errDamagedDeltas
	case (d.inMini*d.width+7)/8 > len(d.data):
		return errShortPage
	}
	size := min(d.perMini/8*d.width, len(d.data)) // some writers cut the last one short
	d.packed, d.data, d.left = d.data[:size], d.data[size:], d.left-d.inMini
	return nil
}

// rest returns what follows the run.
func (d deltas) rest() ([]byte, error) {
	for d.left > 0 {
		if err := d.nextMiniBlock(); err != nil {
			return nil, err
		}
	}
	return d.data, nil
}

func (d *deltas) refill() error {
	if d.inMini == 0 {
		if err := d.nextMiniBlock(); err != nil {
			return err
		}
	}
	n := min(d.inMini, len(d.buf))
	if d.width == 0 {
		clear(d.buf[:n])
	} else {
		bitpack.Unpack(d.buf[:n], d.packed[:len(d.packed)+bitpack.PaddingInt64], uint(d.width))
	}
	d.packed, d.inMini, d.from, d.to = d.packed[n*d.width/8:], d.inMini-n, 0, n
	return nil
}

// readDeltas fills dst with the next values.
func readDeltas[T int32 | int64](d *deltas, dst []T) error {
	for len(dst) > 0 {
		if d.from == d.to {
			if err := d.refill(); err != nil {
				return err
			}
		}
		steps := d.buf[d.from:min(d.to, d.from+len(dst))]
		out, last, least := dst[:len(steps)], d.last, d.least
		for i, step := range steps {
			last += step + least
			out[i] = T(last)
		}
		d.last, d.from, dst = last, d.from+len(steps), dst[len(steps):]
	}
	return nil
}

// deltaStrings decodes DELTA_LENGTH_BYTE_ARRAY, and DELTA_BYTE_ARRAY, in which
// each string also takes a prefix of the one before.
type deltaStrings struct {
	hasPrefixes        bool
	prefixes, suffixes deltas
	data               []byte // the suffixes not yet read

	prefixLengths, lengths []int32
	joined                 []byte
	last                   key.Span // in joined
}

func (s *deltaStrings) open(data []byte, count int, hasPrefixes bool) (err error) {
	s.hasPrefixes, s.last = hasPrefixes, key.Span{}
	runs := []*deltas{&s.prefixes, &s.suffixes}
	for _, run := range runs[1-bit(hasPrefixes):] {
		if err := run.open(data, count); err != nil {
			return err
		}
		if data, err = run.rest(); err != nil {
			return err
		}
	}
	s.data = data
	return nil
}

// read locates the next strings, one for each span, in the bytes that it returns.
func (s *deltaStrings) read(spans []key.Span) ([]byte, error) {
	s.lengths = kernel.Resize(s.lengths, len(spans))
	if err := readDeltas(&s.suffixes, s.lengths); err != nil {
		return nil, err
	}
	end := 0
	for i, length := range s.lengths[:len(spans)] {
		start := end
		end += int(uint32(length)) // a negative one overshoots
		spans[i] = key.Span{Start: uint32(start), End: uint32(end)}
	}
	if end > len(s.data) {
		return nil, errShortPage
	}
	suffixes := s.data[:end]
	if s.data = s.data[end:]; s.hasPrefixes {
		return s.join(spans, suffixes)
	}
	return suffixes, nil
}

// join puts each suffix after its prefix, and moves its span there.
func (s *deltaStrings) join(spans []key.Span, suffixes []byte) ([]byte, error) {
	s.prefixLengths = kernel.Resize(s.prefixLengths, len(spans))
	if err := readDeltas(&s.prefixes, s.prefixLengths); err != nil {
		return nil, err
	}
	kept := copy(s.joined, s.joined[s.last.Start:s.last.End])
	size, before := kept, kept
	for i, prefix := range s.prefixLengths {
		if uint(prefix) > uint(before) {
			return nil, errDamagedDeltas
		}
		before = int(prefix) + int(s.lengths[i])
		size += before
	}
	if size > pageLimit {
		return nil, fmt.Errorf("a page over %d MiB is %w", pageLimit>>20, ErrUnsupported)
	}
	if len(s.joined) < size+padding {
		s.joined = append(s.joined[:kept], make([]byte, size+padding)...)
	}
	joined, previous, at := s.joined, 0, kept
	for i, suffix := range spans {
		middle := at + int(s.prefixLengths[i])
		end := middle + int(suffix.End-suffix.Start)
		copyPadded(joined[at:middle], joined[previous:])
		copyPadded(joined[middle:end], suffixes[suffix.Start:])
		spans[i], previous, at = key.Span{Start: uint32(at), End: uint32(end)}, at, end
	}
	s.last = key.Span{Start: uint32(previous), End: uint32(at)}
	return joined[:at], nil
}

// copyPadded fills dst. Both slices must have padding, and dst's is overwritten.
func copyPadded(dst, src []byte) {
	if len(dst) > 32 {
		copy(dst, src)
		return
	}
	// Fixed sizes are copied without a call.
	to, from := (*[32]byte)(dst[:32]), (*[32]byte)(src[:32])
	low, high := [16]byte(from[:16]), [16]byte(from[16:])
	*(*[16]byte)(to[:16]), *(*[16]byte)(to[16:]) = low, high
}
