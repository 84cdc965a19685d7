package sketch

import (
	"iter"
	"math"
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
	return quantilesOf(slices.Values(counts), quantiles)
}

func quantilesOf(counts iter.Seq[int64], quantiles []float64) []int64 {
	// The sketch fails only for a bad accuracy, a quantile out of range, or
	// numbers far beyond int64.
	sketch, _ := ddsketch.NewDefaultDDSketch(quantileAccuracy)
	var small [1024]int32 // most counts are, and each of these goes in once
	all := 0
	for n := range counts {
		if all++; n < int64(len(small)) {
			small[n]++
		} else {
			_ = sketch.Add(float64(n))
		}
	}
	for n, times := range small {
		if times > 0 {
			_ = sketch.AddWithCount(float64(n), float64(times))
		}
	}
	result := make([]int64, len(quantiles))
	if all == 0 {
		return result
	}
	var near []uint64
	for i, q := range quantiles {
		rough, _ := sketch.GetValueAtQuantile(q)
		low, high := int64(math.Ceil(rough*(1-2*quantileAccuracy))), int64(rough*(1+2*quantileAccuracy))
		if low >= high { // the only whole number in range
			result[i] = low
			continue
		}
		rank := int(q * float64(all-1))
		near = near[:0]
		for n := range counts {
			if rank -= bit(n < low); uint64(n-low) <= uint64(high-low) {
				near = append(near, uint64(n))
			}
		}
		result[i] = int64(nthSmallest(near, rank))
	}
	return result
}
