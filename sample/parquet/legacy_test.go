package parquet

import (
	"slices"
	"testing"

	"github.com/parquet-go/parquet-go/format"
)

// The bytes are the example in Parquet's specification of BIT_PACKED.
func TestBitPackedLevels(t *testing.T) {
	levels := hybrid{width: 3}
	rest, err := levels.openLevels([]byte{0b00000101, 0b00111001, 0b01110111, 0xff}, format.BitPacked, 8)
	if err != nil || len(rest) != 1 {
		t.Fatalf("%d bytes are left: %v", len(rest), err)
	}
	got := make([]uint32, 8)
	if err := levels.read(got); err != nil || !slices.Equal(got, []uint32{0, 1, 2, 3, 4, 5, 6, 7}) {
		t.Errorf("levels %v: %v", got, err)
	}
}
