package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"

	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/format"
)

// zstdBlock is the most that must be read of a page to expand any of it, with room for the headers.
const zstdBlock = 136 << 10

// storedPrefix returns how much of a page is read in order to expand about n bytes of it.
func storedPrefix(codec format.CompressionCodec, n int) int {
	if codec == format.Zstd {
		return max(zstdBlock, n+n/8)
	}
	return n + n/8
}

// prefixWindow is the largest zstd window with which a page is read in part.
const prefixWindow = 16 << 20

// hasPrefix reports whether the start of a page can be had without the rest.
func hasPrefix(codec format.CompressionCodec, encoding format.Encoding) bool {
	return encoding != format.ByteStreamSplit && (codec == format.Uncompressed || codec == format.Snappy || codec == format.Zstd)
}

// decompressPrefix expands as much of a page's start as src and dst allow. It may work in block.
func decompressPrefix(codec format.CompressionCodec, dst, src []byte, block *[]byte) ([]byte, error) {
	if codec == format.Snappy {
		*block = appendSnappyPrefix((*block)[:0], src, len(dst))
		return s2.Decode(dst, *block)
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
	n, err := io.ReadFull(d, dst)
	if n > 0 {
		err = nil
	}
	// An unfinished stream would keep the decoder from its next page.
	return dst[:n], errors.Join(err, d.Reset(nil))
}

// appendSnappyPrefix appends a whole Snappy block of the first elements of src,
// which expands to at most the given size.
func appendSnappyPrefix(dst, src []byte, size int) []byte {
	_, start := binary.Uvarint(src)
	src = src[max(start, 0):]
	stored, expanded := snappyElements(src, size)
	return appendSnappyBlock(dst, src[:stored], expanded)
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
