package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/auron/auron/report"
	"github.com/auron/auron/report/advice"
	"github.com/auron/auron/sample"
	"github.com/auron/auron/sample/storage"
	"github.com/auron/auron/sample/table"
	"github.com/auron/auron/sketch"
)

func addPartialFlag(flags *pflag.FlagSet) {
	flags.Bool("partial", false, "accept a saved profile that lacks some of its table's shards")
}

// warn tells the user something that is not part of the report.
func warn(text string) { fmt.Fprintln(os.Stderr, "auron:", report.Printable(text)) }

// load returns the saved profiles at some locations as one, or nil if those
// are a table. Unless --partial is given it refuses a profile that lacks
// shards, save that previews lets one shard be looked at by itself.
func (s *source) load(ctx context.Context, locations []string, o *output, previews bool) (*sketch.Table, error) {
	at := slices.IndexFunc(locations, sample.IsProfile)
	other := slices.IndexFunc(locations, func(location string) bool { return !sample.IsProfile(location) })
	switch {
	case at < 0:
		return nil, nil
	case other >= 0:
		return nil, failure{errors.New("a saved profile and a table cannot be read as one: sketch the table first"), exitUsage}
	case s.Version != "" || !s.AsOf.IsZero():
		return nil, failure{errors.New("a saved profile has no other versions"), exitUsage}
	}
	files, err := sample.FindProfiles(ctx, &storage.Locator{Anonymous: s.anonymous.Value.String() == "true"}, locations...)
	if err != nil {
		return nil, err
	}
	t, err := sample.Load(ctx, files...)
	if err != nil {
		return nil, err
	}
	var read table.Table
	for _, f := range files {
		read.Files = append(read.Files, table.File{File: f})
	}
	if err := o.check(&read, t.Origin.Locations()); err != nil {
		return nil, err
	}
	if missing := t.Origin.Missing(); missing != "" {
		lack := fmt.Sprintf("%s lacks %s", strings.Join(locations, " "), missing)
		if partial, _ := o.flags.GetBool("partial"); !partial && (!previews || t.Origin.Merged) {
			return nil, fmt.Errorf("%s: merge the rest into it, or add --partial", lack)
		}
		warn(lack)
	}
	return t, nil
}

// fit suits a saved profile to the flags. It takes --partitions only if that was given.
func fit(t *sketch.Table, locations []string, opts sample.Options, flags *pflag.FlagSet) error {
	if !flags.Changed("partitions") {
		opts.Partitions = 0
	}
	if err := sample.Fit(t, opts); err != nil {
		return fmt.Errorf("%s: %w", strings.Join(locations, " "), err)
	}
	return nil
}

// loadPair is load for each of two tables, and gives a nil for one that is not saved. Unless
// --partitions is given, it sets that to the number of a saved profile, the second's if both are.
func loadPair(ctx context.Context, sources *[2]source, locations []string, o *output) (saved [2]*sketch.Table, err error) {
	for i := range saved {
		if saved[i], err = sources[i].load(ctx, locations[i:i+1], o, false); err != nil {
			return saved, err
		}
	}
	for _, t := range slices.Backward(saved[:]) {
		if t != nil && !o.flags.Changed("partitions") {
			err = o.flags.Set("partitions", fmt.Sprint(t.Keys[0].Partitions()))
		}
	}
	return saved, err
}

// label marks in the report on a saved profile where its rows came from, and what is not known of them.
func label(r *report.Skew, t *sketch.Table) {
	r.Table.Locations, r.Table.Partial = t.Origin.Locations(), t.Origin.Missing()
	for i := range r.Keys {
		k := &r.Keys[i]
		k.Shuffle.Estimated = t.Key(strings.Join(k.Columns, ",")).LoadsAreEstimated()
	}
}

const estimatedLoads = "The tasks' loads are estimates, since the profile was saved for another shuffle: " +
	"each listed key is on its true task, and the light ones are spread evenly."

func partialNotes(t report.Table) []string {
	if t.Partial == "" {
		return nil
	}
	return []string{"The figures leave out " + t.Partial + "."}
}

// labelJoin is label for the sides of a join that were saved.
func labelJoin(r *report.Join, profile *sketch.Join) {
	for i, side := range []report.Side{report.Left, report.Right} {
		s, own := profile.Sides[i], [2]*report.Skew{r.Left, r.Right}[i]
		if !s.Saved {
			continue
		}
		label(own, s.Table)
		[2]*report.Loads{&r.Shuffle.Left, &r.Shuffle.Right}[i].Estimated = s.Estimated
		if r.Notes = append(r.Notes, partialNotes(own.Table)...); !s.Profile().IsExact() {
			r.Notes = append(r.Notes, fmt.Sprintf("The %s side is a saved profile, which cannot count the other side's heavy keys. "+
				"Its rows of them are estimates, and widen the output's interval: give the table to settle them.", side))
		}
	}
	if r.Shuffle.Left.Estimated || r.Shuffle.Right.Estimated {
		r.Notes = append(r.Notes, estimatedLoads)
	}
}

// adviseSaved is advise for a saved profile.
func (c *skewCommand) adviseSaved(ctx context.Context, t *sketch.Table, locations []string) (*report.Skew, error) {
	if err := fit(t, locations, c.scan, c.output.flags); err != nil {
		return nil, err
	}
	if c.recipe.Format != "" {
		t.Survey = nil // an overview leaves out what a recipe needs
	}
	switch {
	case c.recipe.Format != "" && len(t.Keys) > 1:
		return nil, failure{fmt.Errorf("a recipe is for one key: pick one of %s with --key", strings.Join(t.KeyNames(), "; ")), exitUsage}
	case c.scan.ReadsShare():
		return nil, failure{errors.New("a saved profile cannot be sampled"), exitUsage}
	case c.exact && (slices.ContainsFunc(t.Keys, (*sketch.Profile).IsSampled) || len(slices.Concat(advice.Unsettled(t, c.job)...)) > 0):
		return nil, errors.New("the profile's counts have intervals, and --exact needs the table: give that, or sketch it with --exact")
	}
	r, err := c.adviseOn(ctx, nil, t)
	if err != nil {
		return nil, err
	}
	label(r, t)
	for i := range r.Keys {
		k := &r.Keys[i]
		if k.Notes = append(k.Notes, partialNotes(r.Table)...); k.Shuffle.Estimated {
			k.Notes = append(k.Notes, estimatedLoads)
		}
	}
	return r, nil
}
