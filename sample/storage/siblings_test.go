package storage

import (
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
)

// serveKeys returns a bucket that lists some keys, in pages of 1,000, and counts the listings.
func serveKeys(t *testing.T, keys []string, listings *atomic.Int64) Store {
	return serveS3(t, func(w http.ResponseWriter, r *http.Request) {
		query := r.URL.Query()
		var items []string
		for _, key := range keys {
			rest, ok := strings.CutPrefix(key, query.Get("prefix"))
			item := fmt.Sprintf("<Contents><Key>%s</Key><Size>%d</Size></Contents>", key, len(key)-1-strings.LastIndex(key, "/"))
			if name, _, deep := strings.Cut(rest, "/"); deep && query.Has("delimiter") {
				item = "<CommonPrefixes><Prefix>" + query.Get("prefix") + name + "/</Prefix></CommonPrefixes>"
			}
			if ok && !slices.Contains(items, item) {
				items = append(items, item)
			}
		}
		if len(items) > 1000 {
			items = append(items[:1000], "<IsTruncated>true</IsTruncated><NextContinuationToken>more</NextContinuationToken>")
		}
		if query.Has("list-type") {
			listings.Add(1)
		}
		_, _ = fmt.Fprint(w, "<ListBucketResult>", strings.Join(items, ""), "</ListBucketResult>")
	})
}

func TestSiblingsAreListedAsEachAlone(t *testing.T) {
	var keys, folders []string
	for i := range 300 {
		folder := fmt.Sprintf("t/é=%d", i)
		folders = append(folders, "/"+folder)
		keys = append(keys, folder+"/", folder+"/b", folder+"/a", folder+"/in/most/c", folder+"/in/d", folder+"/empty/")
	}
	for i := range 1000 {
		keys = append(keys, fmt.Sprintf("t/é=250/%d", i))
	}
	var requests atomic.Int64
	store := serveKeys(t, append(keys, "t/é=1.txt"), &requests)
	listings := ListSiblings(t.Context(), store, folders)
	// The folder of 0 has no siblings with its first digit, and those with a 2 fill more than a page.
	if want := 3 * (300 - 1 - 111); len(listings) != want || requests.Load() != 9 {
		t.Errorf("%d folders in %d requests, want %d in 9", len(listings), requests.Load(), want)
	}
	for folder, got := range listings {
		if want, err := List(t.Context(), store, folder); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%s: got %v, want %v, %v", folder, got, want, err)
		}
	}
}

func TestListingCutShortIsAnError(t *testing.T) {
	store := serveS3(t, func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprint(w, "<ListBucketResult><IsTruncated>true</IsTruncated><NextMarker>a</NextMarker></ListBucketResult>")
	})
	if _, err := List(t.Context(), store, "/t"); err == nil || !strings.Contains(err.Error(), "cut a listing short") {
		t.Errorf("got %v", err)
	}
}
