package storage

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// Folders are listed together in batches of these sizes. A page has 1,000
// keys; if a batch has more, its request was wasted.
const leastSiblings, mostSiblings = 8, 128

// flatLister is a client that can list without regard to folders.
type flatLister interface {
	// listFlat returns the first page of the objects whose keys have a prefix, and the next page's token or "".
	listFlat(ctx context.Context, prefix string) (objects []Entry, next string, err error)
}

// ListSiblings lists those of some folders that are cheaper to list together
// with others of the same parent, and all the folders below them. A table of 500 small
// partitions then takes 10 requests in S3 or GCS. The rest are left to
// [Store.Pages], and so is reporting what went wrong.
func ListSiblings(ctx context.Context, store Store, folders []string) map[string][]Entry {
	listings := map[string][]Entry{}
	r, ok := store.(*remote)
	if !ok {
		return listings
	}
	families := map[string][]string{}
	for _, folder := range slices.Sorted(slices.Values(folders)) {
		parent, _ := path.Split(folder)
		families[parent] = append(families[parent], folder)
	}
	var all sync.WaitGroup
	var mu sync.Mutex
	for parent, siblings := range families {
		for _, prefix := range sharedPrefixes(siblings, len(parent)) {
			all.Go(func() {
				found := byFolder(r.listWhole(ctx, prefix), len(parent))
				mu.Lock()
				defer mu.Unlock()
				maps.Copy(listings, found)
			})
		}
	}
	all.Wait()
	return listings
}

// listWhole returns the objects whose paths have a prefix, if one request gives them all.
func (r *remote) listWhole(ctx context.Context, prefix string) (objects []Entry) {
	var next string
	err := r.request(ctx, func(ctx context.Context, c client) (err error) {
		if flat, ok := c.(flatLister); ok {
			objects, next, err = flat.listFlat(ctx, prefix[1:])
		}
		return err
	})
	if err != nil || next != "" { // not every store lists in order, so part of a listing proves nothing
		return nil
	}
	return objects
}

// sharedPrefixes returns prefixes, each of a batch of some sorted paths, and
// longer than the given length, up to which the paths are alike.
func sharedPrefixes(paths []string, alike int) (prefixes []string) {
	for len(paths) > 0 {
		first, n := paths[0], 1
		if len(first) > alike {
			_, width := utf8.DecodeRuneInString(first[alike:])
			next := first[:alike+width]
			for n < len(paths) && strings.HasPrefix(paths[n], next) {
				n++
			}
			if n > mostSiblings {
				prefixes = append(prefixes, sharedPrefixes(paths[:n], len(next))...)
			} else if n >= leastSiblings {
				prefixes = append(prefixes, next)
			}
		}
		paths = paths[n:]
	}
	return prefixes
}

// byFolder returns what List would for each folder that has some of the objects, below a parent of the given length.
func byFolder(objects []Entry, parent int) map[string][]Entry {
	listings, added := map[string][]Entry{}, map[string]bool{}
	for _, e := range objects {
		for !e.IsFolder || !added[e.Path] {
			slash := strings.LastIndexByte(e.Path, '/')
			if slash < parent {
				break
			}
			added[e.Path] = added[e.Path] || e.IsFolder
			folder := e.Path[:slash]
			listings[folder] = append(listings[folder], e)
			e = Entry{Path: folder, IsFolder: true}
		}
	}
	for folder, entries := range listings {
		listings[folder] = withoutMarkers(folder, entries)
	}
	return listings
}
