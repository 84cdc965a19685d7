package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/pflag"

	"github.com/auron/auron/report"
	"github.com/auron/auron/sample"
	"github.com/auron/auron/sample/table"
	"github.com/auron/auron/sketch/key"
)

// source holds the flags that say how a table is reached.
type source struct {
	table.Options
	prefix    string
	anonymous *pflag.Flag
}

// addFlags adds them. Each side of a join has its own prefix, and they share --anonymous.
func (s *source) addFlags(flags *pflag.FlagSet, prefix string) {
	flags.StringVar(&s.Version, prefix+"table-version", "", "read this Delta `version`, or Iceberg snapshot id, branch or tag")
	flags.Func(prefix+"as-of", "read a Delta or Iceberg table as it was at this `time`, in UTC unless it has a zone", s.setTime)
	if flags.Lookup("anonymous") == nil {
		flags.Bool("anonymous", false, "read a public bucket, without credentials")
	}
	s.prefix, s.anonymous = prefix, flags.Lookup("anonymous")
}

func (s *source) setTime(text string) error {
	v, err := key.Type{Kind: key.Timestamp}.Parse(text)
	if err != nil {
		return errors.New("want a time such as 2026-12-31, '2026-12-31 18:30' or 2026-12-31T18:30:00+01:00")
	}
	s.AsOf = time.UnixMicro(v.Word)
	return nil
}

func (s *source) open(ctx context.Context, locations []string, con console) (*table.Table, error) {
	if s.Version != "" && !s.AsOf.IsZero() {
		return nil, failure{fmt.Errorf("give --%[1]stable-version or --%[1]sas-of, not both", s.prefix), exitUsage}
	}
	s.Anonymous = s.anonymous.Value.String() == "true"
	var listed func()
	s.Listed, listed = con.listingProgress(ctx)
	t, err := s.Open(ctx, locations...)
	listed()
	if err != nil {
		return nil, err
	}
	if t.Note != "" {
		con.warn(t.Note)
	}
	return t, nil
}

// plan opens a table, checks that the outputs lie outside it, and plans its scan.
func (s *source) plan(ctx context.Context, locations []string, opts sample.Options, o *output, more ...*output) (*sample.Plan, error) {
	t, err := s.open(ctx, locations, o.console)
	if err != nil {
		return nil, err
	}
	for _, o := range append([]*output{o}, more...) {
		if err := o.check(t, locations); err != nil {
			return nil, err
		}
	}
	prepareHeap(t, len(opts.Keys) != 1)
	opts.Progress = o.scanProgress(ctx)
	return sample.NewPlan(ctx, t, opts)
}

// locate gives each of some reports its table's location, unless a saved profile has told where that is.
func locate(locations []string, reports ...*report.Skew) {
	for i, r := range reports {
		if r.Table.Locations == nil {
			r.Table.Locations = locations[i : i+1]
		}
	}
}
