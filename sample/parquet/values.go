package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/parquet-go/bitpack/unsafecast"
	"github.com/parquet-go/parquet-go/encoding/bytestreamsplit"
	"github.com/parquet-go/parquet-go/encoding/delta"
	"github.com/parquet-go/parquet-go/format"

	"github.com/auron/auron/sketch/kernel"
	"github.com/auron/auron/sketch/key"
)

// valueDecoder reads the values of a page that holds them, and not codes.
type valueDecoder struct {
	leaf *Leaf
	// data is the values not yet read, in the plain encoding; or, if there are
	// offsets, the bytes of all strings.
	data    []byte
	offsets []uint32

	decoded    []byte
	offsetsBuf []uint32
	buf        key.Values
}

// open starts on a page of at most count values.
func (d *valueDecoder) open(leaf *Leaf, encoding format.Encoding, data []byte, count int) error {
	d.leaf, d.data, d.offsets = leaf, data, nil
	if encoding == format.Plain || len(data) == 0 {
		return nil
	}
	err := d.decode(encoding, data, count)
	if err != nil {
		return fmt.Errorf("decoding %s: %w", encoding, err)
	}
	d.data = d.decoded
	return nil
}

// decode expands the whole page with parquet-go, whose decoders trust their input.
func (d *valueDecoder) decode(encoding format.Encoding, data []byte, count int) (err error) {
	defer func() {
		if recover() != nil {
			err = errors.New("the page is damaged")
		}
	}()
	physical, width := d.leaf.physical, d.leaf.width
	if encoding == format.ByteStreamSplit && width > 0 {
		d.decoded, err = joinStreams(d.decoded, data, width)
		return err
	}
	if encoding >= format.DeltaBinaryPacked && encoding <= format.DeltaByteArray {
		if err := checkDelta(encoding, data, count); err != nil {
			return err
		}
	}
	switch {
	case encoding == format.DeltaBinaryPacked && (physical == format.Int32 || physical == format.Int64):
		// DuckDB gives 32-bit values deltas of 33 bits, so both widths are decoded as 64.
		var values []int64
		values, err = new(delta.BinaryPackedEncoding).DecodeInt64(unsafecast.Slice[int64](d.decoded), data)
		if d.decoded = unsafecast.Slice[byte](values); physical == format.Int32 {
			narrow := unsafecast.Slice[int32](values)
			for i, v := range values {
				narrow[i] = int32(v)
			}
			d.decoded = d.decoded[:4*len(values)]
		}
	case encoding == format.DeltaLengthByteArray && physical == format.ByteArray:
		d.decoded, d.offsetsBuf, err = new(delta.LengthByteArrayEncoding).DecodeByteArray(d.decoded, data, d.offsetsBuf)
		d.offsets = d.offsetsBuf
	case encoding == format.DeltaByteArray && physical == format.ByteArray:
		d.decoded, d.offsetsBuf, err = new(delta.ByteArrayEncoding).DecodeByteArray(d.decoded, data, d.offsetsBuf)
		d.offsets = d.offsetsBuf
	case encoding == format.DeltaByteArray && physical == format.FixedLenByteArray:
		d.decoded, err = new(delta.ByteArrayEncoding).DecodeFixedLenByteArray(d.decoded, data, width)
	default:
		err = fmt.Errorf("for %s it is %w", physical, ErrUnsupported)
	}
	return err
}

func joinStreams(dst, src []byte, width int) ([]byte, error) {
	var e bytestreamsplit.Encoding
	switch width {
	case 4:
		values, err := e.DecodeFloat(unsafecast.Slice[float32](dst), src)
		return unsafecast.Slice[byte](values), err
	case 8:
		values, err := e.DecodeDouble(unsafecast.Slice[float64](dst), src)
		return unsafecast.Slice[byte](values), err
	}
	return e.DecodeFixedLenByteArray(dst, src, width)
}

// checkDelta refuses a page whose runs of deltas declare more values than the
// page has, or wider ones than their type, before a decoder acts on them.
func checkDelta(encoding format.Encoding, data []byte, count int) error {
	maxWidth, runs := byte(32), 1
	if encoding == format.DeltaBinaryPacked {
		maxWidth = 64
	}
	if encoding == format.DeltaByteArray {
		runs = 2
	}
	ok := true
	number := func() int {
		v, n := binary.Uvarint(data)
		data, ok = data[max(n, 0):], ok && n > 0
		return int(min(v, 1<<31))
	}
	for range runs {
		blockSize, miniBlocks, left := number(), number(), number()
		number() // the first value
		if !ok || left > count || miniBlocks == 0 || blockSize < miniBlocks {
			return errors.New("its header is damaged")
		}
		for left--; left > 0; {
			number() // the least delta
			if !ok || miniBlocks > len(data) {
				return errShortPage
			}
			widths, size := data[:miniBlocks], miniBlocks
			for ; len(widths) > 0 && left > 0; widths, left = widths[1:], left-blockSize/miniBlocks {
				if widths[0] > maxWidth {
					return errors.New("a delta is wider than its type")
				}
				size += blockSize / miniBlocks * int(widths[0]) / 8
			}
			data = data[min(size, len(data)):]
		}
	}
	return nil
}

// read returns the next n values, which last until the next call.
func (d *valueDecoder) read(n int) (key.Values, error) {
	if size := n * d.leaf.width; d.leaf.width > 0 {
		if size > len(d.data) {
			return key.Values{}, errShortPage
		}
		stored := d.data[:size]
		d.data = d.data[size:]
		return d.leaf.fromFixed(&d.buf, stored)
	}
	if d.offsets == nil {
		return d.readPrefixed(n)
	}
	if n >= len(d.offsets) {
		return key.Values{}, errShortPage
	}
	d.buf.Spans = kernel.Resize(d.buf.Spans, n)
	for i := range d.buf.Spans {
		start, end := d.offsets[i], d.offsets[i+1]
		if start > end || int(end) > len(d.data) {
			return key.Values{}, errShortPage
		}
		d.buf.Spans[i] = key.Span{Start: start, End: end}
	}
	d.offsets = d.offsets[n:]
	return d.leaf.fromBytes(&d.buf, d.data)
}

// readPrefixed reads strings that each follow their length.
func (d *valueDecoder) readPrefixed(n int) (key.Values, error) {
	data, end := d.data, 0
	if 4*n > len(data) {
		return key.Values{}, errShortPage
	}
	d.buf.Spans = kernel.Resize(d.buf.Spans, n)
	spans := d.buf.Spans
	for i := range spans {
		start := end + 4
		if start > len(data) {
			return key.Values{}, errShortPage
		}
		end = start + int(binary.LittleEndian.Uint32(data[end:start]))
		spans[i] = key.Span{Start: uint32(start), End: uint32(end)}
	}
	if end > len(data) {
		return key.Values{}, errShortPage
	}
	d.data = data[end:]
	return d.leaf.fromBytes(&d.buf, data)
}
