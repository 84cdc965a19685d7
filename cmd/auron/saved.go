package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/auron/auron/sample"
	"github.com/auron/auron/sample/storage"
	"github.com/auron/auron/sample/table"
	"github.com/auron/auron/sketch"
)

func addPartialFlag(flags *pflag.FlagSet) {
	flags.Bool("partial", false, "accept a saved profile that lacks some of its table's shards")
}

// saved is some saved profiles, read as one.
type saved struct {
	*sketch.Archive
	name string
	opts sample.Options // that each part is suited to
}

// load returns the saved profiles at some locations as one, or nil if those
// are a table. Unless --partial is given it refuses a profile that lacks
// shards, save that previews lets one shard be looked at by itself.
func (s *source) load(ctx context.Context, locations []string, o *output, previews bool) (*saved, error) {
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
	a, err := loadArchive(ctx, files)
	if err != nil {
		return nil, err
	}
	var read table.Table
	for _, f := range files {
		read.Files.Append(table.File{File: f})
	}
	origin, name := &a.Facts.Origin, strings.Join(locations, " ")
	if err := o.check(&read, origin.Locations()); err != nil {
		return nil, err
	}
	if missing := origin.Missing(); missing != "" {
		lack := fmt.Sprintf("%s lacks %s", name, missing)
		if partial, _ := o.flags.GetBool("partial"); !partial && (!previews || origin.Merged) {
			return nil, fmt.Errorf("%s: merge the rest into it, or add --partial", lack)
		}
		o.warn(lack)
	}
	return &saved{Archive: a, name: name}, nil
}

// loadArchive is [sample.LoadArchive], with the garbage of a merge or of many keys kept within bounds.
// No command closes an archive, whose temporary file goes with the process.
func loadArchive(ctx context.Context, files []storage.File) (*sketch.Archive, error) {
	if len(files) > 1 || files[0].Size >= largeTable {
		paceCollector(largeGarbage)
	}
	return sample.LoadArchive(ctx, files...)
}

// fit suits the profile to the flags. It takes --partitions only if that was given.
func (s *saved) fit(opts sample.Options, flags *pflag.FlagSet) error {
	if !flags.Changed("partitions") {
		opts.Partitions = 0
	}
	s.opts = opts
	s.opts.Keys = nil
	return s.failure(sample.PickKeys(s.Archive, opts))
}

// Part returns the table with its k'th key alone, as fit was told to suit it.
func (s *saved) Part(k int) (*sketch.Table, error) {
	t, err := s.Archive.Part(k)
	if err == nil {
		err = sample.Fit(t, s.opts)
	}
	return t, s.failure(err)
}

func (s *saved) failure(err error) error {
	if err != nil {
		return fmt.Errorf("%s: %w", s.name, err)
	}
	return nil
}

// loadPair is load for each of two tables, and gives a nil for one that is not saved. Unless
// --partitions is given, it sets that to the number of a saved profile, the second's if both are.
func loadPair(ctx context.Context, sources *[2]source, locations []string, o *output) (pair [2]*saved, err error) {
	for i := range pair {
		if pair[i], err = sources[i].load(ctx, locations[i:i+1], o, false); err != nil {
			return pair, err
		}
	}
	for _, s := range slices.Backward(pair[:]) {
		if s != nil && !o.flags.Changed("partitions") {
			err = o.flags.Set("partitions", fmt.Sprint(s.Partitions()))
		}
	}
	return pair, err
}
