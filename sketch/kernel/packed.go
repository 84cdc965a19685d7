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
