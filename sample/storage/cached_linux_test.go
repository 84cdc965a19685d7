package storage

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"
)

func TestReadsPartlyInThePageCache(t *testing.T) {
	const size = 8 << 20
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	f, err := os.Create(filepath.Join(t.TempDir(), "data"))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = f.Close() }()
	if _, err := f.Write(data); errors.Join(err, f.Sync()) != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ offset, size, want int }{
		{5, 100, 100}, {1, size - 1, size - 1}, {size - 9000, 100, 100}, {size - 10, 20, 10}, {size, 1, 0}, {3, 0, 0},
	} {
		if err := unix.Fadvise(int(f.Fd()), size/2, size/2, unix.FADV_DONTNEED); err != nil {
			t.Fatal(err)
		}
		buf := make([]byte, c.size)
		n, err := fileReader(f).ReadAt(buf, int64(c.offset))
		if n != c.want || !bytes.Equal(buf[:n], data[c.offset:][:n]) || (n == c.size) != (err == nil) || err != nil && !errors.Is(err, io.EOF) {
			t.Errorf("%+v: read %d bytes, with the error %v", c, n, err)
		}
	}
}
