//go:build !linux

package storage

import "os"

func fileReader(f *os.File) Reader { return f }
