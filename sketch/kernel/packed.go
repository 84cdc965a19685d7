package kernel

import (
	"github.com/parquet-go/bitpack"
	"github.com/parquet-go/bitpack/unsafecast"
)

// Unpack fills dst with values that data holds in 1 to 32 bits each, lowest
// bit first, and returns the greatest. The data must have 64 bytes of spare capacity.
func Unpack(dst []uint32, data []byte, width uint) uint32 {
	if data = data[:(len(dst)*int(width)+7)/8+64]; vectors && len(dst) > 0 {
		return unpack(&dst[0], &data[0], len(dst), width)
	}
	bitpack.Unpack(unsafecast.Slice[int32](dst), data, width)
	return Max(dst)
}

// ByteCounts counts bytes. It does so in four tables, so that a common
// byte does not make each addition wait for the one before.
type ByteCounts [4][256]uint32

// Add counts some bytes.
func (c *ByteCounts) Add(data []byte) {
	i, _ := 0, c[0][0]
	for ; i < len(data)-7; i += 8 {
		c[0][data[i]]++
		c[1][data[i+1]]++
		c[2][data[i+2]]++
		c[3][data[i+3]]++
		c[0][data[i+4]]++
		c[1][data[i+5]]++
		c[2][data[i+6]]++
		c[3][data[i+7]]++
	}
	for _, b := range data[i:] {
		c[0][b]++
	}
}

// Totals returns how often each byte occurred.
func (c *ByteCounts) Totals() []uint32 {
	for i := 1; i < len(c); i++ {
		Drain(c[0][:], c[i][:])
	}
	return c[0][:]
}
