package parquet

import (
	"encoding/binary"

	"github.com/parquet-go/parquet-go/format"
)

// Packed is numbers and strings in few bytes, to be taken in the order in which they were put.
type Packed []byte

// Put appends numbers.
func (p *Packed) Put(numbers ...int64) {
	for _, n := range numbers {
		*p = binary.AppendVarint(*p, n)
	}
}

// Take removes the first number.
func (p *Packed) Take() int64 {
	n, size := binary.Varint(*p)
	*p = (*p)[size:]
	return n
}

// PutString appends a string.
func (p *Packed) PutString(s string) {
	p.Put(int64(len(s)))
	*p = append(*p, s...)
}

// TakeString removes the first string.
func (p *Packed) TakeString() string {
	n := p.Take()
	s := string((*p)[:n])
	*p = (*p)[n:]
	return s
}

// PutChunk appends a chunk, without its Leaf.
func (p *Packed) PutChunk(c Chunk) {
	p.Put(c.Offset, c.Size, c.Uncompressed, c.Values, c.Nulls, int64(c.codec), c.fileSize)
	p.Put(int64(bit(c.Truncated)), c.indexOffset, int64(c.indexSize))
}

// TakeChunk removes the first chunk, and gives it its Leaf.
func (p *Packed) TakeChunk(leaf *Leaf) Chunk {
	return Chunk{
		Leaf: leaf, Offset: p.Take(), Size: p.Take(), Uncompressed: p.Take(), Values: p.Take(), Nulls: p.Take(),
		codec: format.CompressionCodec(p.Take()), fileSize: p.Take(),
		Truncated: p.Take() == 1, indexOffset: p.Take(), indexSize: int32(p.Take()),
	}
}

// Bytes returns the stored size of a row group.
func (f *Footer) Bytes(group int) (size int64) {
	columns := f.groups[group].Columns
	for i := range columns {
		size += columns[i].MetaData.CompressedSize
	}
	return size
}
