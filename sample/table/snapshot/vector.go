package snapshot

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/auron/auron/sample/storage"
)

const (
	// VectorFrame is the bytes around a deletion vector in a file: its length and its checksum.
	VectorFrame = 8

	portableMagic = 1681511377
	// nativeMagic marks an older layout, in which a bitmap has its size before it in place of its high half.
	nativeMagic = 1681511376
)

var errDamagedVector = errors.New("damaged deletion vector")

// ReadVector reads a deletion vector of the given size, frame included, that
// must list the given number of rows. Delta and Iceberg lay it out alike.
func ReadVector(ctx context.Context, f storage.File, offset, size, rows int64) (*roaring64.Bitmap, error) {
	data, err := f.ReadRange(ctx, offset, size)
	if err != nil {
		return nil, err
	}
	if size < VectorFrame || int64(binary.BigEndian.Uint32(data)) != size-VectorFrame ||
		crc32.ChecksumIEEE(data[4:size-4]) != binary.BigEndian.Uint32(data[size-4:]) {
		return nil, fmt.Errorf("%s: %w: it fails its checksum", f.Name(), errDamagedVector)
	}
	vector, err := DecodeVector(data[4:size-4], rows)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.Name(), err)
	}
	return vector, nil
}

// DecodeVector decodes a deletion vector without its frame.
func DecodeVector(data []byte, rows int64) (*roaring64.Bitmap, error) {
	in := bytes.NewBuffer(data)
	var short bool
	word := func() uint32 {
		b := in.Next(4)
		if short = short || len(b) < 4; short {
			return 0
		}
		return binary.LittleEndian.Uint32(b)
	}
	magic, count := word(), word()
	if magic != nativeMagic && (magic != portableMagic || word() != 0) || short {
		return nil, errDamagedVector
	}
	// The bitmaps are checked one by one, and those that list any row are put in the portable layout.
	portable, kept := make([]byte, 8, len(data)), uint64(0)
	for i, least := uint32(0), uint64(0); i < count; i++ {
		high, low := word(), roaring.New()
		if magic == nativeMagic {
			high = i
		}
		stored := in.Bytes()
		if _, err := low.ReadFrom(in); err != nil || short || uint64(high) < least || low.Validate() != nil {
			return nil, errDamagedVector
		}
		if least = uint64(high) + 1; !low.IsEmpty() {
			portable = append(binary.LittleEndian.AppendUint32(portable, high), stored[:len(stored)-in.Len()]...)
			kept++
		}
	}
	binary.LittleEndian.PutUint64(portable, kept)
	vector := roaring64.New()
	if err := vector.UnmarshalBinary(portable); err != nil {
		return nil, errDamagedVector
	}
	if n := vector.GetCardinality(); n != uint64(rows) {
		return nil, fmt.Errorf("%w: it lists %d rows, and the table says %d", errDamagedVector, n, rows)
	}
	return vector, nil
}
