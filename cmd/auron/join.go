package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/auron/auron/report"
	"github.com/auron/auron/report/advice"
	"github.com/auron/auron/report/recipe"
	"github.com/auron/auron/sample"
	"github.com/auron/auron/sketch"
	"github.com/auron/auron/sketch/column"
	"github.com/auron/auron/sketch/key"
)

var sidePrefixes = [2]string{"left-", "right-"}

var howAliases = map[string]report.How{
	"leftouter": report.LeftOuter, "rightouter": report.RightOuter, "fullouter": report.FullOuter, "outer": report.FullOuter,
	"leftsemi": report.Semi, "leftanti": report.Anti,
}

type joinCommand struct {
	sources [2]source
	scans   [2]sample.Options
	on      []string
	spec    report.JoinSpec
	job     report.Job
	exact   bool
	output  output
	recipe  recipes
}

func newJoinCommand(con console) *cobra.Command {
	c := joinCommand{spec: report.JoinSpec{How: report.Inner, SparkVersion: "4"}, output: output{console: con}}
	cmd := &cobra.Command{
		Use:   "join LEFT RIGHT --on KEY[=KEY][,...]",
		Short: "Predict a join's skew and output, and recommend the fix",
		Long: `Reads the key columns of both tables, and says how many rows the join gives, which keys
would overload a task, whether Spark's AQE will split them, and what the cheapest fix is.
Either side may be a saved profile.`,
		Example: `  auron join orders/ users/ --on user_id --how left
  auron join orders/ users/ --on user_id,country --left-where "dt = '2026-12-15'"
  auron join orders/ users/ --on user_id --spark-version 3.5 -o join.json
  auron join orders/ users/ --on user_id --how left --format pyspark`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := c.check(args); err != nil {
				return err
			}
			return failed(c.run(cmd.Context(), args))
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringArrayVar(&c.on, "on", nil, "the `columns` to compare, as id or user_id=id, separated by commas")
	flags.Var(choiceFlag[report.How]{&c.spec.How, report.Hows, howAliases}, "how", "type of join: "+words(report.Hows))
	flags.BoolVar(&c.spec.NullSafe, "null-safe", false, "compare with <=>, so that NULL matches NULL")
	flags.Func("spark-version", "the `version` whose casts apply: 3.5 or 4 (default 4)", c.setVersion)
	for i, prefix := range sidePrefixes {
		addRowFlags(flags, prefix, &c.scans[i])
		flags.Float64Var(&c.spec.Scales[i], prefix+"scale", 1, "like --scale, for this side alone")
	}
	addJobFlags(flags, &c.job, &c.scans[0])
	addSampleFlags(flags, &c.scans[0], sample.AutoSample)
	flags.BoolVar(&c.exact, "exact", false, "read every row, and count the listed keys exactly on both sides")
	flags.BoolVar(&c.spec.KeyReused, "key-reused", false, "the job also groups, windows or joins by this key, just before or after")
	addClusterFlags(flags, &c.job.Cluster)
	for i, prefix := range sidePrefixes {
		c.sources[i].addFlags(flags, prefix)
	}
	addPartialFlag(flags)
	c.output.addFlags(flags, withRecipes("text", "json", "yaml", "csv"))
	c.recipe.addJoinFlags(flags)
	return cmd
}

func addClusterFlags(flags *pflag.FlagSet, c *report.Cluster) {
	flags.Var((*sizeFlag)(&c.SkewThreshold), "aqe-threshold", "Spark's skewedPartitionThresholdInBytes")
	flags.Float64Var(&c.SkewFactor, "aqe-factor", c.SkewFactor, "Spark's skewedPartitionFactor")
	flags.Var((*sizeFlag)(&c.AdvisorySize), "advisory-size", "Spark's advisoryPartitionSizeInBytes")
	flags.Var((*sizeFlag)(&c.MaxPartitionBytes), "max-partition-bytes", "Spark's files.maxPartitionBytes")
	flags.Var((*positiveFlag)(&c.Cores), "cores", "the cluster's cores, by which Spark cuts a small table into map tasks")
}

func (c *joinCommand) setVersion(text string) error {
	switch version := strings.TrimSpace(text) + "."; {
	case strings.HasPrefix(version, "3.5."), version == "3.":
		c.spec.SparkVersion = "3.5"
	case strings.HasPrefix(version, "4."):
		c.spec.SparkVersion = "4"
	default:
		return errors.New("want 3.5 or 4")
	}
	return nil
}

func (c *joinCommand) check(locations []string) error {
	inRange := func(scale float64) bool { return scale >= 1e-9 && scale <= 1e9 }
	switch cluster := c.job.Cluster; {
	case len(locations) != 2:
		return fmt.Errorf("want two tables, LEFT and RIGHT, but got %d; quote a glob", len(locations))
	case len(c.on) == 0:
		return errors.New("no key given: name its columns with --on")
	case !inRange(c.spec.Scales[0]) || !inRange(c.spec.Scales[1]):
		return errors.New("--left-scale and --right-scale must be positive numbers of at most 1e9")
	case cluster.AdvisorySize < 1 || cluster.MaxPartitionBytes < 1 || !inRange(cluster.SkewFactor):
		return errors.New("--aqe-factor, --advisory-size and --max-partition-bytes must be positive")
	}
	on, err := column.ParseConditions(strings.Join(c.on, ","))
	if err != nil {
		return fmt.Errorf("--on: %w", err)
	}
	c.spec.NullSafe = c.spec.NullSafe || on.NullSafe
	l, r := &c.scans[0], &c.scans[1]
	l.Keys, r.Keys, r.Partitions, r.Workers = []string{on.Left}, []string{on.Right}, l.Partitions, l.Workers
	if err := readAllIf(c.exact, l); err != nil {
		return err
	}
	r.Sample, r.Seed = l.Sample, l.Seed
	if c.spec.How == report.Semi || c.spec.How == report.Anti {
		r.Columns = cmp.Or(r.Columns, on.Right) // Spark needs no other
	}
	return cmp.Or(l.Validate(), r.Validate(), checkJob(c.job), c.recipe.settle(&c.output))
}

// open loads or plans each side.
func (c *joinCommand) open(ctx context.Context, locations []string) (inputs [2]sample.Input, err error) {
	pair, err := loadPair(ctx, &c.sources, locations, &c.output)
	c.scans[1].Partitions = c.scans[0].Partitions
	for i := 0; i < len(inputs) && err == nil; i++ {
		if pair[i] == nil {
			inputs[i].Plan, err = c.sources[i].plan(ctx, locations[i:i+1], c.scans[i], &c.output)
		} else if err = pair[i].fit(c.scans[i], c.output.flags); err == nil {
			inputs[i].Saved, err = pair[i].Part(0)
		}
		if t := inputs[i].Saved; err == nil && t != nil && c.exact && !t.Keys[0].IsExact() {
			err = fmt.Errorf("%s: the profile's counts have intervals, and --exact needs the table", locations[i])
		}
	}
	return inputs, err
}

func (c *joinCommand) run(ctx context.Context, locations []string) error {
	c.job.Ranks = c.output.format == "html"
	inputs, err := c.open(ctx, locations)
	if err != nil {
		return err
	}
	opts := sample.JoinOptions{NullSafe: c.spec.NullSafe, ANSI: c.spec.ANSI()}
	opts.Settled = func(j *sketch.Join) bool { return advice.SettledJoin(j, c.spec, c.job) }
	profile, err := sample.Join(ctx, inputs, opts, func(j *sketch.Join) [2][]key.Name { return advice.UnsettledJoin(j, c.job, c.exact) })
	if err != nil {
		return err
	}
	r, err := c.advise(ctx, inputs, profile)
	if err != nil {
		return err
	}
	locate(locations, r.Left, r.Right)
	if err := c.output.write(func(w io.Writer) error { return c.render(w, profile, r) }); err != nil {
		return err
	}
	return c.output.gate(r.Verdict == report.Skewed)
}

func (c *joinCommand) advise(ctx context.Context, inputs [2]sample.Input, profile *sketch.Join) (r *report.Join, err error) {
	r = advice.Join(profile, c.spec, c.job)
	var notes [2][]string
	for i, side := range []report.Side{report.Left, report.Right} {
		var again bool
		if again, notes[i], err = checkSalt(ctx, inputs[i].Plan, profile.Sides[i].Table, 0, r.Finding, side); err != nil {
			return nil, err
		}
		if again {
			r = advice.Join(profile, c.spec, c.job)
		}
	}
	r.Notes = slices.Concat(r.Notes, notes[0], notes[1])
	return r, nil
}

func (c *joinCommand) render(w io.Writer, profile *sketch.Join, r *report.Join) error {
	if c.recipe.Format != "" {
		return c.recipe.write(w, r.Finding,
			func(action report.Action) (report.Advice, error) {
				return advice.JoinRemedy(profile, c.spec, c.job, action)
			},
			func(a report.Advice) (string, error) { return recipe.Join(r, a, c.recipe.Options) })
	}
	return c.output.join(w, r)
}
