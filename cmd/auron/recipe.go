package main

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/pflag"

	"github.com/auron/auron/report"
	"github.com/auron/auron/report/recipe"
)

// recipes holds the flags that choose a recipe. Its Format is empty if a report is wanted.
type recipes struct {
	recipe.Options
	remedy   report.Action
	dropRows bool
}

// withRecipes returns some formats of reports, HTML, and those of recipes.
func withRecipes(formats ...string) []string {
	formats = append(formats, "html")
	for _, f := range recipe.Formats {
		formats = append(formats, string(f))
	}
	return formats
}

func (c *recipes) addFlags(flags *pflag.FlagSet) {
	flags.Var(choiceFlag[report.Action]{&c.remedy, report.Actions, nil}, "remedy",
		"write the recipe for this action, and not the recommended one: "+words(report.Actions))
	flags.BoolVar(&c.dropRows, "drop-rows", false, "allow --remedy filter, which changes the job's result")
}

// addSkewFlags adds the flags for a recipe on one table.
func (c *recipes) addSkewFlags(flags *pflag.FlagSet) {
	c.addFlags(flags)
	flags.StringVar(&c.LeftName, "name", "", "what a recipe calls the `table` (default the last element of its path)")
	flags.Func("agg", "the `calls` that a recipe's grouping or window computes, as in 'sum(amount) AS total, count(*)'", func(text string) error {
		more, err := recipe.ParseAggregates(text)
		c.Aggregates = append(c.Aggregates, more...)
		return err
	})
	flags.StringVar(&c.OrderBy, "order-by", "", "the `order` of a recipe's window, as in 'ts DESC'; implies --ordered")
}

// addJoinFlags adds the flags for a recipe on a join.
func (c *recipes) addJoinFlags(flags *pflag.FlagSet) {
	c.addFlags(flags)
	flags.StringVar(&c.LeftName, "left-name", "", "what a recipe calls the left `table` (default the last element of its path)")
	flags.StringVar(&c.RightName, "right-name", "", "the same for the right `table`")
}

// settle picks the output's format, which is SQL if only a remedy is named.
func (c *recipes) settle(o *output) error {
	fallback := "text"
	if c.remedy != "" {
		fallback = string(recipe.SQL)
	}
	if err := o.settle(fallback); err != nil {
		return err
	}
	o.recipe = c.Options
	if format := recipe.Format(o.format); slices.Contains(recipe.Formats, format) {
		c.Format = format
	}
	switch {
	case c.remedy != "" && c.Format.IsHint():
		return errors.New("--remedy goes with --format sql, pyspark, scala or spark-conf")
	case c.dropRows && c.remedy != report.Filter:
		return errors.New("--drop-rows goes with --remedy filter")
	}
	return nil
}

// write writes the recipe for a finding's recommendation, or for the remedy that was asked for.
func (c *recipes) write(w io.Writer, f report.Finding,
	remedy func(report.Action) (report.Advice, error), code func(report.Advice) (string, error),
) (err error) {
	a := f.Advice[0]
	if c.remedy != "" {
		if a, err = remedy(c.remedy); err != nil {
			return fmt.Errorf("--remedy %s: %w", c.remedy, err)
		}
	}
	if a.ChangesResult && !c.dropRows {
		return fmt.Errorf("--remedy %s would change the result, by dropping the rows of %s: add --drop-rows to allow that",
			a.Action, report.Count(len(a.Keys), "key"))
	}
	text, err := code(a)
	if err != nil {
		return err
	}
	_, err = io.WriteString(w, text)
	return err
}
