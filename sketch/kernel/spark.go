package kernel

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// These are Spark's variant of 32-bit Murmur3. Each takes the hash of the
// columns before as its seed.

const (
	murmurFirst  = 0xcc9e2d51
	murmurSecond = 0x1b873593
	murmurAdd    = 0xe6546b64
	murmurThird  = 0x85ebca6b
	murmurFourth = 0xc2b2ae35
)

func absorb(h, word uint32) uint32 {
	return bits.RotateLeft32(h^bits.RotateLeft32(word*murmurFirst, 15)*murmurSecond, 13)*5 + murmurAdd
}

func absorbLong(h uint32, w uint64) uint32 { return absorb(absorb(h, uint32(w)), uint32(w>>32)) }

func finish(h uint32) uint32 {
	h = (h ^ h>>16) * murmurThird
	h = (h ^ h>>13) * murmurFourth
	return h ^ h>>16
}

// SparkString hashes a byte string. Unlike standard Murmur3, Spark absorbs
// each of the last bytes as a whole word, sign-extended.
func SparkString(h uint32, b []byte) uint32 {
	size := uint32(len(b))
	for ; len(b) >= 8; b = b[8:] {
		h = absorbLong(h, binary.LittleEndian.Uint64(b))
	}
	if len(b) >= 4 {
		h, b = absorb(h, binary.LittleEndian.Uint32(b)), b[4:]
	}
	for _, c := range b {
		h = absorb(h, uint32(int8(c)))
	}
	return finish(h ^ size)
}

// SparkInts hashes the low half of each word onto its row's hash.
func SparkInts(hashes []uint32, words []int64) {
	hashes = hashes[:len(words)]
	i := vectorRows(len(words))
	if i > 0 {
		sparkInts(&hashes[0], &words[0], i)
	}
	for ; i < len(words); i++ {
		hashes[i] = finish(absorb(hashes[i], uint32(words[i])) ^ 4)
	}
}

// SparkLongs hashes each word onto its row's hash.
func SparkLongs(hashes []uint32, words []int64) {
	hashes = hashes[:len(words)]
	i := vectorRows(len(words))
	if i > 0 {
		sparkLongs(&hashes[0], &words[0], i)
	}
	for ; i < len(words); i++ {
		hashes[i] = finish(absorbLong(hashes[i], uint64(words[i])) ^ 8)
	}
}

// SparkStrings hashes each string onto its row's hash.
func SparkStrings(hashes []uint32, data []byte, spans []Span) {
	hashes = hashes[:len(spans)]
	i := vectorSpans(data, spans)
	if i > 0 {
		sparkStrings(&hashes[0], &data[:1][0], &spans[0], i)
	}
	for ; i < len(spans); i++ {
		hashes[i] = SparkString(hashes[i], data[spans[i].Start:spans[i].End])
	}
}

// Pmod replaces each hash, taken as signed, with its remainder from 0 to n-1.
// n is from 1 to 2^30.
func Pmod(hashes []uint32, n int) {
	i := vectorRows(len(hashes))
	if i > 0 {
		pmod(&hashes[0], i, float64(n), 1/float64(n))
	}
	if i == len(hashes) {
		return
	}
	// A multiple of n makes each hash positive, and two multiplications then give its remainder.
	divisor := uint64(n)
	inverse, shift := math.MaxUint64/divisor+1, (1<<31+divisor-1)/divisor*divisor
	for ; i < len(hashes); i++ {
		remainder, _ := bits.Mul64(inverse*(uint64(int32(hashes[i]))+shift), divisor)
		hashes[i] = uint32(remainder)
	}
}
