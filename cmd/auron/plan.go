package main

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/auron/auron/sample"
	"github.com/auron/auron/sketch"
)

type planCommand struct {
	source source
	scan   sample.Options
	shards int
	output output
}

func newPlanCommand(con console) *cobra.Command {
	c := planCommand{output: output{console: con}}
	cmd := &cobra.Command{
		Use:   "plan [--key COLUMNS] --shards N TABLE... -o FILE.plan",
		Short: "Pin a table's files, for shards that run on other machines",
		Long: `Lists a table and reads its footers once, and writes what each of N shards must read. With
auron sketch --plan, a shard then opens only its own files, whatever has been added since.`,
		Example: `  auron plan --key user_id --shards 8 orders/ -o orders.plan
  auron sketch --plan orders.plan --shard 3/8 -o shard-3.auron`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := cmp.Or(checkTable(args), checkShards("--shards", c.shards), c.scan.Validate(), c.output.settleFile("FILE.plan")); err != nil {
				return err
			}
			return failed(c.run(cmd.Context(), args))
		},
	}
	addProfileFlags(cmd.Flags(), &c.scan, &c.source)
	cmd.Flags().Var((*positiveFlag)(&c.shards), "shards", "cut the table into `N` shares")
	c.output.addFileFlag(cmd.Flags(), "plan")
	return cmd
}

func checkShards(flag string, n int) error {
	if n < 1 || n > sketch.MaxShards {
		return fmt.Errorf("%s must be from 1 to %d", flag, sketch.MaxShards)
	}
	return nil
}

func (c *planCommand) run(ctx context.Context, locations []string) error {
	plan, err := c.source.plan(ctx, locations, c.scan, &c.output)
	if err != nil {
		return err
	}
	return c.output.write(func(w io.Writer) error { return plan.WriteTasks(ctx, w, c.shards, nil) })
}
