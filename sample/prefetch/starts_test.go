package prefetch

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"testing"

	writer "github.com/parquet-go/parquet-go"

	"github.com/auron/auron/sample/parquet"
)

type countedFile struct {
	io.ReaderAt
	io.Closer
	reads int
}

func (f *countedFile) ReadAt(buf []byte, offset int64) (int, error) {
	f.reads++
	return f.ReaderAt.ReadAt(buf, offset)
}

func TestChunkStartsTakeOneRead(t *testing.T) {
	type row struct {
		City string `parquet:",dict,snappy"`
	}
	rows, random := make([]row, 300_000), rand.New(rand.NewPCG(1, 2))
	for i := range rows {
		rows[i].City = fmt.Sprint("city ", random.IntN(2000))
	}
	var data bytes.Buffer
	if err := writer.Write(&data, rows); err != nil {
		t.Fatal(err)
	}
	footer, err := parquet.ReadFooter(bytes.NewReader(data.Bytes()), int64(data.Len()))
	if err != nil {
		t.Fatal(err)
	}
	measure := func(file io.ReaderAt) float64 {
		width, _, err := (&parquet.Ruler{File: file, Footer: footer}).Measure(footer.Schema.Fields[0])
		if err != nil {
			t.Fatal(err)
		}
		return width
	}
	plain, ahead := &countedFile{ReaderAt: bytes.NewReader(data.Bytes())}, &countedFile{ReaderAt: bytes.NewReader(data.Bytes())}
	if want, got := measure(plain), measure(ChunkStarts(ahead, footer, 0)); got != want || ahead.reads != 1 || plain.reads < 2 {
		t.Errorf("got %v in %d reads, want %v in one and not %d", got, ahead.reads, want, plain.reads)
	}
}
