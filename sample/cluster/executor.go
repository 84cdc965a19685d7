package cluster

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"

	"github.com/auron/auron/sample"
	"github.com/auron/auron/sample/storage"
)

// counts is the result of some tasks of a recount.
type counts struct {
	Tasks int
	Rows  [][]int64 // for each key, of each value
}

func sameShape[A, B any](a [][]A, b [][]B) bool {
	return slices.EqualFunc(a, b, func(a []A, b []B) bool { return len(a) == len(b) })
}

// RunTask does on an executor what one line of a plan says, and returns a result for [MergeResults].
func RunTask(ctx context.Context, line []byte) ([]byte, error) {
	var task sample.Task
	if err := task.UnmarshalText(line); err != nil {
		return nil, err
	}
	if task.Recount != nil {
		rows, err := task.Count(ctx, sample.Options{})
		if err != nil {
			return nil, err
		}
		return json.Marshal(counts{1, rows})
	}
	t, err := task.Sketch(ctx, sample.Options{}, false)
	if err != nil {
		return nil, err
	}
	return t.MarshalBinary()
}

// MergeResults combines the results in one or more files into one.
func MergeResults(ctx context.Context, paths []string) ([]byte, error) {
	if !sample.IsProfile(paths[0]) {
		return mergeCounts(paths)
	}
	files, err := sample.FindProfiles(ctx, new(storage.Locator), paths...)
	if err != nil {
		return nil, err
	}
	t, err := sample.Load(ctx, files...)
	if err != nil {
		return nil, err
	}
	return t.MarshalBinary()
}

func mergeCounts(paths []string) ([]byte, error) {
	var sum counts
	for i, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		var c counts
		if err := json.Unmarshal(data, &c); err != nil || i > 0 && !sameShape(sum.Rows, c.Rows) {
			return nil, fmt.Errorf("%s: not the counts of a task", path)
		}
		for k := range sum.Rows {
			for at, rows := range sum.Rows[k] {
				c.Rows[k][at] += rows
			}
		}
		sum = counts{sum.Tasks + c.Tasks, c.Rows}
	}
	return json.Marshal(sum)
}
