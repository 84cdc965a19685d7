package storage

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// What the clients of S3, GCS and Azure have in common.

// keyPrefix returns what the keys in a folder start with. Its last slash keeps
// events_old out of events.
func keyPrefix(folder string) string {
	if folder == "/" {
		return ""
	}
	return folder[1:] + "/"
}

// keyPath returns the path of an object's key, or of a prefix of keys.
func keyPath(key string) string { return "/" + strings.TrimSuffix(key, "/") }

// taggedEntry describes an object whose version is its ETag.
func taggedEntry[Tag ~string](path string, size *int64, modified *time.Time, tag *Tag) Entry {
	return Entry{Path: path, Size: orZero(size), Modified: orZero(modified), Version: strings.Trim(string(orZero(tag)), `"`)}
}

// byteRange returns the Range header that asks for size bytes from an offset.
func byteRange(offset, size int64) string { return fmt.Sprintf("bytes=%d-%d", offset, offset+size-1) }

// wholeSize returns an object's size, given the Content-Range and Content-Length of a read.
func wholeSize(contentRange string, length int64) int64 {
	if _, total, ok := strings.Cut(contentRange, "/"); ok {
		length, _ = strconv.ParseInt(total, 10, 64) // zero fits no file that is read
	}
	return length
}

func orZero[T any](p *T) (value T) {
	if p != nil {
		value = *p
	}
	return value
}
