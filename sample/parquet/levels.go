package parquet

import (
	"encoding/binary"
	"errors"

	"github.com/parquet-go/parquet-go/format"
)

// openLevels starts on the n levels at the front of a version 1 page, and returns the rest.
func (h *hybrid) openLevels(page []byte, encoding format.Encoding, n int) ([]byte, error) {
	switch {
	case h.width == 0:
		return page, nil
	case encoding == format.RLE && len(page) >= 4 && int(binary.LittleEndian.Uint32(page)) <= len(page)-4:
		end := 4 + binary.LittleEndian.Uint32(page)
		h.data = page[4:end]
		return page[end:], nil
	case encoding == format.BitPacked && (n*int(h.width)+7)/8 <= len(page):
		size := (n*int(h.width) + 7) / 8
		*h = packedRun(lowBitsFirst(page[:size], h.width, n), h.width)
		return page[size:], nil
	}
	return nil, errors.New("the page's levels are damaged")
}

// lowBitsFirst repacks n values of the old BIT_PACKED encoding, which fills
// each byte from its top bit.
func lowBitsFirst(data []byte, width uint, n int) []byte {
	out := make([]byte, len(data), len(data)+padding)
	for from := range uint(n) * width {
		to := from - from%width + width - 1 - from%width
		out[to/8] |= data[from/8] >> (7 - from%8) & 1 << (to % 8)
	}
	return out
}

// readLevels is read for levels, which are not stored if they can only be zero.
func (h *hybrid) readLevels(dst []uint32) error {
	if h.width == 0 {
		clear(dst)
		return nil
	}
	return h.read(dst)
}
