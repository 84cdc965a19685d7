package delta

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"path"
	"strings"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
	"github.com/google/uuid"

	"github.com/auron/auron/sample/storage"
	"github.com/auron/auron/sample/table/snapshot"
	"github.com/auron/auron/sketch/spill"
)

const (
	z85Digits = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#"
	// uuidLength is the length of a UUID in Z85.
	uuidLength = 20
)

// vector says where a deletion vector is.
type vector struct {
	StorageType, PathOrInlineDv string
	Offset                      *int64
	SizeInBytes, Cardinality    int64
}

// id tells a file's vectors apart. No vector has the id "".
func (v *vector) id() string {
	switch {
	case v == nil:
		return ""
	case v.Offset == nil:
		return v.StorageType + v.PathOrInlineDv
	}
	return fmt.Sprintf("%s%s@%d", v.StorageType, v.PathOrInlineDv, *v.Offset)
}

func (v *vector) deletes(root snapshot.Root) *snapshot.Deletes {
	offset := int64(1) // after the file's version
	if v.Offset != nil {
		offset = *v.Offset
	}
	place := snapshot.Place([]string{v.StorageType, v.PathOrInlineDv}, offset, v.SizeInBytes, v.Cardinality)
	return &snapshot.Deletes{Positions: []snapshot.Positions{{Source: vectors{root}, Place: place}}}
}

// vectors reads the deletion vectors of a table.
type vectors struct{ root snapshot.Root }

func (s vectors) Rows(ctx context.Context, place *spill.Packer) (*roaring64.Bitmap, error) {
	v := vector{place.TakeString(), place.TakeString(), new(place.Take()), place.Take(), place.Take()}
	if v.StorageType == "i" {
		return snapshot.DecodeVector(decodeZ85(v.PathOrInlineDv), v.Cardinality) // which ignores the padding
	}
	f, err := v.file(s.root)
	if err == nil {
		f.Entry, err = f.Store.Stat(ctx, f.Path)
	}
	if err != nil {
		return nil, err
	}
	return snapshot.ReadVector(ctx, f, *v.Offset, v.SizeInBytes+snapshot.VectorFrame, v.Cardinality)
}

func (v *vector) file(root snapshot.Root) (storage.File, error) {
	switch v.StorageType {
	case "p":
		return resolve(root, v.PathOrInlineDv, 0)
	case "u":
		cut := max(0, len(v.PathOrInlineDv)-uuidLength)
		id, err := uuid.FromBytes(decodeZ85(v.PathOrInlineDv[cut:]))
		if err != nil {
			return storage.File{}, fmt.Errorf("the Delta log has the invalid deletion vector name %q", v.PathOrInlineDv)
		}
		return root.Resolve(path.Join(v.PathOrInlineDv[:cut], "deletion_vector_"+id.String()+".bin"), 0)
	}
	return storage.File{}, fmt.Errorf("deletion vectors of storage type %q are not supported", v.StorageType)
}

// decodeZ85 turns each five characters into four bytes. It returns nil if the text is not Z85.
func decodeZ85(text string) (data []byte) {
	for ; len(text) >= 5; text = text[5:] {
		var n int64
		for _, c := range []byte(text[:5]) {
			digit := strings.IndexByte(z85Digits, c)
			if n = n*85 + int64(digit); digit < 0 || n > math.MaxUint32 {
				return nil
			}
		}
		data = binary.BigEndian.AppendUint32(data, uint32(n))
	}
	if text != "" {
		return nil
	}
	return data
}
