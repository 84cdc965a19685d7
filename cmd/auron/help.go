package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const helpWidth = 100

// flagSections sorts a command's help. A flag goes by its name without any
// side, and one that is not named here is listed first.
var flagSections = []struct {
	title string
	flags []string
}{
	{"Rows and columns", []string{"where", "columns", "row-bytes", "table-version", "as-of"}},
	{"The job", []string{
		"op", "ordered", "partitions", "target-size", "broadcast-limit", "scale", "default-value", "key-reused", "spark-version",
	}},
	{"The cluster", []string{"aqe-threshold", "aqe-factor", "advisory-size", "max-partition-bytes", "cores"}},
	{"The scan", []string{"sample", "seed", "exact", "workers", "anonymous"}},
	{"Output", []string{"format", "output", "top", "fail-on-skew", "fail-on-growth", "growth-of", "save"}},
	{"Recipes", []string{"remedy", "drop-rows", "name", "agg", "order-by"}},
}

// unsided returns a flag's name without the side of a join or a diff that it is for.
func unsided(f *pflag.Flag) string {
	if side, name, _ := strings.Cut(f.Name, "-"); slices.Contains([]string{"left", "right", "old", "new"}, side) {
		return name
	}
	return f.Name
}

// finishCommands gives the root command and those below it their version, help and completion.
func finishCommands(root *cobra.Command) {
	cobra.EnableCommandSorting = false
	root.Version = versionText()
	root.Long = `auron finds the hot keys of a Parquet table before a Spark job meets them, predicts the load
on each task, and recommends the cheapest fix that leaves the job's result unchanged.

A table is a file, a folder or a glob; local, or an s3://, gs://, abfss:// or hdfs:// URL;
plain Parquet, Delta Lake or Iceberg.

Exit codes: 0 done, 1 failed, 2 bad usage, 3 a --fail-on flag tripped, 130 interrupted.`
	root.Example = `  auron skew orders/ --key user_id
  auron skew orders/ --key user_id -o report.html
  auron join orders/ users/ --on user_id --how left
  auron join orders/ users/ --on user_id --how left --format pyspark`
	root.SetGlobalNormalizationFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		return pflag.NormalizedName(strings.ReplaceAll(name, "_", "-"))
	})
	root.SetFlagErrorFunc(suggestFlag)
	for _, cmd := range root.Commands() {
		cmd.SetUsageFunc(usage)
		addCompletions(cmd)
	}
	root.Args, root.RunE = suggestCommand, func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	root.DisableFlagsInUseLine, root.SuggestionsMinimumDistance = true, 2
}

// suggestCommand refuses a first word that is no command, and says what may have been meant.
func suggestCommand(root *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	meant := "skew " + args[0]
	if near := root.SuggestionsFor(args[0]); len(near) > 0 {
		meant = near[0]
	} else if args[0] == "version" {
		meant = "--version"
	} else if !strings.ContainsAny(args[0], "/.") {
		return fmt.Errorf("unknown command %q", args[0])
	}
	return fmt.Errorf("unknown command %q; did you mean auron %s?", args[0], meant)
}

// usage writes a command's usage, with its flags in sections.
func usage(cmd *cobra.Command) error {
	titles, sections := []string{"Flags"}, map[string]*pflag.FlagSet{}
	for _, s := range flagSections {
		titles = append(titles, s.title)
	}
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		title := titles[0]
		for _, s := range flagSections {
			if slices.Contains(s.flags, unsided(f)) {
				title = s.title
			}
		}
		if sections[title] == nil {
			sections[title] = &pflag.FlagSet{}
		}
		sections[title].AddFlag(f)
	})
	text := fmt.Sprintf("Usage:\n  %s\n\nExamples:\n%s\n", cmd.UseLine(), cmd.Example)
	for _, title := range titles {
		if flags := sections[title]; flags != nil {
			text += fmt.Sprintf("\n%s:\n%s", title, flags.FlagUsagesWrapped(helpWidth))
		}
	}
	_, err := fmt.Fprint(cmd.OutOrStderr(), text)
	return err
}

// suggestFlag adds to the error for an unknown flag those that may have been meant.
func suggestFlag(cmd *cobra.Command, err error) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok || unknown.GetSpecifiedShortnames() != "" {
		return err
	}
	typed := unknown.GetSpecifiedName()
	var meant []string
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		synonyms := typed == "key" && f.Name == "on" || typed == "on" && f.Name == "key" || typed == "filter" && unsided(f) == "where"
		if synonyms || unsided(f) == typed || strings.HasPrefix(f.Name, typed) || levenshtein.ComputeDistance(typed, f.Name) <= len(typed)/4 {
			meant = append(meant, "--"+f.Name)
		}
	})
	if len(meant) == 0 {
		return err
	}
	return fmt.Errorf("%w; did you mean %s?", err, strings.Join(meant, " or "))
}
