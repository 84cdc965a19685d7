package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
)

// results runs every kernel on seeded input.
func results(seed uint64) map[string]any {
	rng := rand.New(rand.NewPCG(seed, 0))
	n := rng.IntN(100)
	words, ints, hashes, seeds := make([]int64, n), make([]int32, n), make([]uint64, n), make([]uint32, n)
	data, spans := make([]byte, 300, 300+Padding), make([]Span, n)
	for i := range data[:cap(data)] {
		data[:cap(data)][i] = byte(rng.Uint32())
	}
	for i := range n {
		words[i], hashes[i] = int64(rng.Uint64())>>rng.IntN(64), rng.Uint64()
		ints[i], seeds[i] = int32(words[i]), rng.Uint32()<<rng.IntN(40)
		start := rng.IntN(len(data) + 1)
		spans[i] = Span{uint32(start), uint32(min(len(data), start+rng.IntN(1+int(seed%130))))}
	}
	onto := func(hash func([]uint32)) []uint32 { out := slices.Clone(seeds); hash(out); return out }
	into := func(hash func([]uint64)) []uint64 { out := slices.Clone(hashes); hash(out); return out }
	wide, drained := make([]int64, n), slices.Clone(seeds)
	Extend(wide, ints)
	places, values := Above(make([]uint32, n), make([]uint32, n), seeds, rng.Uint32()>>rng.IntN(40))
	owners := make([]uint64, n)
	for i, hash := range hashes {
		owners[i] = []uint64{0, Tag(hash), Tag(hash) ^ 1<<rng.IntN(48)}[rng.IntN(3)]
	}
	packed, most := slices.Concat(data, data), uint32(0)
	low, high := Bounds(append(words[:n:n], 0))
	pass := make([]byte, n)
	Within(pass, words, int64(rng.Uint64())>>rng.IntN(64), rng.Uint64()>>rng.IntN(3))
	return map[string]any{
		"Within":            pass,
		"Passing":           Passing(make([]uint32, n), pass),
		"Strangers":         Strangers(make([]uint32, n), hashes, owners, seed%2 == 0),
		"Counter":           counted(rng, hashes, seeds),
		"Unpack":            onto(func(h []uint32) { most = Unpack(h, packed, uint(1+seed%32)) }),
		"Unpack's greatest": &most,
		"Bounds":            []int64{low, high},
		"HashWords":         into(func(h []uint64) { HashWords(h, words) }),
		"HashStrings":       into(func(h []uint64) { HashStrings(h, data, spans) }),
		"LinkAll":           into(func(h []uint64) { LinkAll(h, hashes) }),
		"SparkInts":         onto(func(h []uint32) { SparkInts(h, words) }),
		"SparkLongs":        onto(func(h []uint32) { SparkLongs(h, words) }),
		"SparkStrings":      onto(func(h []uint32) { SparkStrings(h, data, spans) }),
		"Fill":              onto(func(h []uint32) { Fill(h, 42) }),
		"Drain":             [][]uint32{onto(func(h []uint32) { drained = append(drained, Drain(h, drained)) }), drained},
		"Below":             Below(make([]uint32, n), hashes, rng.Uint64()),
		"Max":               Max(seeds),
		"Extend":            wide,
		"Above":             [][]uint32{places, values},
	}
}

// counted returns a Counter that has been given some rows three times.
func counted(rng *rand.Rand, hashes []uint64, spark []uint32) Counter {
	c := Counter{
		Cells: new([1 << CellBits]uint32), Fine: make([]uint32, 1+rng.IntN(9000)), Slack: rng.Uint32N(12),
		KeepWeights: rng.IntN(2) == 0, SampleLimit: rng.Uint64(), RankLimit: rng.Uint64(),
	}
	hashes, weights := slices.Clone(hashes), make([]uint32, len(hashes))
	for i := range hashes {
		hashes[i], weights[i] = hashes[rng.IntN(len(hashes))], 1+rng.Uint32N(3)
	}
	for range 3 {
		c.Add(hashes, [][]uint32{nil, slices.Clone(spark)}[rng.IntN(2)], weights)
	}
	return c
}

func TestVectorCodeMatchesGo(t *testing.T) {
	if !vectors {
		t.Skip("this processor runs only the Go loops")
	}
	defer func() { vectors = true }()
	for seed := range uint64(2000) {
		vectors = true
		got := results(seed)
		vectors = false
		for name, want := range results(seed) {
			if !reflect.DeepEqual(got[name], want) {
				t.Fatalf("%s, seed %d:\n got %v\nwant %v", name, seed, got[name], want)
			}
		}
	}
}

func TestPmodMatchesDivision(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, n := range []int{1, 2, 3, 7, 200, 8000, 65537, 1<<20 - 1, 1 << 20, 1 << 30} {
		signed := []int{0, -1, 1, math.MinInt32, math.MaxInt32}
		for range 500 {
			multiple := int(int32(rng.Uint32())) / n * n
			signed = append(signed, multiple, int(int32(multiple-1)), int(int32(rng.Uint32())))
		}
		signed = append(signed, signed[:9]...) // so that the Go loop gets the extremes too
		hashes := make([]uint32, len(signed))
		for i, h := range signed {
			hashes[i] = uint32(h)
		}
		Pmod(hashes, n)
		for i, h := range signed {
			if want := (h%n + n) % n; int(hashes[i]) != want {
				t.Fatalf("pmod(%d, %d) = %d, want %d", h, n, hashes[i], want)
			}
		}
	}
}

// Counts are only as true as the hash is free of collisions on ids as people make them.
func TestSimilarStringsDoNotCollide(t *testing.T) {
	var hashes []uint64
	for i := range 400_000 {
		for _, text := range []string{
			fmt.Sprint(i), fmt.Sprintf("user_%011d", i), fmt.Sprintf("%08x-%08x", i%640, i/640),
			fmt.Sprintf("a%07d%08dz", i%1000, i/1000), fmt.Sprint(i/8) + string(make([]byte, 1+i%8)),
		} {
			hashes = append(hashes, HashString([]byte(text)))
		}
	}
	for name, half := range map[string]func(uint64) uint32{
		"low":  func(h uint64) uint32 { return uint32(h) },
		"high": func(h uint64) uint32 { return uint32(h >> 32) },
	} {
		halves := make([]uint32, len(hashes))
		for i, h := range hashes {
			halves[i] = half(h)
		}
		slices.Sort(halves)
		collisions := len(halves) - len(slices.Compact(halves))
		if expected := math.Pow(float64(len(hashes)), 2) / (1 << 33); math.Abs(float64(collisions)-expected) > 5*math.Sqrt(expected) {
			t.Errorf("the %s halves collide %d times; random ones would %.0f times", name, collisions, expected)
		}
	}
}
