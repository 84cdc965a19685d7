package storage

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"sync"

	"github.com/zeebo/xxh3"
)

// maxRequest is the most bytes that one request asks for, so that a deadline suits them all.
const maxRequest = 8 << 20

// Open asks nothing of the store: every read checks the file's size and version.
func (r *remote) Open(ctx context.Context, file Entry) (Reader, error) {
	return remoteFile{r, ctx, file}, nil
}

type remoteFile struct {
	store *remote
	ctx   context.Context
	Entry
}

func (f remoteFile) Close() error { return nil }

func (f remoteFile) ReadAt(buf []byte, offset int64) (int, error) {
	size := int(max(0, min(int64(len(buf)), f.Size-offset)))
	for n := 0; n < size; n += maxRequest {
		err := f.store.request(f.ctx, func(ctx context.Context, c client) error {
			return f.fetch(ctx, c, buf[n:min(n+maxRequest, size)], offset+int64(n))
		})
		if errors.Is(err, fs.ErrNotExist) && f.Version != "" {
			err = final{"the file vanished during the scan", fs.ErrNotExist}
		}
		if err != nil {
			return n, err
		}
	}
	if size < len(buf) {
		return size, io.EOF
	}
	return size, nil
}

func (f remoteFile) fetch(ctx context.Context, c client, buf []byte, offset int64) error {
	body, now, err := c.read(ctx, f.Path, offset, int64(len(buf)))
	if err != nil {
		return err
	}
	defer func() { _ = body.Close() }() // nothing was written
	if err := f.compare(now); err != nil {
		return err
	}
	if f.Version == "" && !f.store.versions.isFirst(f.Path, now.Version) {
		return errChanged
	}
	if _, err := io.ReadFull(body, buf); err != nil {
		return err
	}
	// A server that ignores the range sends other bytes, and more of them.
	if n, _ := body.Read(make([]byte, 1)); n > 0 {
		return final{"the server does not honour ranged reads", nil}
	}
	return nil
}

// versions has the first version seen of each file that was listed without one. It keeps only hashes.
type versions struct {
	mu     sync.Mutex
	byPath map[uint64]uint64
}

// isFirst reports whether a file has had no other version.
func (v *versions) isFirst(path, version string) bool {
	file, now := xxh3.HashString(path), xxh3.HashString(version)
	v.mu.Lock()
	defer v.mu.Unlock()
	if first, seen := v.byPath[file]; seen {
		return first == now
	}
	if v.byPath == nil {
		v.byPath = map[uint64]uint64{}
	}
	v.byPath[file] = now
	return true
}
