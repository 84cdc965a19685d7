package parquet

import (
	"github.com/parquet-go/parquet-go/format"

	"github.com/auron/auron/sketch/spill"
)

// Pack appends the chunk.
func (c *Chunk) Pack(p *spill.Packer) {
	p.PutShared(c.Leaf)
	p.Put(c.Offset, c.Size, c.Uncompressed, c.Values, c.Nulls, int64(c.codec), c.fileSize, c.indexOffset, int64(c.indexSize))
	p.PutFlags(c.Truncated)
}

// UnpackChunk removes the first chunk.
func UnpackChunk(p *spill.Packer) Chunk {
	return Chunk{
		Leaf: spill.TakeShared[*Leaf](p), Offset: p.Take(), Size: p.Take(), Uncompressed: p.Take(), Values: p.Take(), Nulls: p.Take(),
		codec: format.CompressionCodec(p.Take()), fileSize: p.Take(), indexOffset: p.Take(), indexSize: int32(p.Take()),
		Truncated: p.TakeFlag(),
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
