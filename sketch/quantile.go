package sketch

import (
	"slices"

	"github.com/DataDog/sketches-go/ddsketch"
)

const quantileAccuracy = 0.01

// Quantiles returns, for each q from 0 to 1, the count at rank q*(len-1),
// rounded down; zeros if there are no counts.
//
// A DDSketch locates each quantile to within 1%. Only the counts in that
// range are then searched for the exact one.
func Quantiles(counts []int64, quantiles ...float64) []int64 {
	result := make([]int64, len(quantiles))
	if len(counts) == 0 {
		return result
	}
	// The sketch fails only for a bad accuracy, a quantile out of range, or
	// numbers far beyond int64.
	sketch, _ := ddsketch.NewDefaultDDSketch(quantileAccuracy)
	for start, end := 0, 0; start < len(counts); start = end {
		for end < len(counts) && counts[end] == counts[start] {
			end++
		}
		_ = sketch.AddWithCount(float64(counts[start]), float64(end-start))
	}
	var near []uint64
	for i, q := range quantiles {
		rough, _ := sketch.GetValueAtQuantile(q)
		low, high := rough*(1-2*quantileAccuracy), rough*(1+2*quantileAccuracy)
		rank := int(q * float64(len(counts)-1))
		near = slices.Grow(near[:0], len(counts))
		for _, n := range counts {
			if float64(n) < low {
				rank--
			} else if float64(n) <= high {
				near = append(near, uint64(n))
			}
		}
		result[i] = int64(nthSmallest(near, rank))
	}
	return result
}
