package prefetch

import (
	"cmp"
	"math"
	"slices"

	"github.com/auron/auron/sample/parquet"
)

const (
	// blockSize is the most that one request for a row group asks for.
	blockSize = 1 << 20
	// chunkSlack covers what a cursor reads past a chunk, for the writers that understated its size.
	chunkSlack = 48
	// gapShare lets a request take in a gap of an eighth of the bytes that follow it.
	gapShare = 8
)

// block is a range of a file, and one request.
type block struct {
	offset, size int64
	turn         float64 // blocks are needed in this order
	*fetch               // nil unless it is under way or held

	asked   chan struct{} // closed when it is first fetched; nil for a loose block
	walkers int           // that have yet to take their page headers from it
	spent   bool          // whether it is held only for them
}

func (b *block) end() int64 { return b.offset + b.size }

// forget lets go of the block's fetch, if it has one.
func (b *block) forget() {
	if b.fetch != nil {
		b.drop()
		b.fetch = nil
	}
}

func (b *block) wasAsked() bool {
	select {
	case <-b.asked:
		return true
	default:
		return false
	}
}

// cutBlocks returns the chunks that are read of a group, and the blocks that
// cover them, by offset, if it is read whole.
func (g *Group) cutBlocks() (chunks []parquet.Chunk, blocks []*block) {
	for pass, abreast := range g.Passes {
		for _, c := range abreast {
			if slices.ContainsFunc(chunks, func(other parquet.Chunk) bool { return other.Offset == c.Offset }) {
				continue
			}
			chunks = append(chunks, c)
			size := min(c.Size+chunkSlack, g.File.Size-c.Offset)
			for at := int64(0); at < size; at += blockSize {
				piece, within := math.Modf(float64(at) / float64(size) * float64(len(g.Pieces)))
				turn := piece*float64(len(g.Passes)) + float64(pass) + within
				blocks = append(blocks, &block{offset: c.Offset + at, size: min(blockSize, size-at), turn: turn, asked: make(chan struct{})})
			}
		}
	}
	return chunks, coalesce(blocks)
}

// coalesce joins small blocks that lie close, and leaves none overlapping.
func coalesce(blocks []*block) (joined []*block) {
	slices.SortFunc(blocks, func(a, b *block) int { return cmp.Compare(a.offset, b.offset) })
	for _, b := range blocks {
		if len(joined) > 0 {
			last := joined[len(joined)-1]
			if end := max(last.end(), b.end()); b.offset-last.end() <= b.size/gapShare && end-last.offset <= blockSize {
				last.size, last.turn = end-last.offset, min(last.turn, b.turn)
				continue
			}
			last.size = min(last.size, b.offset-last.offset)
		}
		joined = append(joined, b)
	}
	return joined
}

// findBlock returns the block that holds an offset, or nil; and the index of the first that ends after it.
func findBlock(blocks []*block, offset int64) (*block, int) {
	i, _ := slices.BinarySearchFunc(blocks, offset+1, func(b *block, end int64) int { return cmp.Compare(b.end(), end) })
	if i < len(blocks) && blocks[i].offset <= offset {
		return blocks[i], i
	}
	return nil, i
}
