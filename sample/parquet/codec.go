package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/molecule-man/go-brrr"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"
)

var errPageSize = errors.New("the page is not of the size that its header declares")

var (
	gzipReaders   = sync.Pool{New: func() any { return new(gzip.Reader) }}
	brotliReaders = sync.Pool{New: func() any { return brrr.NewReader(nil) }}
	zstdDecoders  = sync.Pool{New: func() any {
		// It fails only for invalid options.
		d, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true))
		return d
	}}
)

// decompress fills dst, which is exactly as long as src should expand to.
func decompress(codec format.CompressionCodec, dst, src []byte) error {
	switch codec {
	case format.Snappy:
		if n, err := s2.DecodedLen(src); err != nil || n != len(dst) {
			return errPageSize
		}
		_, err := s2.Decode(dst, src)
		return err
	case format.Zstd:
		d := zstdDecoders.Get().(*zstd.Decoder)
		defer zstdDecoders.Put(d)
		out, err := d.DecodeAll(src, dst[:0])
		if err == nil && len(out) != len(dst) {
			return errPageSize
		}
		if err == nil && &out[0] != &dst[0] {
			copy(dst, out)
		}
		return err
	case format.Gzip:
		r := gzipReaders.Get().(*gzip.Reader)
		defer gzipReaders.Put(r)
		if err := r.Reset(bytes.NewReader(src)); err != nil {
			return err
		}
		return readAll(r, dst)
	case format.Brotli:
		r := brotliReaders.Get().(*brrr.Reader)
		defer brotliReaders.Put(r)
		r.Reset(bytes.NewReader(src))
		return readAll(r, dst)
	case format.Lz4Raw:
		return lz4Block(dst, src)
	case format.Lz4:
		// Writers never agreed on this codec's framing, and the file does not say.
		if lz4Hadoop(dst, src) || lz4Block(dst, src) == nil {
			return nil
		}
		return readAll(lz4.NewReader(bytes.NewReader(src)), dst)
	}
	return fmt.Errorf("the %s codec is %w", codec, ErrUnsupported)
}

// readAll fills dst and reads on to the stream's end, where its checksum is.
func readAll(r io.Reader, dst []byte) error {
	if _, err := io.ReadFull(r, dst); err != nil {
		return err
	}
	n, err := io.Copy(io.Discard, io.LimitReader(r, 1))
	if n > 0 {
		return errPageSize
	}
	return err
}

func lz4Block(dst, src []byte) error {
	n, err := lz4.UncompressBlock(src, dst)
	if err == nil && n != len(dst) {
		return errPageSize
	}
	return err
}

// lz4Hadoop reads Hadoop's framing: each frame is its expanded size, then
// blocks that each follow their own stored size.
func lz4Hadoop(dst, src []byte) bool {
	size := func(limit int) (int, bool) {
		if len(src) < 4 {
			return 0, false
		}
		n := int(binary.BigEndian.Uint32(src))
		src = src[4:]
		return n, n <= limit
	}
	for len(dst) > 0 {
		expanded, ok := size(len(dst))
		if !ok {
			return false
		}
		for expanded > 0 {
			stored, ok := size(len(src) - 4)
			if !ok {
				return false
			}
			n, err := lz4.UncompressBlock(src[:stored], dst[:expanded])
			if err != nil {
				return false
			}
			src, dst, expanded = src[stored:], dst[n:], expanded-n
		}
	}
	return true
}
