package parquet

import (
	"bytes"
	"encoding/binary"
	"slices"
	"testing"

	"github.com/parquet-go/parquet-go/encoding/delta"
	"github.com/parquet-go/parquet-go/encoding/rle"

	"github.com/auron/auron/sketch/key"
)

// mostFuzzed is the most values that a fuzzed page may declare.
const mostFuzzed = 1 << 14

// padded returns a copy with just the padding that a page has, full of ones.
func padded(data []byte) []byte {
	return slices.Clip(append(slices.Clone(data), bytes.Repeat([]byte{0xff}, padding)...))[:len(data)]
}

func decodeDeltas(data []byte, step int) ([]int64, error) {
	var d deltas
	if err := d.open(padded(data), mostFuzzed); err != nil {
		return nil, err
	}
	values := make([]int64, d.left+d.to)
	for part := range slices.Chunk(values, step) {
		if err := readDeltas(&d, part); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// FuzzDeltas checks agreement with parquet-go, on any bytes and on what it encodes.
func FuzzDeltas(f *testing.F) {
	var codec delta.BinaryPackedEncoding
	seed, _ := codec.EncodeInt64(nil, []int64{7, 5, 3, 1 << 40, -1 << 63, 2, 3, 4, 5})
	f.Add(seed, uint8(3))
	f.Add(bytes.Repeat([]byte("some steps, large and small"), 40), uint8(200))
	f.Fuzz(func(t *testing.T, data []byte, step uint8) {
		if got, err := decodeDeltas(data, 1+int(step)); err == nil {
			if want, err := codec.DecodeInt64(nil, padded(data)); err == nil && !slices.Equal(got, want) {
				t.Fatalf("got %v, want %v", got, want)
			}
		}
		var want []int64
		for i := 0; i+8 <= len(data) && i < mostFuzzed; i++ {
			want = append(want, int64(binary.LittleEndian.Uint64(data[i:]))>>(data[0]%64))
		}
		encoded, _ := codec.EncodeInt64(nil, want)
		if got, err := decodeDeltas(encoded, 1+int(step)); err != nil || !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v: %v", got, want, err)
		}
	})
}

func decodeDeltaStrings(data []byte, hasPrefixes bool, step int) (texts [][]byte, err error) {
	var s deltaStrings
	if err := s.open(padded(data), mostFuzzed, hasPrefixes); err != nil {
		return nil, err
	}
	for spans := range slices.Chunk(make([]key.Span, s.suffixes.left+s.suffixes.to), step) {
		data, err := s.read(spans)
		if err != nil {
			return nil, err
		}
		for _, span := range spans {
			texts = append(texts, slices.Clone(data[span.Start:span.End]))
		}
	}
	return texts, nil
}

// FuzzDeltaStrings checks that the words of any text read back as parquet-go encodes them.
func FuzzDeltaStrings(f *testing.F) {
	encode := func(words [][]byte, hasPrefixes bool) (encoded []byte) {
		offsets := []uint32{0}
		for i, word := range words {
			offsets = append(offsets, offsets[i]+uint32(len(word)))
		}
		if hasPrefixes {
			encoded, _ = new(delta.ByteArrayEncoding).EncodeByteArray(nil, bytes.Join(words, nil), offsets)
		} else {
			encoded, _ = new(delta.LengthByteArrayEncoding).EncodeByteArray(nil, bytes.Join(words, nil), offsets)
		}
		return encoded
	}
	text := []byte("axis axle  babble babyhood a-word-of-more-than-thirty-two-bytes a-word-of-more-than-thirty-two-bytes-too a")
	for _, hasPrefixes := range []bool{false, true} {
		f.Add(text, hasPrefixes, uint8(2))
		f.Add(encode(bytes.Fields(text), hasPrefixes), hasPrefixes, uint8(0))
	}
	f.Fuzz(func(t *testing.T, data []byte, hasPrefixes bool, step uint8) {
		check := func(encoded []byte, want [][]byte) {
			if got, err := decodeDeltaStrings(encoded, hasPrefixes, 1+int(step)); err != nil || !slices.EqualFunc(got, want, bytes.Equal) {
				t.Fatalf("got %q, want %q: %v", got, want, err)
			}
		}
		if atOnce, err := decodeDeltaStrings(data, hasPrefixes, mostFuzzed); err == nil {
			check(data, atOnce)
		}
		words := bytes.SplitN(data, []byte(" "), mostFuzzed)
		check(encode(words, hasPrefixes), words)
	})
}

// FuzzHybrid checks the ways of reading runs against one another, and against what parquet-go encodes.
func FuzzHybrid(f *testing.F) {
	f.Add([]byte{3, 0x88, 0xc6, 0xfa, 200, 1, 5}, uint8(3), uint16(100), uint8(5))
	f.Add(bytes.Repeat([]byte{9, 0xff, 0, 0x55, 1}, 30), uint8(1), uint16(300), uint8(1))
	f.Fuzz(func(t *testing.T, data []byte, width uint8, count uint16, skip uint8) {
		start := hybrid{data: padded(data), width: uint(width % 33)}
		values := make([]uint32, int(skip)+int(count%2048))
		if h := start; h.read(values) == nil {
			rest, top := values[skip:], uint32(1)<<start.width-1
			want, tops := make([]uint32, 1<<min(start.width, 10)), 0
			fits := true
			for _, v := range rest {
				if tops += int(bit(v == top)); int(v) < len(want) {
					want[v]++
				} else {
					fits = false
				}
			}
			if err := start.skip(int(skip)); err != nil {
				t.Fatal(err)
			}
			tallier, counter, got := start, start, make([]uint32, len(want))
			if err := tally(&tallier, len(rest), got, 1<<16); (err == nil) != fits || fits && !slices.Equal(got, want) {
				t.Fatalf("%v is tallied as %v: %v", rest, got, err)
			}
			if n, err := counter.count(len(rest), top); err != nil || n != tops {
				t.Fatalf("%v has %d of %d: %v", rest, n, top, err)
			}
		}
		codec, want := rle.Encoding{BitWidth: 1 + int(width%8)}, make([]uint32, len(data))
		levels := slices.Clone(data)
		for i := range levels {
			levels[i] &= 1<<codec.BitWidth - 1
			want[i] = uint32(levels[i])
		}
		encoded, _ := codec.EncodeLevels(nil, levels)
		h, got := hybrid{data: padded(encoded), width: uint(codec.BitWidth)}, make([]uint32, len(want))
		if err := h.read(got); err != nil || !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v: %v", got, want, err)
		}
	})
}
