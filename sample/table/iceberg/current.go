package iceberg

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/auron/auron/sample/storage"
	"github.com/auron/auron/sample/table/snapshot"
)

// MetadataFolder is the folder in a table's root that holds its metadata files.
const MetadataFolder = "metadata"

// IsMetadata reports whether an entry is named as a metadata file.
func IsMetadata(e storage.Entry) bool {
	name := strings.TrimSuffix(path.Base(e.Path), ".gz")
	return !e.IsFolder && strings.HasSuffix(name, ".metadata.json") && name[0] != '.'
}

// HasMetadata reports whether the entries of a MetadataFolder make its parent an Iceberg table.
func HasMetadata(entries []storage.Entry) bool { return slices.ContainsFunc(entries, IsMetadata) }

// candidate is a metadata file that may be the current one.
type candidate struct {
	storage.File
	number int // -1 if its name has none
	// byCatalog marks N-UUID.metadata.json, which exists before it is committed. vN.metadata.json does not.
	byCatalog bool
}

func newCandidate(f storage.File) candidate {
	stem, _, _ := strings.Cut(path.Base(f.Path), ".")
	digits, byName := strings.CutPrefix(stem, "v")
	if !byName {
		digits, _, _ = strings.Cut(stem, "-")
	}
	number, err := strconv.Atoi(digits)
	if err != nil || !byName && len(stem) <= len("00000000-0000-0000-0000-000000000000") {
		number = -1 // a bare UUID is a commit in the making
	}
	return candidate{f, number, !byName}
}

// findCurrent reads the current metadata file, if the folder leaves no doubt
// which it is. The note says when only a catalog could confirm it.
func findCurrent(ctx context.Context, root snapshot.Root, entries []storage.Entry) (m *metadata, note string, err error) {
	var all []candidate
	uses := map[int]int{}
	for _, e := range entries {
		if IsMetadata(e) {
			all = append(all, newCandidate(storage.File{Entry: e, Store: root.Store}))
			uses[all[len(all)-1].number]++
		}
	}
	slices.SortStableFunc(all, func(a, b candidate) int { return cmp.Compare(b.number, a.number) })
	newest := all[0]
	if m, err = readMetadata(ctx, newest.File); err != nil {
		return nil, "", err
	}
	earlier := map[string]bool{}
	for _, e := range m.Earlier {
		earlier[path.Base(e.File)] = true
	}
	for _, c := range all[1:] {
		isRival := c.number == newest.number
		// A failed commit leaves a file behind, and so does a table that was
		// dropped. Its number is used twice, or it is out of order.
		isStray := !earlier[path.Base(c.Path)] && (c.number >= 0 || newest.byCatalog) &&
			(uses[c.number] > 1 || c.byCatalog != newest.byCatalog || c.Modified.After(newest.Modified))
		if !isRival && isStray {
			stray, err := readMetadata(ctx, c.File)
			if err != nil {
				return nil, "", err
			}
			isRival = stray.UUID != m.UUID || stray.LastUpdated > m.LastUpdated
		}
		if isRival {
			return nil, "", fmt.Errorf("%s: the current Iceberg metadata file is ambiguous: it may be %s or %s; "+
				"ask the catalog, and give that file in place of the folder", root.Name(), path.Base(newest.Path), path.Base(c.Path))
		}
	}
	if newest.byCatalog {
		note = fmt.Sprintf("reading %s, the newest Iceberg metadata file; only the catalog knows that it is the current one", newest.Name())
	}
	return m, note, nil
}
