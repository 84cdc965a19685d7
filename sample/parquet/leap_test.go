package parquet

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/klauspost/compress/s2"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// Each window of each column must hold the rows that were written there.
func TestLeap(t *testing.T) {
	type row struct {
		Plain    int64  `parquet:"a,plain"`
		Optional *int64 `parquet:"b,optional,plain"`
		Coded    *int64 `parquet:"c,optional,dict"`
		Delta    int64  `parquet:"d,delta"`
	}
	rng, rows := rand.New(rand.NewPCG(3, 4)), make([]row, 200_000)
	for i := range rows {
		n := rng.Int64N(1 << rng.IntN(20))
		if rows[i] = (row{Plain: n, Delta: n}); n%7 > 0 {
			rows[i].Optional, rows[i].Coded = &n, &n
		}
	}
	for _, pageSize := range []int{1 << 10, 1 << 20} {
		for _, version := range []int{1, 2} {
			var file bytes.Buffer
			if err := parquet.Write(&file, rows, parquet.Compression(&parquet.Snappy), parquet.PageBufferSize(pageSize), parquet.DataPageVersion(version)); err != nil {
				t.Fatal(err)
			}
			data := bytes.NewReader(file.Bytes())
			footer, err := ReadFooter(data, data.Size())
			if err != nil {
				t.Fatal(err)
			}
			for trial := range 8 * len(footer.Schema.Leaves) {
				leaf := footer.Schema.Leaves[trial/8]
				chunk, err := footer.Chunk(0, leaf)
				if err != nil || chunk.indexSize == 0 {
					t.Fatal("no chunk with an offset index:", err)
				}
				chunk.indexSize *= int32(trial % 2)
				var c Cursor
				c.Open(data, chunk, leaf.Type)
				for at := rng.IntN(50_000); at < len(rows); at += rng.IntN(2) * rng.IntN(50_000) {
					err := c.Leap(int64(at))
					ready, _ := c.Ready()
					v, readErr := c.Read(min(ready, 1+rng.IntN(1000)))
					if err != nil || readErr != nil {
						t.Fatal(err, readErr)
					}
					for i := range v.Rows() {
						if v.Index != nil {
							i = int(v.Index[i])
						}
						if want := rows[at].Plain; i == v.Len() != (leaf.maxDefinition > 0 && want%7 == 0) || i < v.Len() && v.Words[i] != want {
							t.Fatalf("pages of %d bytes, version %d, trial %d: row %d is not %d", pageSize, version, trial, at, want)
						}
						at++
					}
				}
			}
		}
	}
}

func TestFragments(t *testing.T) {
	rng, want := rand.New(rand.NewPCG(5, 6)), []byte{}
	for len(want) < 10*fragmentSize+77 {
		run := make([]byte, 1+rng.IntN(1<<rng.IntN(10)))
		if len(want) < len(run) || rng.IntN(2) == 0 {
			_, _ = rand.NewChaCha8([32]byte{byte(len(want)), byte(len(want) >> 8)}).Read(run)
		} else {
			copy(run, want[len(want)-len(run)-rng.IntN(min(len(want)-len(run)+1, 1<<rng.IntN(18))):])
		}
		want = append(want, run...)
	}
	apart := appendSnappyBlock(nil, nil, len(want))
	for rest := want; len(rest) > 0; rest = rest[min(len(rest), fragmentSize):] {
		part := rest[:min(len(rest), fragmentSize)]
		apart = append(apart, s2.EncodeSnappyBetter(nil, part)[len(appendSnappyBlock(nil, nil, len(part))):]...)
	}
	for name, stored := range map[string][]byte{"apart": apart, "as one": s2.EncodeSnappyBest(nil, want)} {
		var f fragments
		page := make([]byte, len(want))
		if err := f.open(page, stored, false); err != nil {
			t.Fatal(err)
		}
		for _, at := range []int{3*fragmentSize - 10, 3*fragmentSize + 500, len(want) - 100} {
			if err := f.expand(page[at:], 100); err != nil || !bytes.Equal(page[at:at+100], want[at:at+100]) {
				t.Errorf("%s: wrong at %d: %v", name, at, err)
			}
		}
		if untouched := bytes.Count(page[:fragmentSize], []byte{0}) == fragmentSize; untouched != (name == "apart") {
			t.Errorf("%s: whether the first fragment was passed over is %t", name, untouched)
		}
		if decompress(format.Snappy, page, stored[:len(stored)/2]) == nil || f.open(page, stored[:len(stored)/2], false) != nil || f.expand(page[len(page)-1:], 1) == nil {
			t.Errorf("%s: half a page expands", name)
		}
	}
}
