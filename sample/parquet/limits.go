package parquet

import (
	"errors"
	"fmt"

	"github.com/parquet-go/parquet-go/format"
)

// These bound what a file can make a scan allocate, and how long a small one can keep it busy.
const (
	footerLimit      = 128 << 20
	footerPartsLimit = 1 << 23 // columns, row groups, chunks and the like
	thriftDepthLimit = 32
	schemaDepthLimit = 200
	pageLimit        = 256 << 20
	valueLimit       = 16 << 20
	dictionaryLimit  = 1 << 25 // values

	// A file may have freeRows, and rowsPerByte more for each of its bytes, up to rowLimit.
	freeRows    = 1 << 31
	rowsPerByte = 1 << 18
	rowLimit    = 1 << 40
)

// mostRows returns the most rows, or values of one column, in a file of the given size.
func mostRows(size int64) int64 {
	return min(rowLimit, freeRows+min(size, rowLimit/rowsPerByte)*rowsPerByte)
}

// mostExpansion is the most that each codec's format can expand a byte to.
var mostExpansion = map[format.CompressionCodec]int64{
	format.Snappy: 22, format.Lz4: 255, format.Lz4Raw: 255, format.Gzip: 1032, format.Zstd: 1 << 15,
}

// checkPage refuses a page, whose header starts at an offset in the file,
// before anything is allocated for it.
func (c *Chunk) checkPage(h *pageHeader, offset int64) error {
	levels := int64(h.V2.DefinitionSize) + int64(h.V2.RepetitionSize)
	// Only a large page is worth the look-up.
	overstated := h.UncompressedSize > 1<<20 && mostExpansion[c.codec] > 0 &&
		int64(h.UncompressedSize) > mostExpansion[c.codec]*int64(h.CompressedSize)
	switch {
	case min(h.CompressedSize, h.UncompressedSize, h.V2.DefinitionSize, h.V2.RepetitionSize, h.Dictionary.NumValues) < 0,
		h.values() < 0, levels > int64(min(h.CompressedSize, h.UncompressedSize)):
		return errors.New("damaged page header: impossible sizes")
	case max(h.CompressedSize, h.UncompressedSize) > pageLimit:
		return fmt.Errorf("a page over %d MiB is %w", pageLimit>>20, ErrUnsupported)
	case overstated:
		return errors.New("damaged page header: the page cannot expand to the size that it declares")
	case h.Dictionary.NumValues > dictionaryLimit:
		return fmt.Errorf("a dictionary of over %d values is %w", dictionaryLimit, ErrUnsupported)
	case h.Type == format.DictionaryPage && offset != c.Offset:
		return errors.New("damaged page header: a dictionary follows other pages")
	}
	return nil
}
