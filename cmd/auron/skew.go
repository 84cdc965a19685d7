package main

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/auron/auron/report"
	"github.com/auron/auron/report/advice"
	"github.com/auron/auron/report/recipe"
	"github.com/auron/auron/sample"
	"github.com/auron/auron/sketch"
)

type skewCommand struct {
	source source
	scan   sample.Options
	job    report.Job
	exact  bool
	output output
	recipe recipes
}

func newSkewCommand(con console) *cobra.Command {
	c := skewCommand{output: output{console: con}}
	cmd := &cobra.Command{
		Use:   "skew [--key COLUMNS] TABLE...",
		Short: "Name a table's hot keys and recommend the fix",
		Long: `Reads the key columns of a Parquet table, names its hot keys, and says whether they
would hurt a Spark job. A TABLE is a file, a folder, a glob or a saved profile; several are
read as one. Without --key, it profiles every plausible key column, and ranks them by risk.`,
		Example: `  auron skew orders/
  auron skew --key user_id orders/
  auron skew --key country,merchant_id --key user_id --where "dt >= '2026-12-01'" orders/
  auron skew --key user_id --op window --scale 30 orders/dt=2026-12-15
  auron skew --key user_id orders/ -o hot_keys.json
  auron skew --key user_id --op window --agg 'sum(amount)' orders/ -o fix.py`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := c.check(args); err != nil {
				return err
			}
			return failed(c.run(cmd.Context(), args))
		},
	}
	c.addFlags(cmd.Flags())
	addPartialFlag(cmd.Flags())
	return cmd
}

func (c *skewCommand) addFlags(flags *pflag.FlagSet) {
	flags.SortFlags = false
	addKeyFlag(flags, &c.scan)
	addRowFlags(flags, "", &c.scan)
	addJobFlags(flags, &c.job, &c.scan)
	addOpFlag(flags, &c.job)
	flags.BoolVar(&c.job.Ordered, "ordered", false, "the window has an ORDER BY")
	addSampleFlags(flags, &c.scan, sample.AutoSample)
	flags.BoolVar(&c.exact, "exact", false, "read every row, and count the listed keys exactly")
	c.source.addFlags(flags, "")
	c.output.addFlags(flags, withRecipes("text", "json", "yaml", "csv"))
	c.recipe.addSkewFlags(flags)
}

func (c *skewCommand) check(locations []string) error {
	switch {
	case len(locations) == 0:
		return errors.New("no table given")
	case c.job.Ordered && c.job.Op != report.Window:
		return errors.New("--ordered goes with --op window")
	case c.recipe.OrderBy != "" && c.job.Op != report.Window:
		return errors.New("--order-by goes with --op window")
	case c.recipe.Aggregates != nil && (c.job.Op == report.Shuffle || c.job.Op == report.Write):
		return errors.New("--agg goes with --op agg, distinct, collect or window")
	}
	c.job.Ordered = c.job.Ordered || c.recipe.OrderBy != ""
	c.scan.Settled = func(p *sketch.Profile) bool { return advice.Settled(p, c.job) }
	if err := cmp.Or(readAllIf(c.exact, &c.scan), c.scan.Validate(), checkJob(c.job), c.recipe.settle(&c.output)); err != nil {
		return err
	}
	c.job.Ranks = c.output.format == "html"
	if c.recipe.Format != "" && len(c.scan.Keys) != 1 && (len(c.scan.Keys) > 1 || !sample.IsProfile(locations[0])) {
		return errors.New("a recipe is for one key: give --key once")
	}
	return nil
}

func (c *skewCommand) run(ctx context.Context, locations []string) error {
	s, err := c.source.load(ctx, locations, &c.output, !c.output.failOnSkew && c.recipe.Format == "")
	var profile *sketch.Table
	var r *report.Skew
	if s != nil {
		profile, r, err = c.adviseSaved(ctx, s)
	} else if err == nil {
		profile, r, err = c.read(ctx, locations)
	}
	if err != nil {
		return err
	}
	return c.finish(profile, r)
}

// read reports on a table. It returns the profile only for a recipe, which needs that.
func (c *skewCommand) read(ctx context.Context, locations []string) (profile *sketch.Table, r *report.Skew, err error) {
	plan, err := c.source.plan(ctx, locations, c.scan, &c.output)
	if err != nil {
		return nil, nil, err
	}
	if c.recipe.Format != "" {
		profile, r, err = c.advise(ctx, plan)
	} else {
		r, err = c.adviseInParts(ctx, plan)
	}
	if err == nil {
		r.Table.Locations = locations
	}
	return profile, r, err
}

// finish writes the report, and applies the gate.
func (c *skewCommand) finish(profile *sketch.Table, r *report.Skew) error {
	if err := c.output.write(func(w io.Writer) error { return c.render(w, profile, r) }); err != nil {
		return err
	}
	return c.output.gate(isSkewed(r))
}

func isSkewed(r *report.Skew) bool {
	return slices.ContainsFunc(r.Keys, func(k report.Key) bool { return k.Verdict == report.Skewed })
}

func (c *skewCommand) render(w io.Writer, profile *sketch.Table, r *report.Skew) error {
	if c.recipe.Format != "" {
		return c.recipe.write(w, r.Keys[0].Finding,
			func(action report.Action) (report.Advice, error) { return advice.SkewRemedy(profile, 0, c.job, action) },
			func(a report.Advice) (string, error) { return recipe.Skew(r, a, c.recipe.Options) })
	}
	return c.output.skew(w, r)
}
