// Package spill keeps bytes out of memory until they are wanted again.
package spill

import (
	"fmt"
	"os"
)

// File is a temporary file that has no name, so it goes when it is closed or
// collected, or when the process ends. The zero value is empty, and makes no
// file until it must. Once written, it may be read concurrently.
type File struct {
	file *os.File
	size int64
}

// Extent is some bytes of a File.
type Extent struct {
	offset int64
	size   int
}

// Size returns the number of bytes.
func (e Extent) Size() int { return e.size }

// Write adds some bytes, and returns where they are.
func (f *File) Write(data []byte) (at Extent, err error) {
	if f.file == nil {
		if f.file, err = os.CreateTemp("", "auron-"); err == nil {
			err = os.Remove(f.file.Name())
		}
	}
	if err == nil {
		_, err = f.file.Write(data)
	}
	at, f.size = Extent{f.size, len(data)}, f.size+int64(len(data))
	return at, failure(err)
}

// Read returns some extents, end to end.
func (f *File) Read(extents ...Extent) (data []byte, err error) {
	for _, e := range extents {
		data = append(data, make([]byte, e.size)...)
		if _, err := f.file.ReadAt(data[len(data)-e.size:], e.offset); err != nil {
			return nil, failure(err)
		}
	}
	return data, nil
}

// Close frees the disk, and leaves the File empty.
func (f *File) Close() {
	if f.file != nil {
		_ = f.file.Close() // nothing in it is wanted any more
	}
	*f = File{}
}

func failure(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("a table of so many columns needs a temporary file, in TMPDIR: %w", err)
}
