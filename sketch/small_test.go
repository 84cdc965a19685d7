package sketch_test

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/auron/auron/sketch"
	"github.com/auron/auron/sketch/key"
)

// addRowGroup gives a profile a small row group through a Builder of its own, as a dictionary or row by row.
func addRowGroup(t *testing.T, p *sketch.Profile, group int, words []int64, isDictionary bool) {
	b := p.NewBuilder()
	if isDictionary {
		weights := slices.Repeat([]uint32{1}, len(words))
		b.Begin(len(words))
		b.Foresee(weights)
		b.Add(key.Batch{{Values: key.Values{Words: words}}}, weights)
		b.End()
	} else {
		feed(b, words)
	}
	if err := p.AddHeavy(b.TakeHeavy(), int64(group+1)); err != nil {
		t.Fatal(err)
	}
	b.Close()
}

func randomWords(rng *rand.Rand, n int) []int64 {
	words := make([]int64, n)
	for i := range words {
		words[i] = rng.Int64N(300_000)
	}
	return words
}

// Small dictionaries leave the count-min and the candidates to be made later. That must not show in
// a saved profile, whether they stay alone, meet other rows, pass the keys that are exact, or are merged.
func TestSmallDictionariesSaveAsRowsDo(t *testing.T) {
	for _, groups := range []int{1, 3, 10} {
		rng := rand.New(rand.NewPCG(9, uint64(groups)))
		var blocks [][]int64
		for range groups {
			blocks = append(blocks, randomWords(rng, 10_000))
		}
		saved := func(merges bool, isDictionary func(group int) bool) []byte {
			p := sketch.New([]string{"k"}, bigint, partitions)
			for group, words := range blocks {
				if !merges {
					addRowGroup(t, p, group, words, isDictionary(group))
					continue
				}
				part := sketch.New([]string{"k"}, bigint, partitions)
				addRowGroup(t, part, group, words, isDictionary(group))
				if err := p.Merge(part); err != nil {
					t.Fatal(err)
				}
			}
			if p.IsExact() != (groups < 10) {
				t.Fatalf("%d row groups have %+v keys", groups, p.Distinct())
			}
			return save(t, tableOf(p, 1))
		}
		want := saved(false, func(int) bool { return false })
		for _, rowsAt := range []int{-1, 0, 1} {
			for _, merges := range []bool{false, true} {
				if !bytes.Equal(saved(merges, func(group int) bool { return group != rowsAt }), want) {
					t.Errorf("%d row groups differ as dictionaries, with rows in number %d and merges %t", groups, rowsAt, merges)
				}
			}
		}
	}
}
