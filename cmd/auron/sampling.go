package main

import (
	"errors"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/auron/auron/sample"
)

// sampleFlag is [sample.Options.Sample].
type sampleFlag float64

func (s *sampleFlag) Type() string { return "share" }

func (s *sampleFlag) String() string {
	switch *s {
	case sample.AutoSample:
		return "auto"
	case 0:
		return "all"
	}
	return strconv.FormatFloat(100*float64(*s), 'g', 10, 64) + "%"
}

func (s *sampleFlag) Set(text string) error {
	text = strings.ToLower(strings.TrimSpace(text))
	if named, ok := map[string]sampleFlag{"auto": sample.AutoSample, "all": 0, "full": 0}[text]; ok {
		*s = named
		return nil
	}
	share, _, err := parseShare(text)
	if err != nil || !(share > 0 && share <= 1) {
		return errors.New("want auto, all, or a share such as 5% or 0.05")
	}
	*s = sampleFlag(share)
	return nil
}

// addSampleFlags adds the flags that say how much of a table is read.
func addSampleFlags(flags *pflag.FlagSet, opts *sample.Options, byDefault float64) {
	opts.Sample = byDefault
	flags.Var((*sampleFlag)(&opts.Sample), "sample", "rows to read: all, a share such as 5%, or auto, which samples above 100M")
	flags.Int64Var(&opts.Seed, "seed", 0, "the `number` that picks the sample")
}

// readAllIf makes a scan read every row, if --exact says so.
func readAllIf(exact bool, opts *sample.Options) error {
	switch {
	case exact && opts.ReadsShare():
		return errors.New("--exact reads every row: leave out --sample")
	case exact:
		opts.Sample = 0
	}
	return nil
}
