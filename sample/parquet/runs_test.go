package parquet

import (
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/parquet-go/bitpack"

	"github.com/auron/auron/sketch/key"
)

// randomRuns returns values below size, and their encoding in runs of both kinds and any length.
func randomRuns(rng *rand.Rand, width uint, size int32) (values []int32, data []byte) {
	for longest := 1 << rng.IntN(9); len(values) < 3*4096; {
		count := 1 + rng.IntN(longest)
		if rng.IntN(2) == 0 {
			v := rng.Int32N(size)
			data = binary.AppendUvarint(data, uint64(2*count))
			data = append(data, binary.LittleEndian.AppendUint32(nil, uint32(v))[:(width+7)/8]...)
			values = append(values, slices.Repeat([]int32{v}, count)...)
			continue
		}
		run, packed := make([]int32, 8*count), make([]byte, count*int(width)+padding)
		for i := range run {
			run[i] = rng.Int32N(size)
		}
		bitpack.Pack(packed, run, width)
		data = append(binary.AppendUvarint(data, uint64(2*count+1)), packed[:count*int(width)]...)
		values = append(values, run...)
	}
	return values, slices.Grow(data, padding)
}

// tally counts n codes as it would in a chunk of the given size.
func tally(h *hybrid, n int, counts []uint32, chunk int) error {
	var t tuples
	t.suit(h.width, chunk)
	return errors.Join(h.tally(n, counts, &t), t.flush(counts))
}

func TestRunsAreCountedInAnySteps(t *testing.T) {
	for seed := range uint64(400) {
		rng, width := rand.New(rand.NewPCG(seed, 0)), uint(1+seed%17)
		size := int32(2 + rng.IntN(1<<width-1))
		values, data := randomRuns(rng, width, size)
		codes, levels := hybrid{data: data, width: width}, hybrid{data: data, width: width}
		for rest := values; len(rest) > 0; {
			n := min(len(rest), rng.IntN(1<<rng.IntN(15)))
			got, want := make([]uint32, size), make([]uint32, size)
			for _, v := range rest[:n] {
				want[v]++
			}
			present, err := levels.count(n, uint32(size-1))
			if err := errors.Join(err, tally(&codes, n, got, rng.IntN(1<<rng.IntN(19)))); err != nil || !slices.Equal(got, want) || present != int(want[size-1]) {
				t.Fatalf("seed %d: counts %v and %d, want %v; error %v", seed, got, present, want, err)
			}
			rest = rest[n:]
		}
		short := hybrid{data: data, width: width}
		if err := tally(&short, len(values), make([]uint32, slices.Max(values)), 1<<rng.IntN(19)); !errors.Is(err, errBadCode) {
			t.Fatalf("seed %d: a code past the dictionary gives the error %v", seed, err)
		}
	}
}

func TestStringsAreLocatedWhateverTheirLengths(t *testing.T) {
	leaf := &Leaf{Type: key.Type{Kind: key.String}}
	for seed := range uint64(300) {
		rng := rand.New(rand.NewPCG(seed, 0))
		var data []byte
		var want []key.Span
		for usual, oddOneIn := rng.IntN(40), 1+rng.IntN(30); len(want) < 200; {
			size := usual
			if rng.IntN(oddOneIn) == 0 {
				size = rng.IntN(40)
			}
			data = append(binary.LittleEndian.AppendUint32(data, uint32(size)), make([]byte, size)...)
			want = append(want, key.Span{Start: uint32(len(data) - size), End: uint32(len(data))})
		}
		whole, cut := valueDecoder{leaf: leaf, data: data}, valueDecoder{leaf: leaf, data: data[:len(data)-1-rng.IntN(100)]}
		if got, err := whole.readPrefixed(len(want)); err != nil || !slices.Equal(got.Spans, want) {
			t.Fatalf("seed %d: %v, want %v; error %v", seed, got.Spans, want, err)
		}
		if _, err := cut.readPrefixed(len(want)); !errors.Is(err, errShortPage) {
			t.Fatalf("seed %d: a page cut short gives the error %v", seed, err)
		}
	}
}
