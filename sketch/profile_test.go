package sketch_test

import (
	"cmp"
	"errors"
	"maps"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"testing"

	"github.com/auron/auron/sketch"
	"github.com/auron/auron/sketch/key"
)

const partitions = 7

var bigint = key.Types{{Kind: key.Long}}

func nameOf(k int64) key.Name { return bigint.Pack(key.Key{{Word: k}}) }

func feed(sink sketch.Sink, block []int64) {
	sink.Begin(len(block))
	for words := range slices.Chunk(block, 1000) {
		sink.Add(key.Batch{{Values: key.Values{Words: words}}}, nil)
	}
	sink.End()
}

// profile sketches blocks, each a row group, sharing them among builders.
func profile(t testing.TB, blocks [][]int64, builders int) *sketch.Profile {
	p := sketch.New([]string{"k"}, bigint, partitions)
	var all []*sketch.Builder
	for i, block := range blocks {
		if i < builders {
			all = append(all, p.NewBuilder())
		}
		feed(all[i%builders], block)
		if err := p.AddHeavy(all[i%builders].TakeHeavy(), int64(i+1)); err != nil {
			t.Fatal(err)
		}
	}
	for _, b := range all {
		b.Close()
	}
	return p
}

func summary(p *sketch.Profile) []any {
	return []any{p.Rows(), p.Distinct(), p.Loads(), p.Top(20, p.Rows()/2000), p.RowsPerKey(0.5, 0.99), p.Floor()}
}

// columns are the distributions tried. Each gives the key of row i of n.
var columns = map[string]func(rng *rand.Rand, i, n int) int64{
	"one key":      func(*rand.Rand, int, int) int64 { return 7 },
	"just exact":   func(_ *rand.Rand, i, _ int) int64 { return int64(i % sketch.ExactKeys) },
	"just inexact": func(_ *rand.Rand, i, _ int) int64 { return int64(i % (sketch.ExactKeys + 1)) },
	"unique":       func(_ *rand.Rand, i, _ int) int64 { return int64(i) },
	"zipf":         func(rng *rand.Rand, _, _ int) int64 { return int64(math.Pow(1e7, rng.Float64())) },
	"many heavy": func(rng *rand.Rand, i, _ int) int64 {
		return []int64{int64(i), -1 - rng.Int64N(950)}[i%2]
	},
	"sorted, with a giant": func(_ *rand.Rand, i, n int) int64 {
		if i > n/2 && i < 2*n/3 {
			return -1
		}
		return int64(i / 3)
	},
	// One key hides under each block's slack, then comes in a burst.
	"thin, then a burst": func(_ *rand.Rand, i, n int) int64 {
		if i%13_000 == 0 || i > n-n/1900 {
			return -1
		}
		return int64(i)
	},
}

func TestGuaranteesAgainstExactCounts(t *testing.T) {
	const rows = 600_000
	for name, column := range columns {
		for _, blockRows := range []int{3000, 50_000, 200_000} {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				rng := rand.New(rand.NewPCG(uint64(blockRows), 1))
				keys, truth := make([]int64, rows), map[int64]int64{}
				for i := range keys {
					keys[i] = column(rng, i, rows)
					truth[keys[i]]++
				}
				blocks := slices.Collect(slices.Chunk(keys, blockRows))
				p := profile(t, blocks, 1)
				checkTotals(t, p, truth)
				checkGroups(t, p, truth)
				if shared := profile(t, blocks, 3); !reflect.DeepEqual(summary(shared), summary(p)) {
					t.Error("three builders give another result than one")
				}
				checkMerge(t, p, blocks, truth)
				checkRecount(t, p, keys, truth)
			})
		}
	}
}

func checkTotals(t *testing.T, p *sketch.Profile, truth map[int64]int64) {
	loads := make([]int64, partitions)
	for k, n := range truth {
		loads[bigint.Partition(nameOf(k), partitions)] += n
	}
	if !slices.Equal(p.Loads(), loads) {
		t.Errorf("loads %v, want %v", p.Loads(), loads)
	}
	d, want := p.Distinct(), int64(len(truth))
	if d.Low > want || d.High < want || 50*max(d.High-want, want-d.Low) > 2*want || 50*max(d.Estimate-want, want-d.Estimate) > want ||
		want <= sketch.ExactKeys && !d.IsExact() {
		t.Errorf("distinct %v, want %d", d, want)
	}
}

