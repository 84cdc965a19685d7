package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/auron/auron/report"
	"github.com/auron/auron/report/advice"
	"github.com/auron/auron/sample"
	"github.com/auron/auron/sample/table"
	"github.com/auron/auron/sketch"
)

// checkTable refuses locations that are not a table to be read.
func checkTable(locations []string) error {
	for _, location := range locations {
		if sample.IsProfile(location) {
			return errors.New("this takes a table, and was given a saved profile")
		}
	}
	if len(locations) == 0 {
		return errors.New("no table given")
	}
	return nil
}

type sketchCommand struct {
	source source
	scan   sample.Options
	shard  sketch.Shard
	plan   string
	exact  bool
	output output
}

func newSketchCommand(con console) *cobra.Command {
	c := sketchCommand{shard: sample.Whole, output: output{console: con}}
	cmd := &cobra.Command{
		Use:   "sketch [--key COLUMNS] TABLE... -o FILE.auron",
		Short: "Save a table's profile, to advise on, compare or merge later",
		Long: `Reads the key columns of a table and saves their profile, which skew, join and diff then
take in place of the table. The file holds real key values: guard it as you do the table.`,
		Example: `  auron sketch --key user_id orders/dt=2026-12-15 -o 2026-12-15.auron
  auron skew 2026-12-15.auron --op window --partitions 2000
  auron sketch --key user_id orders/ --shard 3/8 -o shard-3.auron`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := c.check(args); err != nil {
				return err
			}
			return failed(c.run(cmd.Context(), args))
		},
	}
	flags := cmd.Flags()
	addProfileFlags(flags, &c.scan, &c.source)
	addSampleFlags(flags, &c.scan, 0)
	flags.BoolVar(&c.exact, "exact", false, "also count the hot keys and the 20 heaviest exactly")
	flags.Var((*shardFlag)(&c.shard), "shard", "read only share I of N, counted from 0")
	flags.StringVar(&c.plan, "plan", "", "take the table and the settings from this `file`, which auron plan wrote")
	c.output.addFileFlag(flags, "profile")
	return cmd
}

func (c *sketchCommand) check(locations []string) (err error) {
	if c.plan == "" {
		err = cmp.Or(checkTable(locations), readAllIf(c.exact, &c.scan), c.scan.Validate())
	} else if len(locations) > 0 {
		err = errors.New("give a table or --plan, not both")
	}
	c.output.flags.Visit(func(f *pflag.Flag) {
		switch {
		case f.Name == "shard", f.Name == "plan", f.Name == "output", f.Name == "workers":
		case c.plan != "":
			err = fmt.Errorf("--%s does not go with --plan, which has the settings", f.Name)
		}
	})
	if c.shard != sample.Whole && (c.exact || c.scan.Sample != 0 && c.scan.Sample != 1) {
		err = errors.New("--exact and --sample do not go with --shard, since a merge could not use them")
	}
	c.scan.Settled = func(p *sketch.Profile) bool { return advice.Settled(p, report.DefaultJob()) }
	return cmp.Or(err, c.output.settleFile("FILE"+sample.ProfileExtension))
}

func (c *sketchCommand) run(ctx context.Context, locations []string) error {
	read := c.read
	if c.plan != "" {
		read = c.readPlanned
	}
	a, err := read(ctx, locations)
	if err != nil {
		return err
	}
	return c.output.save(ctx, a)
}

func (c *sketchCommand) read(ctx context.Context, locations []string) (*sketch.Archive, error) {
	plan, err := c.source.plan(ctx, locations, c.scan, &c.output)
	if err != nil {
		return nil, err
	}
	return plan.SketchArchive(ctx, c.shard, unsettled(c.exact, report.DefaultJob()))
}

func (c *sketchCommand) readPlanned(ctx context.Context, _ []string) (*sketch.Archive, error) {
	f, err := os.Open(c.plan)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	task, err := sample.FindTask(f, c.shard)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", c.plan, err)
	}
	if task.Shard != c.shard {
		return nil, failure{fmt.Errorf("%s has %d shards: give --shard I/%[2]d", c.plan, task.Shard.Count), exitUsage}
	}
	if err := c.output.check(&table.Table{Root: task.Pinned.Root}, task.Facts.Origin.Locations()); err != nil {
		return nil, err
	}
	c.scan.Progress = c.output.scanProgress(ctx)
	paceCollector(largeGarbage)
	return task.SketchArchive(ctx, c.scan, true)
}
