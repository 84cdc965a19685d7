// Package spill keeps bytes, and lists of any length, out of memory until they are wanted again.
package spill

import (
	"fmt"
	"os"
)

// File is a temporary file that has no name, so it goes when it is closed or
// collected, or when the process ends. The zero value is empty, and makes no
// file until it must. Once written, it may be read concurrently.
type File struct {
	// Room is how many of its first bytes may stay in memory.
	Room int

	head []byte
	file *os.File // has what follows the head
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
	at, f.size = Extent{f.size, len(data)}, f.size+int64(len(data))
	if f.size <= int64(f.Room) {
		if int(f.size) > cap(f.head) { // append would grow it in many small steps
			f.head = append(make([]byte, 0, min(4*int(f.size), f.Room)), f.head...)
		}
		f.head = append(f.head, data...)
		return at, nil
	}
	if f.file == nil {
		if f.file, err = os.CreateTemp("", "auron-"); err == nil {
			err = os.Remove(f.file.Name())
		}
	}
	if err == nil {
		_, err = f.file.Write(data)
	}
	return at, failure(err)
}

// Read returns an extent. The caller must not change one that fitted in the Room.
func (f *File) Read(at Extent) ([]byte, error) {
	offset := at.offset - int64(len(f.head))
	if offset+int64(at.size) <= 0 {
		return f.head[at.offset:][:at.size:at.size], nil
	}
	data := make([]byte, at.size)
	_, err := f.file.ReadAt(data, offset)
	return data, failure(err)
}

// Close frees the disk, and leaves the File empty.
func (f *File) Close() {
	if f.file != nil {
		_ = f.file.Close() // nothing in it is wanted any more
	}
	*f = File{Room: f.Room}
}

func failure(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("a table of so many files or columns needs a temporary file, in TMPDIR: %w", err)
}
