package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"github.com/auron/auron/report"
	"github.com/auron/auron/report/advice"
	"github.com/auron/auron/report/render"
	"github.com/auron/auron/sample"
	"github.com/auron/auron/sketch"
)

var agePrefixes = [2]string{"old-", "new-"}

type diffCommand struct {
	sources  [2]source
	scan     sample.Options
	filters  [2]string
	job      report.Job
	limit    *float64
	measures []report.Measure
	output   output
}

func newDiffCommand(con console) *cobra.Command {
	c := diffCommand{output: output{console: con}}
	cmd := &cobra.Command{
		Use:   "diff OLD NEW",
		Short: "Show how the hot keys and the load changed",
		Long: `Compares two saved profiles, two tables, or one of each: the keys that became hot or cooled,
their salts, and the growth in rows, files, NULLs, distinct keys and the heaviest task.
Beside a saved profile, a table is read for that profile's keys and settings.`,
		Example: `  auron diff --key user_id orders/dt=2026-12-14 orders/dt=2026-12-15 -o drift.html
  auron sketch --key user_id orders/dt=2026-12-14 -o yesterday.auron
  auron diff yesterday.auron orders/dt=2026-12-15 --fail-on-growth 200% --growth-of rows,task
  auron diff --key user_id --old-table-version 41 s3://lake/orders s3://lake/orders`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := c.check(args); err != nil {
				return err
			}
			return failed(c.run(cmd.Context(), args))
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	addKeyFlag(flags, &c.scan)
	addRowFlags(flags, "", &c.scan)
	for i, prefix := range agePrefixes {
		flags.StringVar(&c.filters[i], prefix+"where", "", "like --where, a `filter` for this table alone")
		c.sources[i].addFlags(flags, prefix)
	}
	addJobFlags(flags, &c.job, &c.scan)
	addOpFlag(flags, &c.job)
	addSampleFlags(flags, &c.scan, sample.AutoSample)
	addPartialFlag(flags)
	c.output.addFlags(flags, []string{"text", "json", "yaml", "csv", "html"})
	flags.Lookup("fail-on-skew").Usage = "exit with 3 if the new table's verdict is skewed"
	flags.Func("fail-on-growth", "exit with 3 if a figure certainly grew by more than this `share`, such as 20%", c.setLimit)
	flags.Func("growth-of", "the `figures` that --fail-on-growth watches, of "+words(report.Measures)+" (default all)", c.addMeasures)
	return cmd
}

// setLimit takes a bare number only below 1, where it cannot be meant as a percentage.
func (c *diffCommand) setLimit(text string) error {
	limit, isPercent, err := parseShare(text)
	if err != nil || !(limit >= 0) || math.IsInf(limit, 0) || !isPercent && limit >= 1 {
		return errors.New("want a percentage such as 20% or 300%, or a share below 1 such as 0.2")
	}
	c.limit = &limit
	return nil
}

func (c *diffCommand) addMeasures(text string) error {
	for word := range strings.SplitSeq(text, ",") {
		var m report.Measure
		if err := (choiceFlag[report.Measure]{value: &m, choices: report.Measures}).Set(word); err != nil {
			return err
		}
		c.measures = append(c.measures, m)
	}
	return nil
}

// options returns how to read one of the two tables.
func (c *diffCommand) options(i int) sample.Options {
	opts := c.scan
	if opts.Where != "" && c.filters[i] != "" {
		opts.Where = "(" + opts.Where + ") AND (" + c.filters[i] + ")"
	}
	opts.Where = cmp.Or(opts.Where, c.filters[i])
	opts.Settled = func(p *sketch.Profile) bool { return advice.Settled(p, c.job) }
	return opts
}

func (c *diffCommand) check(locations []string) error {
	switch {
	case len(locations) != 2:
		return fmt.Errorf("want two profiles or tables, OLD and NEW, but got %d; quote a glob", len(locations))
	case c.measures != nil && c.limit == nil:
		return errors.New("--growth-of goes with --fail-on-growth")
	case c.measures == nil:
		c.measures = report.Measures
	}
	return cmp.Or(c.scan.Validate(), c.options(0).Validate(), c.options(1).Validate(), checkJob(c.job), c.output.settle("text"))
}

// profiles returns the old profile and the new.
func (c *diffCommand) profiles(ctx context.Context, locations []string) (all [2]advice.Profiles, err error) {
	pair, err := loadPair(ctx, &c.sources, locations, &c.output)
	for i, s := range pair {
		if s != nil && err == nil {
			all[i], err = s, s.fit(c.options(i), c.output.flags)
		}
	}
	for i := range all {
		if all[i] == nil && err == nil {
			all[i], err = c.read(ctx, i, locations[i:i+1], pair[1-i])
		}
	}
	return all, err
}

// read scans one of the tables. If the other is saved, it takes that one's keys and settings.
func (c *diffCommand) read(ctx context.Context, i int, locations []string, other *saved) (*sketch.Archive, error) {
	opts := c.options(i)
	if other != nil {
		opts.Keys, opts.RowBytes = other.KeyNames(), cmp.Or(opts.RowBytes, other.Facts.Origin.RowBytes)
		opts.Columns = cmp.Or(opts.Columns, strings.Join(other.Facts.Origin.Carried, ","))
	}
	plan, err := c.sources[i].plan(ctx, locations, opts, &c.output)
	if err != nil {
		return nil, err
	}
	return plan.ScanArchive(ctx)
}

func (c *diffCommand) run(ctx context.Context, locations []string) error {
	profiles, err := c.profiles(ctx, locations)
	if err != nil {
		return err
	}
	c.job.Ranks = c.output.format == "html"
	d, err := advice.Diff(profiles[0], profiles[1], c.job)
	if err != nil {
		return err
	}
	locate(locations, d.Old, d.New)
	if c.limit != nil {
		d.Gate = advice.LimitGrowth(d, *c.limit, c.measures)
	}
	err = c.output.write(func(w io.Writer) error {
		return renderReport(&c.output, w, d, render.Terminal.Diff, render.HTML.Diff, render.DiffCSV)
	})
	if err == nil && d.Gate != nil && len(d.Gate.Alarms) > 0 {
		err = failure{errors.New(d.Gate.String()), exitGate}
	}
	return cmp.Or(err, c.output.gate(isSkewed(d.New)))
}
