// Package parquet decodes Parquet column chunks into canonical key values.
//
// It takes Thrift, bit unpacking and the byte-stream-split encoding from
// parquet-go, and walks the pages itself: that lets it count dictionary
// codes without expanding them, leave strings where they lie, skip pages
// unread, and bound what a damaged file can make it allocate.
package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/parquet-go/parquet-go/format"

	"github.com/auron/auron/sketch/key"
)

const (
	magic          = "PAR1"
	encryptedMagic = "PARE"
	trailerSize    = 8 // the footer's length, then the magic
	tailGuess      = 16 << 10
)

// ErrUnsupported marks a valid column that this package cannot decode.
var ErrUnsupported = errors.New("not supported")

// Footer is a file's schema and row groups.
type Footer struct {
	Schema *Schema
	Length int // as it is stored
	groups []rowGroup
	size   int64 // of the file
	// misordersDecimals is set for Arrow before 4.0, whose statistics of decimals stored as bytes are wrong.
	misordersDecimals bool
}

// ReadFooter reads the footer of a file of the given size.
func ReadFooter(file io.ReaderAt, size int64) (*Footer, error) {
	data, err := footerBytes(file, size)
	if err != nil {
		return nil, err
	}
	var meta fileMetaData
	if _, err := new(thriftReader).decode(data, &meta); err != nil {
		return nil, fmt.Errorf("damaged footer: %w", err)
	}
	schema, err := newSchema(meta.Schema, meta.Properties)
	if err != nil {
		return nil, fmt.Errorf("damaged footer: %w", err)
	}
	var rows int64
	for i, g := range meta.RowGroups {
		if rows += g.NumRows; g.NumRows < 0 || rows < 0 || len(g.Columns) != len(schema.Leaves) {
			return nil, fmt.Errorf("damaged footer: row group %d does not fit the schema", i)
		}
	}
	if rows > mostRows(size) {
		return nil, fmt.Errorf("the footer declares %d rows, over the limit of %d for a file of this size", rows, mostRows(size))
	}
	// Some writers leave the file's own count at zero.
	if meta.NumRows != 0 && meta.NumRows != rows {
		return nil, fmt.Errorf("damaged footer: it declares %d rows, and its row groups %d", meta.NumRows, rows)
	}
	return &Footer{schema, len(data), meta.RowGroups, size, strings.HasPrefix(meta.CreatedBy, "parquet-cpp version")}, nil
}

// tails are reused, since most footers are a small part of one.
var tails = sync.Pool{New: func() any { return new([tailGuess]byte) }}

func footerBytes(file io.ReaderAt, size int64) ([]byte, error) {
	buf := tails.Get().(*[tailGuess]byte)
	defer tails.Put(buf)
	tail := buf[:min(size, tailGuess)]
	if err := readFull(file, tail, size-int64(len(tail))); err != nil {
		return nil, err
	}
	if bytes.HasSuffix(tail, []byte(encryptedMagic)) {
		return nil, fmt.Errorf("the file is encrypted, which is %w", ErrUnsupported)
	}
	if len(tail) < len(magic)+trailerSize || !bytes.HasSuffix(tail, []byte(magic)) {
		head := make([]byte, len(magic))
		if readFull(file, head, 0) == nil && string(head) == magic {
			return nil, errors.New("truncated Parquet file: its footer is missing")
		}
		return nil, errors.New("not a Parquet file")
	}
	length := int64(binary.LittleEndian.Uint32(tail[len(tail)-trailerSize:]))
	tail = tail[:len(tail)-trailerSize]
	switch {
	case length > size-int64(len(magic))-trailerSize:
		return nil, errors.New("damaged footer: it is longer than the file")
	case length > footerLimit:
		return nil, fmt.Errorf("the footer exceeds the limit of %d MiB", footerLimit>>20)
	case length <= int64(len(tail)):
		return bytes.Clone(tail[int64(len(tail))-length:]), nil
	}
	data := make([]byte, length)
	rest := data[:len(data)-len(tail)]
	copy(data[len(rest):], tail)
	return data, readFull(file, rest, size-trailerSize-length)
}