func checkGroups(t *testing.T, p *sketch.Profile, truth map[int64]int64) {
	listed := map[int64]bool{}
	for _, g := range p.Top(0, 0) {
		k := bigint.Unpack(g.Name)[0].Word
		listed[k] = true
		if n := truth[k]; g.Rows.Low > n || g.Rows.High < n || g.Rows.High-g.Rows.Low > p.Rows()/10_000 ||
			len(truth) <= sketch.ExactKeys && !g.Rows.IsExact() {
			t.Fatalf("key %d has %d rows, listed as %v", k, n, g.Rows)
		}
	}
	for k, n := range truth {
		if n > p.Floor() && !listed[k] {
			t.Fatalf("key %d of %d rows is missing, above the floor of %d", k, n, p.Floor())
		}
	}
	if p.Floor() >= p.Rows()/2000 {
		t.Errorf("the floor of %d rows lets a key of 0.05%% be missed", p.Floor())
	}
}

func checkMerge(t *testing.T, whole *sketch.Profile, blocks [][]int64, truth map[int64]int64) {
	third := len(blocks) / 3
	merged := profile(t, blocks[2*third:], 1)
	for _, part := range [][][]int64{blocks[:third], blocks[third : 2*third]} {
		if err := merged.Merge(profile(t, part, 1)); err != nil {
			t.Fatal(err)
		}
	}
	checkGroups(t, merged, truth)
	if !reflect.DeepEqual(summary(merged), summary(whole)) {
		t.Error("merged parts give another result than one pass")
	}
}

func checkRecount(t *testing.T, p *sketch.Profile, keys []int64, truth map[int64]int64) {
	r := p.NewRecounter(p.Unsettled(10, p.Rows()))
	feed(r, keys)
	r.Close()
	heaviest := slices.SortedFunc(maps.Values(truth), func(a, b int64) int { return cmp.Compare(b, a) })
	for i, g := range p.Top(10, p.Rows()) {
		if want := truth[bigint.Unpack(g.Name)[0].Word]; g.Rows != sketch.Exactly(want) || heaviest[i] > p.Floor() && want != heaviest[i] {
			t.Errorf("after a recount, key %d has %v rows; it has %d, and the true key in its place %d", i, g.Rows, want, heaviest[i])
		}
	}
}

// A dictionary may hold a key twice, with neither entry heavy.
func TestWeightsOfOneKeyAddUp(t *testing.T) {
	words, weights := []int64{-1}, []uint32{9}
	for k := range int64(119_982) {
		words, weights = append(words, k), append(weights, 1)
	}
	p := sketch.New([]string{"k"}, bigint, partitions)
	b := p.NewBuilder()
	b.Begin(120_000)
	b.Add(key.Batch{{Values: key.Values{Words: append(words, -1)}}}, append(weights, 9))
	b.End()
	if err := p.AddHeavy(b.TakeHeavy(), 1); err != nil {
		t.Fatal(err)
	}
	b.Close()
	if top := p.Top(1, p.Rows())[0]; top.Rows != sketch.Exactly(18) {
		t.Errorf("the heaviest key has %v rows, want 18", top.Rows)
	}
}

func TestQuantilesAreExact(t *testing.T) {
	for seed := range uint64(300) {
		rng := rand.New(rand.NewPCG(seed, 0))
		counts := make([]int64, 1+rng.IntN(500))
		for i := range counts {
			counts[i] = rng.Int64N(1 << rng.IntN(1+int(seed%50)))
		}
		sorted, qs := slices.Sorted(slices.Values(counts)), []float64{0, 0.5, 0.99, 1}
		for i, got := range sketch.Quantiles(counts, qs...) {
			if want := sorted[int(qs[i]*float64(len(counts)-1))]; got != want {
				t.Fatalf("seed %d: quantile %v is %d, want %d", seed, qs[i], got, want)
			}
		}
	}
}

