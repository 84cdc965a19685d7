package parquet

import (
	"encoding/binary"

	"github.com/klauspost/compress/s2"
	"github.com/parquet-go/parquet-go/format"
)

const (
	// fragmentSize is how much of its input a Snappy compressor, as a rule, takes at a time.
	fragmentSize = 64 << 10
	// leastFragments is how many a page must have for it to pay to pass over some.
	leastFragments = 4
)

// fragments expands only those parts of a Snappy page that a sample reads.
// Passing over a fragment's elements takes under half as long as decoding them.
type fragments struct {
	page, stored []byte
	// The bytes of stored before from expand to those of page before to.
	from, to int
	block    []byte
}

// mayFragment reports whether a page's values can be found without those before them.
func mayFragment(chunk *Chunk, h *pageHeader) bool {
	return chunk.codec == format.Snappy && h.UncompressedSize > leastFragments*fragmentSize &&
		h.encoding() == format.Plain && chunk.Leaf.width > 0 && chunk.Leaf.physical != format.Boolean &&
		(h.Type == format.DataPageV2 || chunk.Leaf.maxDefinition == 0 || h.V1.DefinitionEncoding == format.RLE)
}

// open starts on a page. It expands the levels, if the page starts with any.
func (f *fragments) open(page, stored []byte, hasLevels bool) error {
	size, header := binary.Uvarint(stored)
	if size != uint64(len(page)) {
		return errPageSize
	}
	if f.page, f.stored, f.from, f.to = page, stored, header, 0; !hasLevels {
		return nil
	}
	if err := f.expand(page, 4); err != nil || len(page) < 4 {
		return err
	}
	return f.expand(page, 4+int(binary.LittleEndian.Uint32(page)))
}

// expand makes the first n bytes of rest right. That is the end of the page,
// from no earlier than in the last call.
func (f *fragments) expand(rest []byte, n int) error {
	for start := len(f.page) - len(rest); f.to < min(start+n, len(f.page)); {
		part := f.page[f.to:min(f.to+fragmentSize, len(f.page))]
		stored, expanded := snappyElements(f.stored[f.from:], len(part))
		whole := expanded == len(part)
		if whole && f.to+len(part) > start {
			f.block = appendSnappyBlock(f.block[:0], f.stored[f.from:][:stored], expanded)
			_, err := s2.Decode(part, f.block)
			whole = err == nil
		}
		if !whole { // this compressor's copies reach across fragments
			f.to = len(f.page)
			return decompress(format.Snappy, f.page, f.stored)
		}
		f.from, f.to = f.from+stored, f.to+expanded
	}
	return nil
}

// snappyElements returns the stored and expanded sizes of the first whole
// elements of src that expand to at most the given size.
func snappyElements(src []byte, most int) (stored, expanded int) {
	for stored < len(src) {
		tag := int(src[stored])
		kind, length := tag&3, tag>>2+1
		size := kind + 1
		// The kinds alternate unpredictably, so these are made to need no branch.
		size += (length + 1 - size) & ((kind - 1) >> 8)
		length += (tag>>2&7 + 4 - length) & ((kind ^ 1 - 1) >> 8)
		if rare := snappyRare[tag]; rare > 0 {
			if size = 1 + int(rare); kind == 0 {
				var count [8]byte
				copy(count[:rare], src[stored+1:])
				length = int(binary.LittleEndian.Uint64(count[:])) + 1
				size += length
			}
		}
		if stored+size > len(src) || expanded+length > most {
			break
		}
		stored, expanded = stored+size, expanded+length
	}
	return stored, expanded
}

// snappyRare has the bytes that follow the tag of a long literal, or of a far copy.
var snappyRare = func() (extra [256]uint8) {
	for high := range 64 {
		extra[high<<2], extra[high<<2|3] = uint8(max(0, high-59)), 4
	}
	return extra
}()

// appendSnappyBlock appends the block of some whole elements.
func appendSnappyBlock(dst, elements []byte, expanded int) []byte {
	return append(binary.AppendUvarint(dst, uint64(expanded)), elements...)
}
