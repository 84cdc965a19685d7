package main

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/auron/auron/report"
	"github.com/auron/auron/sample"
	"github.com/auron/auron/sample/table"
)

// completionTimeout is how long the Tab key may wait for a table.
const completionTimeout = 3 * time.Second

// addCompletions tells the shell what each of a command's flags may be set to.
func addCompletions(cmd *cobra.Command) {
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		complete := cobra.NoFileCompletions
		switch choice, isChoice := f.Value.(interface{ names() []string }); {
		case isChoice:
			complete = cobra.FixedCompletions(choice.names(), cobra.ShellCompDirectiveNoFileComp)
		case f.Name == "sample":
			complete = cobra.FixedCompletions([]string{"auto", "all"}, cobra.ShellCompDirectiveNoFileComp)
		case f.Name == "spark-version":
			complete = cobra.FixedCompletions([]string{"3.5", "4"}, cobra.ShellCompDirectiveNoFileComp)
		case f.Name == "key" || f.Name == "on" || unsided(f) == "columns":
			complete = func(cmd *cobra.Command, tables []string, typed string) ([]string, cobra.ShellCompDirective) {
				return completeColumn(cmd, f.Name, tables, typed), cobra.ShellCompDirectiveNoFileComp
			}
		case f.NoOptDefVal != "" || strings.Contains(f.Usage, "`file`"):
			return
		}
		_ = cmd.RegisterFlagCompletionFunc(f.Name, complete) // it fails only for an unknown flag, or a second function
	})
}

// completeColumn completes the last name in a list of columns, from the tables that come before it on the line.
func completeColumn(cmd *cobra.Command, flag string, tables []string, typed string) []string {
	at := strings.LastIndexAny(typed, ",=>") + 1
	side := 0
	if flag == "right-columns" || flag == "on" && at > 0 && typed[at-1] != ',' {
		side = 1
	}
	if side >= len(tables) {
		return cobra.AppendActiveHelp(nil, "Name the table first, and its columns can be completed")
	}
	ctx, cancel := context.WithTimeout(cmd.Context(), completionTimeout)
	defer cancel()
	anonymous, _ := cmd.Flags().GetBool("anonymous")
	t, err := table.Options{Anonymous: anonymous}.Open(ctx, tables[side])
	var names []string
	if err == nil {
		names, err = sample.ScalarColumns(ctx, t)
	}
	if err != nil {
		return cobra.AppendActiveHelp(nil, report.Printable(err.Error()))
	}
	names = slices.DeleteFunc(names, func(name string) bool {
		// A shell would run what lies between the backticks of an odd name.
		return strings.Contains(name, "`") || !strings.HasPrefix(strings.ToLower(name), strings.ToLower(typed[at:]))
	})
	for i, name := range names {
		names[i] = typed[:at] + name
	}
	return names
}
