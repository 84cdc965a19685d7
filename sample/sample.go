// Package sample reads the key columns of a table concurrently and returns their profiles.
//
// The result depends on the files and the options alone, never on the number
// of workers. A file that cannot be read is an error, never a smaller count.
package sample

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"

	"github.com/auron/auron/sample/filter"
	"github.com/auron/auron/sample/parquet"
	"github.com/auron/auron/sample/table"
	"github.com/auron/auron/sketch"
	"github.com/auron/auron/sketch/column"
)

// DefaultPartitions is Spark's default number of shuffle partitions.
const DefaultPartitions = 200

// Options says what to profile. The zero value profiles the whole table.
type Options struct {
	// Keys has one entry per key: its columns, separated by commas. "s.f" is a
	// struct's field, and backticks quote odd names. If there is none, each
	// column that is plausible as a key is one. To profile very many in bounded
	// memory, see [EachPart].
	Keys []string
	// Where is a SQL filter on the rows.
	Where string
	// Columns lists, as a key does, what the job carries through the shuffle
	// besides the key. Empty means all columns.
	Columns string
	// RowBytes, if positive, is the size of a shuffle record, which is then not measured.
	RowBytes int
	// Partitions is the number of shuffle partitions; zero means [DefaultPartitions].
	Partitions int
	// Workers is the most files or row groups read at once; zero means one per CPU.
	Workers int
	// Sample is the share of the rows to read, or [AutoSample]. Zero means all.
	Sample float64
	// Seed picks the sample.
	Seed int64
	// Settled tells an automatic sample whether a key's profile is good enough, as
	// advice.Settled does for a job. If it is nil, the first round is.
	Settled func(*sketch.Profile) bool
	// Progress, if set, is told how far the work has come. It gets one call at a time, and should return at once.
	Progress func(Progress)
}

// Scan lists the table at the given files, folders or globs, and profiles it.
func Scan(ctx context.Context, opts Options, locations ...string) (*sketch.Table, error) {
	t, err := table.Open(ctx, locations...)
	if err != nil {
		return nil, err
	}
	plan, err := NewPlan(ctx, t, opts)
	if err != nil {
		return nil, err
	}
	return plan.Scan(ctx)
}

// request is Options, parsed.
type request struct {
	Options
	keys    [][]column.Path
	carried []column.Path   // nil for all
	where   *filter.Filter  // nil for none
	settled []settledColumn // of a task
	known   *parquet.Footer // of a table of one file, if it has been read
}

// Validate reports a mistake in the options that shows without reading a table.
func (o Options) Validate() error {
	_, err := o.parse()
	return err
}

func (o Options) parse() (r request, err error) {
	o.Partitions = cmp.Or(o.Partitions, DefaultPartitions)
	o.Workers = cmp.Or(o.Workers, runtime.GOMAXPROCS(0))
	switch r.Options = o; {
	case o.Partitions < 1 || o.Partitions > sketch.MaxPartitions:
		return r, fmt.Errorf("partitions must be from 1 to %d", sketch.MaxPartitions)
	case o.Workers < 1:
		return r, errors.New("workers must be at least 1")
	case o.Sample != AutoSample && !(o.Sample >= 0 && o.Sample <= 1):
		return r, errors.New("a sample must be a share from 0 to 1")
	case o.RowBytes < 0:
		return r, errors.New("row bytes must be positive")
	}
	for _, text := range o.Keys {
		paths, err := column.ParseList(text)
		if err != nil {
			return r, fmt.Errorf("key: %w", err)
		}
		r.keys = append(r.keys, paths)
	}
	if o.Columns != "" {
		if r.carried, err = column.ParseList(o.Columns); err != nil {
			return r, fmt.Errorf("columns: %w", err)
		}
	}
	if strings.TrimSpace(o.Where) != "" {
		if r.where, err = filter.Parse(o.Where); err != nil {
			return r, fmt.Errorf("filter: %w", err)
		}
	}
	return r, nil
}
