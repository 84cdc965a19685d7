package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/auron/auron/sample"
	"github.com/auron/auron/sample/storage"
	"github.com/auron/auron/sample/table"
)

type mergeCommand struct {
	locator storage.Locator
	output  output
}

func newMergeCommand(con console) *cobra.Command {
	c := mergeCommand{output: output{console: con}}
	cmd := &cobra.Command{
		Use:   "merge PROFILE... -o FILE.auron",
		Short: "Combine the saved profiles of shards or of days",
		Long: `Combines saved profiles of different rows into the profile of them all, in any order. It
refuses profiles that differ in their keys or settings, and rows that would be counted twice.
A PROFILE is a file, a glob, or a folder of .auron files.`,
		Example: `  auron sketch --key user_id orders/ --shard 0/2 -o half-0.auron
  auron sketch --key user_id orders/ --shard 1/2 -o half-1.auron
  auron merge half-*.auron -o orders.auron`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("no profile given")
			}
			if err := c.output.settleFile("FILE" + sample.ProfileExtension); err != nil {
				return err
			}
			return failed(c.run(cmd.Context(), args))
		},
	}
	c.output.addFileFlag(cmd.Flags(), "profile")
	cmd.Flags().BoolVar(&c.locator.Anonymous, "anonymous", false, "read a public bucket, without credentials")
	return cmd
}

func (c *mergeCommand) run(ctx context.Context, locations []string) error {
	files, err := sample.FindProfiles(ctx, &c.locator, locations...)
	if err != nil {
		return err
	}
	a, err := loadArchive(ctx, files)
	if err != nil {
		return err
	}
	origin := &a.Facts.Origin
	if err := c.output.check(new(table.Table), origin.Locations()); err != nil {
		return err
	}
	origin.Merged = true
	if missing := origin.Missing(); missing != "" {
		c.output.warn("the merged profile still lacks " + missing)
	}
	return c.output.save(ctx, a)
}
