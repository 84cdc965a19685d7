package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/auron/auron/report"
	"github.com/auron/auron/report/advice"
	"github.com/auron/auron/sample"
	"github.com/auron/auron/sample/table"
	"github.com/auron/auron/sketch"
)

// shardFlag is a shard, as "3/8".
type shardFlag sketch.Shard

func (s *shardFlag) String() string { return sketch.Shard(*s).String() }
func (s *shardFlag) Type() string   { return "I/N" }

func (s *shardFlag) Set(text string) error {
	index, count, _ := strings.Cut(text, "/")
	i, err := strconv.Atoi(strings.TrimSpace(index))
	n, errCount := strconv.Atoi(strings.TrimSpace(count))
	if *s = (shardFlag{i, n}); err != nil || errCount != nil || !sketch.Shard(*s).IsValid() {
		return fmt.Errorf("want I/N, with I from 0 to N-1 and N at most %d", sketch.MaxShards)
	}
	return nil
}

// addProfileFlags adds the flags that decide what a saved profile holds.
func addProfileFlags(flags *pflag.FlagSet, opts *sample.Options, s *source) {
	flags.SortFlags, opts.Partitions = false, sample.DefaultPartitions
	addKeyFlag(flags, opts)
	addRowFlags(flags, "", opts)
	flags.Var((*positiveFlag)(&opts.Partitions), "partitions", "number of shuffle partitions")
	flags.Var((*positiveFlag)(&opts.Workers), "workers", "files and row groups read at once (default one per CPU)")
	s.addFlags(flags, "")
}

// addFileFlag adds the -o of a command that writes a file for auron itself to read.
func (o *output) addFileFlag(flags *pflag.FlagSet, what string) {
	o.flags = flags
	flags.StringVarP(&o.path, "output", "o", "", "write the "+what+" to this `file`, replacing it atomically; - is stdout")
}

// settleFile is settle for such a command.
func (o *output) settleFile(example string) error {
	switch {
	case o.path == "":
		return fmt.Errorf("no output given: add -o %s", example)
	case o.path != "-":
	case term.IsTerminal(int(os.Stdout.Fd())):
		return errors.New("the output is not for a terminal: give -o a file")
	default:
		o.path = ""
	}
	return nil
}

// save writes a profile.
func (o *output) save(stdout io.Writer, t *sketch.Table) error {
	return o.write(stdout, func(w io.Writer) error {
		data, err := t.MarshalBinary()
		if err == nil {
			_, err = w.Write(data)
		}
		return err
	})
}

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

func newSketchCommand() *cobra.Command {
	c := sketchCommand{shard: sample.Whole}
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
			return failed(c.run(cmd.Context(), args, cmd.OutOrStdout()))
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

func (c *sketchCommand) run(ctx context.Context, locations []string, stdout io.Writer) error {
	read := c.read
	if c.plan != "" {
		read = c.readPlanned
	}
	t, err := read(ctx, locations)
	if err != nil {
		return err
	}
	return c.output.save(stdout, t)
}

func (c *sketchCommand) read(ctx context.Context, locations []string) (*sketch.Table, error) {
	plan, err := c.source.plan(ctx, locations, c.scan, &c.output)
	if err != nil {
		return nil, err
	}
	t, err := plan.Sketch(ctx, c.shard)
	if err == nil && c.exact {
		err = plan.Recount(ctx, t, advice.Unsettled(t, report.DefaultJob()))
	}
	return t, err
}

func (c *sketchCommand) readPlanned(ctx context.Context, _ []string) (*sketch.Table, error) {
	task, err := findTask(c.plan, c.shard)
	if err != nil {
		return nil, err
	}
	if err := c.output.check(&table.Table{Root: task.Pinned.Root}, task.Facts.Origin.Locations()); err != nil {
		return nil, err
	}
	c.scan.Progress = scanProgress(ctx)
	return task.Sketch(ctx, c.scan, true)
}

// findTask returns a shard's line of a plan.
func findTask(path string, shard sketch.Shard) (*sample.Task, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	lines, task := bufio.NewReader(f), new(sample.Task)
	if start, _ := lines.Peek(len(sample.TaskMagic) + 1); string(start) != sample.TaskMagic+" " {
		return nil, fmt.Errorf("%s: %w", path, task.UnmarshalText(nil))
	}
	for i := 0; ; i++ {
		line, err := lines.ReadBytes('\n')
		if i == 0 || i == shard.Index && len(bytes.TrimSpace(line)) > 0 {
			if err := task.UnmarshalText(line); err != nil {
				return nil, fmt.Errorf("%s: %w", path, err)
			}
		}
		switch {
		case task.Shard == shard:
			return task, nil
		case task.Shard.Count != shard.Count:
			return nil, failure{fmt.Errorf("%s has %d shards: give --shard I/%[2]d", path, task.Shard.Count), exitUsage}
		case errors.Is(err, io.EOF):
			return nil, fmt.Errorf("%s: the plan is truncated: it lacks shard %s", path, shard)
		case err != nil:
			return nil, err
		}
	}
}
