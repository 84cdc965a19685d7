package main

import (
	"cmp"
	"context"
	"errors"
	"io"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/auron/auron/sample"
	"github.com/auron/auron/sample/cluster"
	"github.com/auron/auron/sketch"
)

type sparkCommand struct {
	skewCommand
	spark cluster.Spark
	saved output
}

func newSparkCommand(con console) *cobra.Command {
	c := sparkCommand{skewCommand: skewCommand{output: output{console: con}}, spark: cluster.Spark{Log: con.stderr}, saved: output{console: con}}
	cmd := &cobra.Command{
		Use:   "spark [--key COLUMNS] TABLE... [-- SPARK-SUBMIT ARGUMENTS]",
		Short: "Run skew's scan on your Spark cluster",
		Long: `Does what skew does, with every row read by the executors of a Spark cluster. The table is
listed here, once. Executors run a copy of this program, and must be able to read the table
with their own credentials. Whatever follows -- goes to spark-submit.`,
		Example: `  auron spark --key user_id s3://lake/orders -- --master yarn --num-executors 100
  auron spark --key user_id s3://lake/orders --save orders.auron -- --master spark://head:7077
  auron spark --key user_id hdfs:///orders --executor-binary ./auron-linux-arm64 -- --master yarn`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if dash := cmd.ArgsLenAtDash(); dash >= 0 {
				args, c.spark.Args = args[:dash], args[dash:]
			}
			if err := c.check(args); err != nil {
				return err
			}
			return failed(c.run(cmd.Context(), args))
		},
	}
	flags := cmd.Flags()
	c.addFlags(flags)
	c.scan.Sample, flags.Lookup("sample").Hidden, flags.Lookup("seed").Hidden = 0, true, true
	flags.StringVar(&c.saved.path, "save", "", "also save the profile to this `file`")
	flags.Var((*positiveFlag)(&c.spark.Tasks), "tasks", "cut the scan into `N` Spark tasks (default by the rows, from 8 to 10,000)")
	flags.StringVar(&c.spark.Binary, "executor-binary", "", "the `file` of an auron built for the executors' platform (default this one)")
	flags.StringVar(&c.spark.Submit, "spark-submit", "", "the `file` to submit with (default that in SPARK_HOME, or on the PATH)")
	return cmd
}

func (c *sparkCommand) check(locations []string) error {
	switch {
	case c.scan.ReadsShare():
		return errors.New("a cluster reads every row: for a sample, use auron skew")
	case c.saved.path == "-" || c.saved.path != "" && filepath.Clean(c.saved.path) == filepath.Clean(c.output.path):
		return errors.New("--save needs a file of its own")
	}
	c.scan.Sample = 0
	return cmp.Or(checkTable(locations), checkShards("--tasks", max(1, c.spark.Tasks)), c.skewCommand.check(locations))
}

func (c *sparkCommand) run(ctx context.Context, locations []string) error {
	if err := c.spark.Check(); err != nil {
		return err
	}
	plan, err := c.source.plan(ctx, locations, c.scan, &c.output, &c.saved)
	if err != nil {
		return err
	}
	a, err := c.scanOnCluster(ctx, plan)
	if err != nil {
		return err
	}
	t, r, err := c.adviseByKey(ctx, plan, a)
	if err != nil {
		return err
	}
	r.Table.Locations = locations
	return c.finish(t, r)
}

// scanOnCluster returns the profile, having saved it if that is wanted.
func (c *sparkCommand) scanOnCluster(ctx context.Context, plan *sample.Plan) (*sketch.Archive, error) {
	a, err := c.spark.Sketch(ctx, plan, unsettled(c.exact, c.job))
	if err != nil || c.saved.path == "" {
		return a, err
	}
	if err := plan.LookArchive(ctx, a); err != nil {
		return nil, err
	}
	return a, c.saved.save(ctx, a)
}

// newSparkTaskCommand returns what the launcher runs on an executor. It writes one result to stdout.
func newSparkTaskCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "spark-task run | merge FILE...",
		Hidden: true,
		Args:   cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			paceCollector(largeGarbage)
			switch {
			case args[0] == "merge" && len(args) > 1:
				return failed(cluster.MergeResults(cmd.Context(), cmd.OutOrStdout(), args[1:]))
			case args[0] != "run":
				return errors.New("want run, or merge and some files")
			}
			task, err := io.ReadAll(cmd.InOrStdin())
			if err == nil {
				err = cluster.RunTask(cmd.Context(), cmd.OutOrStdout(), task)
			}
			return failed(err)
		},
	}
}
