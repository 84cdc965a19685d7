package sketch

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/auron/auron/sketch/key"
)

// Keys that are light at first, as in a sorted table, lose rows by being left
// off the list. Their intervals must hold all the same, and the heaviest be as if none were.
func TestLightKeysAreLeftOffSafely(t *testing.T) {
	const runs, rows = 500, 2000
	types, truth := key.Types{{Kind: key.Long}}, map[int64]int64{}
	quick, plain := New([]string{"k"}, types, 8), New([]string{"k"}, types, 8)
	plain.candidates.listsAll = true
	builders := []*Builder{quick.NewBuilder(), plain.NewBuilder()}
	rng, ones := rand.New(rand.NewPCG(3, 4)), slices.Repeat([]uint32{1}, rows)
	for run := range int64(runs) {
		words := make([]int64, rows)
		for i := range words {
			if words[i] = rng.Int64(); i%8 == 0 {
				words[i] = run/100*1000 + rng.Int64N(1+rng.Int64N(1000))
			}
			truth[words[i]]++
		}
		for i, weights := range [][]uint32{ones, nil} {
			b := builders[i]
			b.Begin(rows)
			b.Add(key.Batch{{Values: key.Values{Words: words}}}, weights)
			b.End()
			if err := b.profile.AddHeavy(b.TakeHeavy(), run+1); err != nil {
				t.Fatal(err)
			}
		}
	}
	for _, b := range builders {
		b.Close()
	}
	if quick.candidates.refused < runs*rows/4 {
		t.Fatalf("only %d rows were left off", quick.candidates.refused)
	}
	for word := range int64(5000) {
		if got := quick.Count(types.Pack(key.Key{{Word: word}})); got.Low > truth[word] || got.High < truth[word] {
			t.Errorf("key %d has %d rows: got %+v", word, truth[word], got)
		}
	}
	if got, want := quick.Top(1000, quick.Rows()), plain.Top(1000, plain.Rows()); !reflect.DeepEqual(got, want) {
		t.Error("the heaviest keys differ from those of a full list")
	}
}
