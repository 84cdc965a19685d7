// Package kernel holds the loops that run once per row.
//
// Each is written in Go, and has a twin in AVX-512 assembly that takes the
// rows sixteen at a time where the processor allows. The Go loop then does the
// few that are left. Results are the same on every machine.
package kernel

import (
	"math/bits"
	"slices"
)

// Span locates one byte string in some data.
type Span struct{ Start, End uint32 }

// Padding is the spare capacity that lets the vector code read strings. Data
// with less is hashed by the Go loops.
const Padding = 32

// Resize returns a buffer of n elements, in the memory of s if that is large
// enough. What it holds is not defined.
func Resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// vectorRows returns how many of n rows go to the vector code.
func vectorRows(n int) int {
	if !vectors {
		return 0
	}
	return n &^ 15
}

// vectorSpans is vectorRows for strings, which must lie within data.
func vectorSpans(data []byte, spans []Span) int {
	if cap(data)-len(data) < Padding || len(data) >= 1<<31-Padding {
		return 0
	}
	return vectorRows(len(spans))
}

// Below returns the places of the hashes that do not exceed a limit. It uses dst, which must be as long as hashes.
func Below(dst []uint32, hashes []uint64, limit uint64) []uint32 {
	dst = dst[:len(hashes)]
	i, found := vectorRows(len(hashes)), 0
	if i > 0 {
		found = below(&dst[0], &hashes[0], i, limit)
	}
	return appendBelow(dst[:found], hashes, i, 0, limit)
}

// appendBelow appends the places, from the first on, of the hashes that, shifted left, do not exceed a limit.
func appendBelow(dst []uint32, hashes []uint64, first int, shift uint, limit uint64) []uint32 {
	found := len(dst)
	dst = slices.Grow(dst, len(hashes)-first)[:found+len(hashes)-first]
	for i := first; i < len(hashes); i++ {
		dst[found] = uint32(i)
		_, above := bits.Sub64(limit, hashes[i]<<(shift%64), 0)
		found += 1 - int(above)
	}
	return dst[:found]
}

// Max returns the greatest value, or zero if there is none.
func Max(values []uint32) uint32 {
	n, most := vectorRows(len(values)), uint32(0)
	if n > 0 {
		most = greatest(&values[0], n)
	}
	for _, v := range values[n:] {
		most = max(most, v)
	}
	return most
}

// Drain adds each counter of src to that of dst, and zeroes it. It returns their sum.
func Drain(dst, src []uint32) (sum uint32) {
	dst = dst[:len(src)]
	i := vectorRows(len(src))
	if i > 0 {
		sum = drain(&dst[0], &src[0], i)
	}
	for ; i < len(src); i++ {
		dst[i], src[i], sum = dst[i]+src[i], 0, sum+src[i]
	}
	return sum
}

// Extend widens integers into dst, which must be as long.
func Extend(dst []int64, src []int32) {
	dst = dst[:len(src)]
	i := vectorRows(len(src))
	if i > 0 {
		extend(&dst[0], &src[0], i)
	}
	for ; i < len(src); i++ {
		dst[i] = int64(src[i])
	}
}

// Above returns the places and the values of the counts that exceed a limit.
// It uses places and values, which must be as long as counts.
func Above(places, values, counts []uint32, limit uint32) ([]uint32, []uint32) {
	places, values = places[:len(counts)], values[:len(counts)]
	i, found := vectorRows(len(counts)), 0
	if i > 0 {
		found = above(&places[0], &values[0], &counts[0], i, limit)
	}
	for ; i < len(counts); i++ {
		places[found], values[found] = uint32(i), counts[i]
		found += bit(counts[i] > limit)
	}
	return places[:found], values[:found]
}

// Bounds returns the least and the greatest of some words, of which there is at least one.
func Bounds(words []int64) (low, high int64) {
	n := vectorRows(len(words))
	if low, high = words[0], words[0]; n > 0 {
		low, high = bounds(&words[0], n)
	}
	for _, w := range words[n:] {
		low, high = min(low, w), max(high, w)
	}
	return low, high
}

// Fill sets every value.
func Fill(values []uint32, v uint32) {
	i := vectorRows(len(values))
	if i > 0 {
		fill(&values[0], i, v)
	}
	for ; i < len(values); i++ {
		values[i] = v
	}
}
