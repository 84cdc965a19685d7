package snapshot

import (
	"encoding/binary"
	"testing"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
)

func portable(t testing.TB, rows *roaring64.Bitmap) []byte {
	data, err := rows.ToBytes()
	if err != nil {
		t.Fatal(err)
	}
	return append(binary.LittleEndian.AppendUint32(nil, portableMagic), data...)
}

// FuzzDecodeVector checks that a vector that is accepted lists its rows in
// order, each once, and that one made of any ranges reads back.
func FuzzDecodeVector(f *testing.F) {
	f.Add(portable(f, roaring64.BitmapOf(3, 4, 1<<16, 1<<33)), int64(4))
	unsorted := portable(f, roaring64.BitmapOf(3, 4))
	unsorted[len(unsorted)-2] = 2
	f.Add(unsorted, int64(2))
	f.Add([]byte("\xd0\xd3\x39\x64\x01\x00\x00\x00\x08\x00\x00\x00\x3a\x30\x00\x00\x00\x00\x00\x00"), int64(0)) // one empty bitmap
	f.Fuzz(func(t *testing.T, data []byte, rows int64) {
		if vector, err := DecodeVector(data, rows); err == nil && rows < 1<<18 {
			listed := vector.ToArray()
			if int64(len(listed)) != rows || vector.IsEmpty() != (rows == 0) || rows > 0 && vector.Maximum() != listed[rows-1] {
				t.Fatalf("it lists %d of %d rows", len(listed), rows)
			}
			for i, row := range listed {
				if i > 0 && row <= listed[i-1] || i < 100 && vector.Rank(row) != uint64(i+1) {
					t.Fatalf("row %d is out of place", row)
				}
			}
		}
		want := roaring64.New()
		for ; len(data) >= 6; data = data[6:] {
			start := uint64(data[0]&3)<<32 | uint64(binary.LittleEndian.Uint32(data[1:]))
			want.AddRange(start, start+1+uint64(data[5]))
		}
		if got, err := DecodeVector(portable(t, want), int64(want.GetCardinality())); err != nil || !got.Equals(want) {
			t.Fatalf("%v reads back as %v: %v", want, got, err)
		}
	})
}
