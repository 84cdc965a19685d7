package delta

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sort"
	"strconv"
	"time"

	"github.com/auron/auron/sample/table/snapshot"
)

// choose returns the version that a choice names.
func (l *log) choose(ctx context.Context, choice snapshot.Choice) (int64, error) {
	if !choice.AsOf.IsZero() {
		return l.versionAt(ctx, choice.AsOf)
	}
	if choice.Version == "" {
		return l.latest, nil
	}
	version, err := strconv.ParseInt(choice.Version, 10, 64)
	if err != nil || version < 0 || version > l.latest {
		return 0, fmt.Errorf("%s: no version %q: the newest is %d", l.root.Name(), choice.Version, l.latest)
	}
	return version, nil
}

// versionAt returns the last version committed at or before a time. Like
// Spark, it refuses a time before the first commit or after the last.
func (l *log) versionAt(ctx context.Context, at time.Time) (int64, error) {
	current, err := l.replay(ctx, l.latest)
	if err != nil {
		return 0, err
	}
	versions := slices.Sorted(maps.Keys(l.commits))
	if len(versions) == 0 {
		return 0, fmt.Errorf("%s: the Delta log has no commits, which would give its versions their times", l.root.Name())
	}
	c := clock{log: l, versions: versions, recordedFrom: l.latest + 1}
	wanted, first, end := at.UnixMilli(), 0, len(versions)
	if settings := current.metadata.Configuration; settings["delta.enableInCommitTimestamps"] == "true" {
		// Both are zero, as when absent, if it has been so from the start.
		c.recordedFrom, _ = strconv.ParseInt(settings["delta.inCommitTimestampEnablementVersion"], 10, 64)
		since, _ := strconv.ParseInt(settings["delta.inCommitTimestampEnablementTimestamp"], 10, 64)
		if split, _ := slices.BinarySearch(versions, c.recordedFrom); wanted >= since {
			first = split
		} else {
			end = split
		}
	}
	i := first - 1 + sort.Search(end-first, func(i int) bool { return c.time(ctx, first+i) > wanted })
	switch {
	case i < first:
		err = fmt.Errorf("%s: %s is before the oldest commit, version %d at %s",
			l.root.Name(), snapshot.FormatTime(wanted), versions[0], snapshot.FormatTime(c.time(ctx, 0)))
	case i == len(versions)-1 && c.time(ctx, i) < wanted:
		err = fmt.Errorf("%s: %s is after the newest commit, version %d at %s: leave out --as-of to read that",
			l.root.Name(), snapshot.FormatTime(wanted), versions[i], snapshot.FormatTime(c.time(ctx, i)))
	}
	return versions[max(i, 0)], cmp.Or(c.err, err)
}

// clock gives the times of commits, and keeps the first error.
type clock struct {
	*log
	versions     []int64
	recordedFrom int64 // the first version that holds its own time
	err          error
}

// time returns when the i'th version was committed, in milliseconds.
func (c *clock) time(ctx context.Context, i int) (ms int64) {
	if c.versions[i] < c.recordedFrom {
		for _, version := range c.versions[:i+1] { // files' times need not rise, and commits' do
			ms = max(ms+1, c.commits[version].Modified.UnixMilli())
		}
		return ms
	}
	commit := c.commits[c.versions[i]]
	var recorded *int64
	err := eachAction(ctx, commit, func(a action) error {
		if a.CommitInfo != nil {
			recorded = cmp.Or(recorded, a.CommitInfo.InCommitTimestamp)
		}
		return nil
	})
	if err == nil && recorded != nil {
		return *recorded
	}
	c.err = cmp.Or(c.err, err, fmt.Errorf("%s: damaged Delta log: the commit lacks its timestamp", commit.Name()))
	return 0
}
