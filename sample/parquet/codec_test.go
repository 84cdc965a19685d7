package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"runtime"
	"slices"
	"testing"

	"github.com/klauspost/compress/s2"
	"github.com/molecule-man/go-brrr"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"
)

func lz4Compress(t testing.TB, data []byte) []byte {
	block := make([]byte, lz4.CompressBlockBound(len(data)))
	n, err := lz4.CompressBlock(data, block, nil)
	if err != nil {
		t.Fatal(err)
	}
	return block[:n]
}

// hadoopFrames puts two blocks of the given size in each frame.
func hadoopFrames(t testing.TB, data []byte, blockSize int) (out []byte) {
	for frame := range slices.Chunk(data, 2*blockSize) {
		out = binary.BigEndian.AppendUint32(out, uint32(len(frame)))
		for block := range slices.Chunk(frame, blockSize) {
			block = lz4Compress(t, block)
			out = append(binary.BigEndian.AppendUint32(out, uint32(len(block))), block...)
		}
	}
	return out
}

// FuzzLZ4 checks that each of the three framings reads back, and only at its true size.
func FuzzLZ4(f *testing.F) {
	text := bytes.Repeat([]byte("to be or not "), 20)
	f.Add(text, uint16(50))
	f.Add(hadoopFrames(f, text, 70), uint16(len(text)-1))
	f.Fuzz(func(t *testing.T, data []byte, size uint16) {
		_ = decompress(format.Lz4, make([]byte, 1+int(size)), data) // any bytes must not panic
		if len(data) == 0 {
			return
		}
		var stream bytes.Buffer
		w := lz4.NewWriter(&stream)
		if w.Apply(lz4.BlockSizeOption(lz4.Block64Kb)) != nil {
			t.Fatal("no writer")
		}
		if _, err := w.Write(data); err != nil || w.Close() != nil {
			t.Fatal(err)
		}
		for i, stored := range [][]byte{hadoopFrames(t, data, 16+int(size)), lz4Compress(t, data), stream.Bytes()} {
			got := make([]byte, len(data))
			if err := decompress(format.Lz4, got, stored); err != nil || !bytes.Equal(got, data) {
				t.Fatalf("framing %d gives %q: %v", i, got, err)
			}
			if decompress(format.Lz4, append(got, 0), stored) == nil {
				t.Fatalf("framing %d fills a larger page", i)
			}
		}
	})
}

// FuzzSnappyPrefix checks that the start of a block, cut anywhere, expands to the start of its text.
func FuzzSnappyPrefix(f *testing.F) {
	text := append(bytes.Repeat([]byte("to be or not "), 20), "and then a literal of more than sixty bytes, which has a longer tag"...)
	f.Add(text, uint16(40))
	f.Add(s2.EncodeSnappy(nil, text), uint16(600))
	f.Fuzz(func(t *testing.T, data []byte, cut uint16) {
		if got, err := decompressPrefix(format.Snappy, make([]byte, cut), data, new([]byte)); err == nil && len(got) > int(cut) {
			t.Fatalf("%d bytes overflow a buffer of %d", len(got), cut)
		}
		stored := s2.EncodeSnappy(nil, data)
		got, err := decompressPrefix(format.Snappy, make([]byte, cut), stored[:min(int(cut), len(stored))], new([]byte))
		if err != nil || !bytes.HasPrefix(data, got) {
			t.Fatalf("%q does not start %q: %v", got, data, err)
		}
	})
}

// A page may expand to far more than its header declares. That must not be found out by expanding it.
func TestBrotliBombIsRefused(t *testing.T) {
	var stored bytes.Buffer
	w, err := brrr.NewWriter(&stored, 2)
	for zeros, i := make([]byte, 1<<20), 0; i < 512 && err == nil; i++ {
		_, err = w.Write(zeros)
	}
	if err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	err = decompress(format.Brotli, make([]byte, 1000), stored.Bytes())
	runtime.ReadMemStats(&after)
	if spent := after.TotalAlloc - before.TotalAlloc; !errors.Is(err, errPageSize) || spent > 64<<20 {
		t.Errorf("%d bytes take %d MiB, and give the error %v", stored.Len(), spent>>20, err)
	}
}
