package sample

import (
	"cmp"
	"math"
	"slices"
	"testing"
)

// disjointRows returns the rows of some windows, none of which may be in two.
func disjointRows(t *testing.T, windows []window, frame int64) (rows int64) {
	var spans []span
	for _, w := range windows {
		spans = append(spans, slices.DeleteFunc(w[:], func(s span) bool { return s.start >= s.end })...)
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var end int64
	for _, s := range spans {
		if s.start < end || s.end > frame {
			t.Fatalf("%v follows row %d in a frame of %d", s, end, frame)
		}
		rows, end = rows+s.end-s.start, s.end
	}
	return rows
}

func TestWindowsOfAShare(t *testing.T) {
	for _, rows := range []int64{2, 7, 1000, 8193, 1e6 + 3, 1e10} {
		for _, share := range []float64{1e-9, 0.01, 0.37, 0.5, 0.999} {
			for windows := range (lottery{rows, 1}).ofShare(share) {
				got, want := disjointRows(t, windows, rows), math.Ceil(share*float64(rows))
				if math.Abs(float64(got)-want) > want/100 {
					t.Errorf("%g of %d rows: %d are read", share, rows, got)
				}
			}
		}
	}
}

func TestEachRoundLeavesOneWindowInEachStratum(t *testing.T) {
	const rows = 3_000_000_019
	var all []window
	var sizes []int
	for windows := range (lottery{rows, 2}).inRounds() {
		all = append(all, windows...)
		sizes = append(sizes, len(all))
		slices.SortFunc(all, func(a, b window) int { return cmp.Compare(a[0].start, b[0].start) })
		for i, w := range all {
			if n := int64(len(all)); w[0].start < fraction(rows, int64(i), n) || w[0].end > fraction(rows, int64(i+1), n) {
				t.Fatalf("window %d of %d is %v", i, n, w)
			}
		}
		disjointRows(t, slices.Clone(all), rows)
	}
	if !slices.Equal(sizes, []int{1024, 2048, 8192, 32768}) {
		t.Errorf("the rounds end at %v windows", sizes)
	}
}
