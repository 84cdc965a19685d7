package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"

	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/format"
)

// prefixSize is how much of a large page is read to measure its values. It
// holds a whole zstd block.
const prefixSize = 136 << 10

// prefixWindow is the largest zstd window with which a page is read in part.
const prefixWindow = 16 << 20

// hasPrefix reports whether the start of a page can be had without the rest.
func hasPrefix(codec format.CompressionCodec) bool {
	return codec == format.Uncompressed || codec == format.Snappy || codec == format.Zstd
}

// decompressPrefix expands as much of a page's start as src and dst allow.
func decompressPrefix(codec format.CompressionCodec, dst, src []byte) ([]byte, error) {
	if codec == format.Snappy {
		return s2.Decode(dst, snappyPrefix(src, len(dst)/2))
	}
	// A stream's decoder allocates the window that it declares, which a whole page's does not.
	var header zstd.Header
	if header.Decode(src) != nil || max(header.WindowSize, header.FrameContentSize*uint64(bit(header.SingleSegment))) > prefixWindow {
		return nil, errPageSize
	}
	d := zstdDecoders.Get().(*zstd.Decoder)
	defer zstdDecoders.Put(d)
	if err := d.Reset(bytes.NewReader(src)); err != nil {
		return nil, err
	}
	n, err := d.Read(dst[:len(dst)/2])
	if n > 0 {
		err = nil
	}
	// An unfinished stream would keep the decoder from its next page.
	return dst[:n], errors.Join(err, d.Reset(nil))
}

// snappyPrefix returns a whole Snappy block of the first elements of src,
// which expands to at most the given size.
func snappyPrefix(src []byte, size int) []byte {
	_, start := binary.Uvarint(src)
	src = src[max(start, 0):]
	stored, expanded := snappyElements(src, size)
	return appendSnappyBlock(nil, src[:stored], expanded)
}

// wholeValues returns how many plain values lie whole in data.
func (l *Leaf) wholeValues(data []byte) int {
	if l.width > 0 {
		return len(data) / l.width
	}
	n := 0
	for ; len(data) >= 4 && int(binary.LittleEndian.Uint32(data)) <= len(data)-4; n++ {
		data = data[4+binary.LittleEndian.Uint32(data):]
	}
	return n
}
