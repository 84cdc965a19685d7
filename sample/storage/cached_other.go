//go:build !linux

package storage

import "os"

func openFile(path string) (*os.File, error) { return os.Open(path) }

func fileReader(f *os.File) Reader { return f }
