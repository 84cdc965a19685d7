package cluster

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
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

// RunTask does on an executor what one line of a plan says, and writes a result for [MergeResults].
func RunTask(ctx context.Context, w io.Writer, line []byte) error {
	var task sample.Task
	if err := task.UnmarshalText(line); err != nil {
		return err
	}
	if task.Recount != nil {
		rows, err := task.Count(ctx, sample.Options{})
		if err != nil {
			return err
		}
		return json.NewEncoder(w).Encode(counts{1, rows})
	}
	a, err := task.SketchArchive(ctx, sample.Options{}, false)
	if err != nil {
		return err
	}
	defer a.Close()
	return a.Save(ctx, w)
}

// MergeResults combines the results in one or more files into one.
func MergeResults(ctx context.Context, w io.Writer, paths []string) error {
	if !sample.IsProfile(paths[0]) {
		return mergeCounts(w, paths)
	}
	files, err := sample.FindProfiles(ctx, new(storage.Locator), paths...)
	if err != nil {
		return err
	}
	a, err := sample.LoadArchive(ctx, files...)
	if err != nil {
		return err
	}
	defer a.Close()
	return a.Save(ctx, w)
}

func mergeCounts(w io.Writer, paths []string) error {
	var sum counts
	for i, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		var c counts
		if err := json.Unmarshal(data, &c); err != nil || i > 0 && !sameShape(sum.Rows, c.Rows) {
			return fmt.Errorf("%s: not the counts of a task", path)
		}
		for k := range sum.Rows {
			for at, rows := range sum.Rows[k] {
				c.Rows[k][at] += rows
			}
		}
		sum = counts{sum.Tasks + c.Tasks, c.Rows}
	}
	return json.NewEncoder(w).Encode(sum)
}
