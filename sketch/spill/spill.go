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
	// Room is how many bytes it may have and still be in memory.
	Room int

	held []byte // until there is a file
	file *os.File
	size int64
	err  error
}

// Extent is some bytes of a File.
type Extent struct {
	offset int64
	size   int
}

// Size returns the number of bytes.
func (e Extent) Size() int { return e.size }

// Write adds some bytes, and returns where they are. Once it has failed, so does every call.
func (f *File) Write(data []byte) (Extent, error) {
	at := Extent{f.size, len(data)}
	if f.size += int64(len(data)); f.size <= int64(f.Room) {
		if int(f.size) > cap(f.held) { // append would grow it in many small steps
			f.held = append(make([]byte, 0, min(4*int(f.size), f.Room)), f.held...)
		}
		f.held = append(f.held, data...)
		return at, nil
	}
	if f.file == nil && f.err == nil {
		if f.file, f.err = os.CreateTemp("", "auron-"); f.err == nil {
			f.err = os.Remove(f.file.Name())
		}
		data, f.held = append(f.held, data...), nil
	}
	if f.err == nil {
		_, f.err = f.file.Write(data)
	}
	return at, failure(f.err)
}

// Read returns an extent. The caller must not change it, if the File has Room.
func (f *File) Read(at Extent) ([]byte, error) {
	switch {
	case f.err != nil:
		return nil, failure(f.err)
	case f.size <= int64(f.Room):
		return f.held[at.offset:][:at.size:at.size], nil
	}
	data := make([]byte, at.size)
	_, err := f.file.ReadAt(data, at.offset)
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
