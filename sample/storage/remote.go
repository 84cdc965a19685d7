package storage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"sync"
)

// maxRequest is the most bytes that one request asks for, so that a deadline suits them all.
const maxRequest = 8 << 20

// service is a kind of remote store.
type service struct {
	name string
	// secretMarks are characters that a URL's authority has only if it holds credentials.
	secretMarks string
	connect     func(ctx context.Context, authority string, anonymous bool) (client, error)
	// explain words an error that the service's library gives a meaning to, and returns nil for any other.
	explain func(error) error
}

// client makes single requests of a service, and does not repeat them.
type client interface {
	// stat describes a file. It need not know folders.
	stat(ctx context.Context, path string) (Entry, error)
	// list returns one page of a folder's entries, and the next page's token or "".
	list(ctx context.Context, folder, token string) (entries []Entry, next string, err error)
	// read starts on a range, and gives the Size and Version of the file as it is now.
	read(ctx context.Context, path string, offset, size int64) (io.ReadCloser, Entry, error)
}

// remote is a bucket, container or cluster. It connects at its first request.
type remote struct {
	*service
	scheme, authority string
	anonymous         bool
	slots             chan struct{} // one for each request under way
	// versions has, by path, the first version seen of each file that was listed without one.
	versions sync.Map

	mu     sync.Mutex
	client client
}

func newRemote(s *service, scheme, authority string, anonymous bool) *remote {
	return &remote{service: s, scheme: scheme, authority: authority, anonymous: anonymous, slots: make(chan struct{}, Requests)}
}

func (r *remote) IsRemote() bool { return true }

func (r *remote) Display(path string) string { return r.scheme + "://" + r.authority + path }

func (r *remote) connected(ctx context.Context) (client, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.client == nil {
		c, err := r.connect(ctx, r.authority, r.anonymous)
		if err != nil {
			return nil, err
		}
		r.client = c
	}
	return r.client, nil
}

// Stat takes a name under which there are objects for a folder. An empty
// object of that name is only its marker.
func (r *remote) Stat(ctx context.Context, path string) (Entry, error) {
	var file Entry
	fileErr := errNotFound
	if path != "/" {
		fileErr = r.request(ctx, func(ctx context.Context, c client) (err error) {
			file, err = c.stat(ctx, path)
			return err
		})
	}
	switch {
	case fileErr == nil && (file.IsFolder || file.Size > 0):
		return file, nil
	case fileErr != nil && !IsAbsent(fileErr):
		return Entry{}, fmt.Errorf("%s: %w", r.Display(path), fileErr)
	}
	entries, err := r.pages(ctx, path, 1)
	switch {
	case err == nil && (len(entries) > 0 || path == "/"):
		return Entry{Path: path, IsFolder: true}, nil
	case fileErr == nil && (err == nil || IsAbsent(err)):
		return file, nil
	}
	return Entry{}, cmp.Or(err, fmt.Errorf("%s: %w", r.Display(path), fileErr))
}

// pages lists a folder until it ends, or has given enough entries if that is positive.
func (r *remote) pages(ctx context.Context, folder string, enough int) ([]Entry, error) {
	var entries []Entry
	for token := ""; ; {
		err := r.request(ctx, func(ctx context.Context, c client) error {
			page, next, err := c.list(ctx, folder, token)
			if err == nil {
				entries, token = append(entries, page...), next
			}
			return err
		})
		if err != nil {
			return nil, fmt.Errorf("%s: %w", r.Display(folder), err)
		}
		if token == "" || enough > 0 && len(entries) >= enough {
			return entries, nil
		}
	}
}

func (r *remote) List(ctx context.Context, folder string) ([]Entry, error) {
	entries, err := r.pages(ctx, folder, 0)
	return withoutMarkers(folder, entries), err
}

// withoutMarkers sorts a folder's entries, and leaves out the objects that only mark folders.
func withoutMarkers(folder string, entries []Entry) []Entry {
	folders := map[string]bool{}
	for _, e := range entries {
		folders[e.Path] = folders[e.Path] || e.IsFolder
	}
	entries = slices.DeleteFunc(entries, func(e Entry) bool {
		return e.Path == folder || !e.IsFolder && e.Size == 0 && folders[e.Path]
	})
	slices.SortStableFunc(entries, func(a, b Entry) int { return cmp.Compare(a.Path, b.Path) })
	return entries
}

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
	if f.Version == "" {
		if first, _ := f.store.versions.LoadOrStore(f.Path, now.Version); first != now.Version {
			return errChanged
		}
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