func readFull(file io.ReaderAt, buf []byte, offset int64) error {
	n, err := file.ReadAt(buf, offset)
	switch {
	case n == len(buf):
		return nil
	case errors.Is(err, io.EOF):
		return errors.New("the file is truncated, or changed while it was read")
	}
	return err
}

// RowGroups returns the number of row groups.
func (f *Footer) RowGroups() int { return len(f.groups) }

// Rows returns the number of rows in a row group.
func (f *Footer) Rows(group int) int64 { return f.groups[group].NumRows }

// Chunk locates one column of one row group. It does not share the footer's memory.
type Chunk struct {
	Leaf         *Leaf
	Offset, Size int64
	Uncompressed int64 // the size before compression, but still encoded
	Values       int64 // NULLs included
	Nulls        int64 // -1 if not known
	// Truncated is set if the bounds in the statistics may have been cut short.
	Truncated   bool
	indexSize   int32 // of the offset index, or zero
	indexOffset int64
	codec       format.CompressionCodec
	fileSize    int64
}

// Chunk returns a leaf's part of a row group. The leaf may belong to any
// schema with the same fingerprint.
func (f *Footer) Chunk(group int, leaf *Leaf) (Chunk, error) {
	column := &f.groups[group].Columns[leaf.index]
	meta := &column.MetaData
	c := Chunk{
		Leaf: leaf, Offset: meta.DataPageOffset, Size: meta.CompressedSize, Uncompressed: meta.UncompressedSize,
		Values: meta.NumValues, Nulls: -1, codec: meta.Codec, fileSize: f.size,
	}
	// Writers put zero in either offset when there is no such page.
	if at := meta.DictionaryOffset; at > 0 && (at < c.Offset || c.Offset == 0) {
		c.Offset = at
	}
	if nulls, ok := meta.Statistics.Nulls.Get(); ok && nulls >= 0 && nulls <= c.Values {
		c.Nulls = nulls
	}
	if size := column.IndexSize; size > 0 && size <= maxIndexSize && column.IndexOffset > 0 && column.IndexOffset <= f.size-int64(size) {
		c.indexOffset, c.indexSize = column.IndexOffset, size
	}
	c.Truncated = meta.Statistics.mayBeTruncated()
	switch rows := f.Rows(group); {
	case column.Crypto.Valid:
		return c, fmt.Errorf("the column is encrypted, which is %w", ErrUnsupported)
	case column.FilePath != "":
		return c, fmt.Errorf("the column is kept in another file, which is %w", ErrUnsupported)
	case c.Offset < 0 || c.Size < 0 || c.Size > f.size || c.Offset > f.size-c.Size:
		return c, errors.New("damaged footer: the column lies outside the file")
	case c.Values < rows || c.Values > rows && leaf.maxRepetition == 0 || c.Values > mostRows(f.size):
		return c, fmt.Errorf("damaged footer: the column has %d values for %d rows", c.Values, rows)
	}
	return c, nil
}

// shortestCut is the least length to which writers truncate a bound.
const shortestCut = 16

func (s *statistics) mayBeTruncated() bool {
	if s.MinExact != nil && s.MaxExact != nil {
		return !*s.MinExact || !*s.MaxExact
	}
	return max(len(s.Min), len(s.SignedMin)) >= shortestCut
}

// Bounds returns values between which all of a chunk's lie, NULLs aside, if
// its statistics give them. They may be truncated, so they need not occur.
func (f *Footer) Bounds(group int, leaf *Leaf) (low, high key.Value, ok bool) {
	stats := &f.groups[group].Columns[leaf.index].MetaData.Statistics
	least, greatest := stats.Min, stats.Max
	if (least == nil || greatest == nil) && leaf.sortsSigned() {
		least, greatest = stats.SignedMin, stats.SignedMax
	}
	low, lowOK := leaf.statistic(least)
	high, highOK := leaf.statistic(greatest)
	if f.misordersDecimals && leaf.Type.Kind == key.Decimal || !lowOK || !highOK || leaf.Type.Compare(low, high) > 0 {
		return low, high, false
	}
	if leaf.Type.IsFloat() {
		// Statistics leave out NaN, which Spark sorts last. One that is NaN
		// comes from a writer that it confused.
		return low, nan, high != nan
	}
	return low, high, true
}
