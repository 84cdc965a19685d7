package parquet

import (
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// These are the parts of Parquet's Thrift structures that a scan needs. Unlike
// those of package format they tell an absent count from zero, and they accept
// files in which a writer left out a field that the scan has no use for.
// An optional bool is a pointer, since the decoder fills a thrift.Null[bool] slowly.

type fileMetaData struct {
	Schema     thrift.Slice[format.SchemaElement] `thrift:"2,required"`
	NumRows    int64                              `thrift:"3,required"`
	RowGroups  thrift.Slice[rowGroup]             `thrift:"4,required"`
	Properties thrift.Slice[keyValue]             `thrift:"5,optional"`
	CreatedBy  string                             `thrift:"6,optional"`
}

type keyValue struct {
	Key   string `thrift:"1,optional"`
	Value string `thrift:"2,optional"`
}

type rowGroup struct {
	Columns thrift.Slice[columnChunk] `thrift:"1,required"`
	NumRows int64                     `thrift:"3,required"`
}

type columnChunk struct {
	FilePath    string                `thrift:"1,optional"`
	MetaData    columnMetaData        `thrift:"3,optional"`
	IndexOffset int64                 `thrift:"4,optional"`
	IndexSize   int32                 `thrift:"5,optional"`
	Crypto      thrift.Null[struct{}] `thrift:"8,optional"`
}

type columnMetaData struct {
	Codec            format.CompressionCodec `thrift:"4,required"`
	NumValues        int64                   `thrift:"5,required"`
	UncompressedSize int64                   `thrift:"6,required"`
	CompressedSize   int64                   `thrift:"7,required"`
	DataPageOffset   int64                   `thrift:"9,required"`
	DictionaryOffset int64                   `thrift:"11,optional"`
	Statistics       statistics              `thrift:"12,optional"`
	Sizes            sizeStatistics          `thrift:"16,optional"`
}

type sizeStatistics struct {
	Bytes int64 `thrift:"1,optional"` // of all the byte strings, decoded
}

type statistics struct {
	SignedMax []byte             `thrift:"1,optional"`
	SignedMin []byte             `thrift:"2,optional"`
	Nulls     thrift.Null[int64] `thrift:"3,optional"`
	Max       []byte             `thrift:"5,optional"`
	Min       []byte             `thrift:"6,optional"`
	MaxExact  *bool              `thrift:"7,optional"`
	MinExact  *bool              `thrift:"8,optional"`
}

type pageHeader struct {
	Type             format.PageType    `thrift:"1,required"`
	UncompressedSize int32              `thrift:"2,required"`
	CompressedSize   int32              `thrift:"3,required"`
	CRC              thrift.Null[int32] `thrift:"4,optional"`
	V1               dataHeaderV1       `thrift:"5,optional"`
	Dictionary       dictionaryHeader   `thrift:"7,optional"`
	V2               dataHeaderV2       `thrift:"8,optional"`
}

type dataHeaderV1 struct {
	NumValues          int32           `thrift:"1,required"`
	Encoding           format.Encoding `thrift:"2,required"`
	DefinitionEncoding format.Encoding `thrift:"3,required"`
	RepetitionEncoding format.Encoding `thrift:"4,required"`
}

type dictionaryHeader struct {
	NumValues int32 `thrift:"1,required"`
}

type dataHeaderV2 struct {
	NumValues      int32           `thrift:"1,required"`
	Encoding       format.Encoding `thrift:"4,required"`
	DefinitionSize int32           `thrift:"5,required"`
	RepetitionSize int32           `thrift:"6,required"`
	IsCompressed   *bool           `thrift:"7,optional"`
}

// values returns how many values, NULLs included, a data page holds.
func (h *pageHeader) values() int {
	switch h.Type {
	case format.DataPage:
		return int(h.V1.NumValues)
	case format.DataPageV2:
		return int(h.V2.NumValues)
	}
	return 0
}

func isFalse(b *bool) bool { return b != nil && !*b }
