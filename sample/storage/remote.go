package storage

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"sync"
)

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
	versions          versions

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
	var entries []Entry
	var err error
	for token, more := "", true; more; more = err == nil && token != "" && len(entries) == 0 {
		entries, token, err = r.page(ctx, path, token)
	}
	switch {
	case err == nil && (len(entries) > 0 || path == "/"):
		return Entry{Path: path, IsFolder: true}, nil
	case fileErr == nil && (err == nil || IsAbsent(err)):
		return file, nil
	}
	return Entry{}, cmp.Or(err, fmt.Errorf("%s: %w", r.Display(path), fileErr))
}

// page is the client's list, tried until it succeeds.
func (r *remote) page(ctx context.Context, folder, token string) (entries []Entry, next string, err error) {
	err = r.request(ctx, func(ctx context.Context, c client) (err error) {
		entries, next, err = c.list(ctx, folder, token)
		return err
	})
	if err != nil {
		return nil, "", fmt.Errorf("%s: %w", r.Display(folder), err)
	}
	return entries, next, nil
}

func (r *remote) Pages(ctx context.Context, folder string, visit func([]Entry) error) error {
	for token := ""; ; {
		entries, next, err := r.page(ctx, folder, token)
		if err == nil {
			err = visit(withoutMarkers(folder, entries))
		}
		if token = next; err != nil || token == "" {
			return err
		}
	}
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
