package delta

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/auron/auron/sample/storage"
	"github.com/auron/auron/sample/table/snapshot"
)

const versionDigits = 20

// log is the files of a table's log. It needs neither _last_checkpoint nor
// compacted commits, which only repeat what the listing shows.
type log struct {
	root        snapshot.Root
	commits     map[int64]storage.File
	checkpoints map[int64][]storage.File // one complete checkpoint of a version, in its parts
	latest      int64
}

// cutVersion splits the name of a log's file into its version and what follows its dots.
func cutVersion(e storage.Entry) (version int64, kind []string, ok bool) {
	parts := strings.Split(path.Base(e.Path), ".")
	version, err := strconv.ParseInt(parts[0], 10, 64)
	return version, parts[1:], err == nil && version >= 0 && len(parts[0]) == versionDigits && len(parts) > 1 && !e.IsFolder
}

// IsLog reports whether the entries of a LogFolder make its parent a Delta table.
func IsLog(entries []storage.Entry) bool {
	return slices.ContainsFunc(entries, func(e storage.Entry) bool {
		_, _, ok := cutVersion(e)
		return ok || path.Base(e.Path) == "_last_checkpoint"
	})
}

func newLog(root snapshot.Root, entries []storage.Entry) *log {
	l := &log{root: root, commits: map[int64]storage.File{}, checkpoints: map[int64][]storage.File{}}
	type set struct {
		version int64
		parts   int
	}
	sets := map[set][]storage.File{}
	for _, e := range entries {
		version, kind, ok := cutVersion(e)
		f := storage.File{Entry: e, Store: root.Store}
		switch {
		case !ok:
			continue
		case len(kind) == 1 && kind[0] == "json":
			l.commits[version] = f
		case kind[0] != "checkpoint" || e.Size == 0 || path.Ext(e.Path) != ".parquet" && path.Ext(e.Path) != ".json":
			continue
		case len(kind) == 4: // checkpoint.PART.PARTS.parquet
			parts, _ := strconv.Atoi(kind[2])
			s := set{version, parts}
			if sets[s] = append(sets[s], f); len(sets[s]) != parts {
				continue
			}
			l.checkpoints[version] = sets[s]
		default:
			l.checkpoints[version] = []storage.File{f}
		}
		l.latest = max(l.latest, version)
	}
	return l
}

// segment returns the files that add up to a version: a checkpoint, unless
// the commits start from zero, and the version of every commit after it.
func (l *log) segment(version int64) (checkpoint []storage.File, commits []int64, err error) {
	for v := version; v >= 0; v-- {
		if checkpoint = l.checkpoints[v]; checkpoint != nil {
			break
		}
		if _, ok := l.commits[v]; !ok {
			return nil, nil, fmt.Errorf("%s: version %d cannot be rebuilt: the Delta log lacks commit %d", l.root.Name(), version, v)
		}
		commits = append(commits, v)
	}
	slices.Reverse(commits)
	return checkpoint, commits, nil
}
