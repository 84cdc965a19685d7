package key

import (
	"math"

	"github.com/auron/auron/sketch/kernel"
)

const (
	// nullHash stands for NULL among the hashes of a column's values.
	nullHash = 0x6a09e667f3bcc909
	// sparkSeed starts Spark's chain of hashes. A NULL leaves the chain as it is.
	sparkSeed = 42
)

// Hash returns the 64 bits by which sketches know a key. It ignores a
// number's width, so int 7 and bigint 7 agree.
func (ts Types) Hash(n Name) uint64 {
	var h uint64
	for _, t := range ts {
		column, null, rest := n.next()
		switch n = rest; {
		case null:
			h = kernel.Link(h, nullHash)
		case t.IsBytes():
			h = kernel.Link(h, kernel.HashString(column))
		default:
			h = kernel.Link(h, kernel.HashWord(word(column)))
		}
	}
	return h
}

// SparkHash returns what Spark's hash() gives for a key.
func (ts Types) SparkHash(n Name) int32 {
	h := [1]uint32{sparkSeed}
	for _, t := range ts {
		column, null, rest := n.next()
		switch n = rest; {
		case null:
		case t.IsBytes():
			h[0] = kernel.SparkString(h[0], column)
		default:
			t.sparkWords(h[:], []int64{word(column)})
		}
	}
	return int32(h[0])
}

// Partition returns the reducer to which Spark sends a key: pmod(hash(key), partitions).
func (ts Types) Partition(n Name, partitions int) int {
	at := int(ts.SparkHash(n)) % partitions
	return at + partitions&(at>>63)
}

// sparkWords hashes each word onto its row's hash.
func (t Type) sparkWords(hashes []uint32, words []int64) {
	switch {
	case t.Kind >= Boolean && t.Kind <= Int || t.Kind == Date:
		kernel.SparkInts(hashes, words)
	case t.Kind == Float:
		for i, w := range words {
			bits := math.Float32bits(float32(Value{Word: w}.Float()))
			if w == nanWord {
				bits = 0x7fc00000
			}
			kernel.SparkInts(hashes[i:], []int64{int64(bits)})
		}
	default:
		kernel.SparkLongs(hashes, words)
	}
}