// Dictionaries of near numbers are counted by value. That must not show.
func TestAddDictionaryMatchesAdd(t *testing.T) {
	for seed, first := range []int64{0, -40_000, math.MinInt64, math.MaxInt64 - 400_000} {
		rng, taken := rand.New(rand.NewPCG(uint64(seed), 2)), 0
		whole, byRow := sketch.New([]string{"k"}, bigint, partitions), sketch.New([]string{"k"}, bigint, partitions)
		a, b := whole.NewBuilder(), byRow.NewBuilder()
		for group := range int64(30) {
			start, span := first+rng.Int64N(1+int64(seed)*90_000), 1+rng.Int64N(int64(1+seed)*32_000)
			words, counts, nulls := make([]int64, 1+rng.IntN(8000)), make([]uint32, 0), rng.IntN(3)
			if group%10 == 5 {
				span *= 1000
			}
			var rows []int64
			for i := range words { // some twice, and some unused
				words[i], counts = start+rng.Int64N(span), append(counts, rng.Uint32N(2<<rng.IntN(6)))
				rows = append(rows, slices.Repeat(words[i:i+1], int(counts[i]))...)
			}
			add := func(b *sketch.Builder) {
				b.Begin(len(rows) + nulls)
				b.AddNulls(nulls)
				b.Add(key.Batch{{Values: key.Values{Words: rows}}}, nil)
				b.End()
			}
			if add(b); a.AddDictionary(words, counts, nulls, len(rows)+nulls) {
				taken++
			} else {
				add(a)
			}
			if err := errors.Join(whole.AddHeavy(a.TakeHeavy(), group+1), byRow.AddHeavy(b.TakeHeavy(), group+1)); err != nil {
				t.Fatal(err)
			}
		}
		a.Close()
		b.Close()
		if taken < 10 || taken == 30 {
			t.Errorf("from %d: %d of 30 dictionaries were taken whole", first, taken)
		}
		if !reflect.DeepEqual(summary(whole), summary(byRow)) || !reflect.DeepEqual(whole.Top(0, 0), byRow.Top(0, 0)) {
			t.Errorf("from %d: whole dictionaries give another result than rows", first)
		}
	}
}

func TestTiesAreListedInKeyOrder(t *testing.T) {
	types, rng := key.Types{{Kind: key.String}}, rand.New(rand.NewPCG(5, 6))
	for _, stem := range []string{"", "1234567", "a stem that is longer than a prefix "} {
		var values key.Values
		var texts []string
		for _, i := range rng.Perm(20_000) {
			texts = append(texts, stem+strconv.Itoa(i))
			values.Append(types[0], key.Value{Bytes: texts[len(texts)-1]})
		}
		p := sketch.New([]string{"k"}, types, 8)
		b := p.NewBuilder()
		b.Begin(len(texts))
		b.Add(key.Batch{{Values: values}}, nil)
		b.End()
		b.Close()
		slices.Sort(texts)
		for _, n := range []int{1, 2, 20, 800, 30_000} {
			var got []string
			for _, g := range p.Top(n, math.MaxInt64) {
				got = append(got, types.Unpack(g.Name)[0].Bytes)
			}
			if !slices.Equal(got, texts[:min(n, len(texts))]) {
				t.Errorf("the first %d of %q start with %q", n, stem, got[:min(len(got), 5)])
			}
		}
	}
}

// Each block is a dictionary of mostly heavy keys, some of them listed twice. Together they have too many to be exact.
func TestForeseenBlocksKeepExactCounts(t *testing.T) {
	p, truth, rng := sketch.New([]string{"k"}, bigint, 8), map[int64]int64{}, rand.New(rand.NewPCG(7, 8))
	b := p.NewBuilder()
	for block := range int64(20) {
		words, weights, rows := make([]int64, 6000), make([]uint32, 6000), 0
		for i := range words {
			words[i], weights[i] = block*6000+rng.Int64N(20_000), 1+rng.Uint32N(40)
			truth[words[i]], rows = truth[words[i]]+int64(weights[i]), rows+int(weights[i])
		}
		b.Begin(rows)
		b.Foresee(weights)
		b.Add(key.Batch{{Values: key.Values{Words: words}}}, weights)
		b.End()
		if err := p.AddHeavy(b.TakeHeavy(), block+1); err != nil {
			t.Fatal(err)
		}
	}
	if b.Close(); len(truth) <= sketch.ExactKeys {
		t.Fatalf("only %d keys", len(truth))
	}
	for k, rows := range truth {
		if got := p.Count(nameOf(k)); got != sketch.Exactly(rows) {
			t.Fatalf("key %d has %d rows, and is given %+v", k, rows, got)
		}
	}
}
