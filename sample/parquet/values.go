package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/parquet-go/bitpack/unsafecast"
	"github.com/parquet-go/parquet-go/encoding/bytestreamsplit"
	"github.com/parquet-go/parquet-go/format"

	"github.com/auron/auron/sketch/kernel"
	"github.com/auron/auron/sketch/key"
)

// valueDecoder reads the values of a page that holds them, and not codes.
type valueDecoder struct {
	leaf     *Leaf
	encoding format.Encoding
	data     []byte     // the values not yet read, if they are plain
	partial  *fragments // if set, it has yet to expand them
	deltas   deltas
	strings  deltaStrings

	decoded []byte
	buf     key.Values
}

// open starts on a page of at most count values.
func (d *valueDecoder) open(leaf *Leaf, encoding format.Encoding, data []byte, count int) (err error) {
	d.leaf, d.data, d.encoding = leaf, data, encoding
	switch physical := leaf.physical; {
	case encoding == format.Plain || len(data) == 0:
		d.encoding = format.Plain
	case encoding == format.ByteStreamSplit && leaf.width > 0:
		d.decoded, err = joinStreams(d.decoded, data, leaf.width)
		d.data, d.encoding = d.decoded, format.Plain
	case encoding == format.DeltaBinaryPacked && (physical == format.Int32 || physical == format.Int64):
		err = d.deltas.open(data, count)
	case encoding == format.DeltaLengthByteArray && physical == format.ByteArray,
		encoding == format.DeltaByteArray && (physical == format.ByteArray || physical == format.FixedLenByteArray):
		err = d.strings.open(data, count, encoding == format.DeltaByteArray)
	default:
		err = fmt.Errorf("for %s it is %w", physical, ErrUnsupported)
	}
	if err != nil {
		return fmt.Errorf("decoding %s: %w", encoding, err)
	}
	return nil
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

// read returns the next n values, which last until the next call.
func (d *valueDecoder) read(n int) (key.Values, error) {
	switch size := n * d.leaf.width; {
	case d.encoding == format.DeltaBinaryPacked:
		return d.readDeltas(n)
	case d.encoding != format.Plain:
		return d.readDeltaStrings(n)
	case d.leaf.width == 0:
		return d.readPrefixed(n)
	case size > len(d.data):
		return key.Values{}, errShortPage
	default:
		if d.partial != nil {
			if err := d.partial.expand(d.data, size); err != nil {
				return key.Values{}, fmt.Errorf("decompressing a page: %w", err)
			}
		}
		stored := d.data[:size]
		d.data = d.data[size:]
		return d.leaf.fromFixed(&d.buf, stored)
	}
}

func (d *valueDecoder) skip(n int) error {
	if size := n * d.leaf.width; d.encoding == format.Plain && size > 0 && size <= len(d.data) {
		d.data = d.data[size:]
		return nil
	}
	_, err := d.read(n)
	return err
}

func (d *valueDecoder) readDeltas(n int) (_ key.Values, err error) {
	if d.decoded = kernel.Resize(d.decoded, n*d.leaf.width); d.leaf.physical == format.Int32 {
		err = readDeltas(&d.deltas, unsafecast.Slice[int32](d.decoded))
	} else {
		err = readDeltas(&d.deltas, unsafecast.Slice[int64](d.decoded))
	}
	if err != nil {
		return key.Values{}, err
	}
	return d.leaf.fromFixed(&d.buf, d.decoded)
}

func (d *valueDecoder) readDeltaStrings(n int) (key.Values, error) {
	d.buf.Spans = kernel.Resize(d.buf.Spans, n)
	data, err := d.strings.read(d.buf.Spans)
	if err != nil {
		return key.Values{}, err
	}
	if d.leaf.width == 0 {
		return d.leaf.fromBytes(&d.buf, data)
	}
	for _, span := range d.buf.Spans {
		if int(span.End-span.Start) != d.leaf.width {
			return key.Values{}, errors.New("a value is not of the column's fixed length")
		}
	}
	return d.leaf.fromFixed(&d.buf, data[len(data)-n*d.leaf.width:])
}

// readPrefixed reads strings that each follow their length.
func (d *valueDecoder) readPrefixed(n int) (key.Values, error) {
	data := d.data
	if 4*n > len(data) {
		return key.Values{}, errShortPage
	}
	d.buf.Spans = kernel.Resize(d.buf.Spans, n)
	spans := d.buf.Spans
	i, end := locateAlike(spans, data)
	for ; i < len(spans); i++ {
		start := end + 4
		if start > len(data) {
			return key.Values{}, errShortPage
		}
		end = start + int(binary.LittleEndian.Uint32(data[end:end+4:end+4])) // a fixed capacity spares the address a mask
		spans[i] = key.Span{Start: uint32(start), End: uint32(end)}
	}
	if end > len(data) {
		return key.Values{}, errShortPage
	}
	d.data = data[end:]
	return d.leaf.fromBytes(&d.buf, data)
}

// locateAlike locates strings for as long as most have one length, as ids do, and
// returns how many, and where the last ends. Each step of a walk waits for the length
// before it to load; this one bets on the length, and the processor runs ahead.
func locateAlike(spans []key.Span, data []byte) (i, end int) {
	usual, odd := -1, -1
	for misses := 0; i < len(spans) && end <= len(data)-4 && misses < 8+i/4; misses++ {
		size := int(binary.LittleEndian.Uint32(data[end:]))
		spans[i] = key.Span{Start: uint32(end + 4), End: uint32(end + 4 + size)}
		if i, end = i+1, end+4+size; size == odd {
			usual = size
		}
		from := i
		for ; i < len(spans) && end <= len(data)-4 && int(binary.LittleEndian.Uint32(data[end:end+4:end+4])) == usual; i++ {
			spans[i] = key.Span{Start: uint32(end + 4), End: uint32(end + 4 + usual)}
			end += 4 + usual
		}
		if odd = size; i > from {
			odd = -1
		}
	}
	return i, end
}
