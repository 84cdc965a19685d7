package kernel

import "encoding/binary"

// These are the 64-bit hashes by which sketches know a key. Strings have a
// hash of their own because no library's can be computed sixteen at a time.

const (
	hashOffset = 0x9e3779b97f4a7c15
	hashFirst  = 0xd6e8feb86659fd93
	hashSecond = 0xbf58476d1ce4e5b9
	hashThird  = 0x94d049bb133111eb
	hashChain  = 0xff51afd7ed558ccd
)

// stir spreads each bit of a word over the others, one to one.
func stir(x uint64) uint64 {
	x *= hashFirst
	x = (x ^ x>>32) * hashSecond
	return x ^ x>>29
}

func settle(x uint64) uint64 {
	x *= hashThird
	return x ^ x>>32
}

// HashWord hashes a word. No two words share a hash.
func HashWord(w int64) uint64 { return settle(stir(uint64(w) + hashOffset)) }

// HashString hashes a byte string: its length, then each word, the last filled with zeros.
func HashString(b []byte) uint64 {
	h := uint64(len(b)+1) * hashOffset
	for ; len(b) >= 8; b = b[8:] {
		h = stir(h ^ binary.LittleEndian.Uint64(b))
	}
	if len(b) > 0 {
		var last uint64
		for i, c := range b {
			last |= uint64(c) << (8 * i % 64)
		}
		h = stir(h ^ last)
	}
	return settle(h)
}

// Link adds a column's hash to that of the columns before it, which starts at zero.
func Link(before, column uint64) uint64 { return (before^before>>31)*hashChain + column }

// HashWords stores [HashWord] of each word in dst.
func HashWords(dst []uint64, words []int64) {
	dst = dst[:len(words)]
	i := vectorRows(len(words))
	if i > 0 {
		hashWords(&dst[0], &words[0], i)
	}
	for ; i < len(words); i++ {
		dst[i] = HashWord(words[i])
	}
}

// HashStrings stores [HashString] of each string in dst.
func HashStrings(dst []uint64, data []byte, spans []Span) {
	dst = dst[:len(spans)]
	i := vectorSpans(data, spans)
	if i > 0 {
		hashStrings(&dst[0], &data[:1][0], &spans[0], i)
	}
	for ; i < len(spans); i++ {
		dst[i] = HashString(data[spans[i].Start:spans[i].End])
	}
}

// LinkAll applies [Link] to each row.
func LinkAll(hashes, column []uint64) {
	column = column[:len(hashes)]
	i := vectorRows(len(hashes))
	if i > 0 {
		linkAll(&hashes[0], &column[0], i)
	}
	for ; i < len(hashes); i++ {
		hashes[i] = Link(hashes[i], column[i])
	}
}
