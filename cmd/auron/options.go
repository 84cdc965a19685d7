package main

import (
	"errors"
	"strings"

	"github.com/spf13/pflag"

	"github.com/auron/auron/report"
	"github.com/auron/auron/sample"
)

// These are the flags that several commands share. The types of their values are in flags.go.

func addKeyFlag(flags *pflag.FlagSet, opts *sample.Options) {
	flags.StringArrayVarP(&opts.Keys, "key", "k", nil, "a key's `columns`, separated by commas; repeat for several keys (default each plausible column)")
}

func addOpFlag(flags *pflag.FlagSet, job *report.Job) {
	aliases := map[string]report.Op{"aggregate": report.Agg, "groupby": report.Agg, "repartition": report.Shuffle}
	flags.Var(choiceFlag[report.Op]{&job.Op, report.Ops, aliases}, "op", "what the job does with the key: "+words(report.Ops))
}

func addScanFlags(flags *pflag.FlagSet, opts *sample.Options) {
	opts.Partitions = sample.DefaultPartitions
	flags.Var((*positiveFlag)(&opts.Partitions), "partitions", "number of shuffle partitions")
	flags.Var((*positiveFlag)(&opts.Workers), "workers", "files and row groups read at once (default one per CPU)")
}

// addProfileFlags adds the flags that decide what a saved profile holds.
func addProfileFlags(flags *pflag.FlagSet, opts *sample.Options, s *source) {
	flags.SortFlags = false
	addKeyFlag(flags, opts)
	addRowFlags(flags, "", opts)
	addScanFlags(flags, opts)
	s.addFlags(flags, "")
}

// addRowFlags adds the flags that choose a table's rows and columns.
func addRowFlags(flags *pflag.FlagSet, prefix string, opts *sample.Options) {
	flags.StringVar(&opts.Where, prefix+"where", "", "keep the rows that pass a SQL `filter`")
	flags.Func(prefix+"columns", "the `columns` that the job carries through the shuffle (default all)", func(text string) error {
		opts.Columns = strings.TrimPrefix(opts.Columns+","+text, ",")
		return nil
	})
	flags.Var((*positiveFlag)(&opts.RowBytes), prefix+"row-bytes", "size of a shuffled row in bytes (default measured)")
}

// addJobFlags adds the flags that describe the job, and how it is scanned.
func addJobFlags(flags *pflag.FlagSet, job *report.Job, opts *sample.Options) {
	*job = report.DefaultJob()
	addScanFlags(flags, opts)
	flags.Var((*sizeFlag)(&job.TargetSize), "target-size", "wanted size of one partition")
	flags.Var((*sizeFlag)(&job.BroadcastLimit), "broadcast-limit", "largest decoded size worth broadcasting")
	flags.Var((*scaleFlag)(&job.Scale), "scale", "advise as if the data were `X` times as large")
	flags.IntVar(&job.Top, "top", job.Top, "list `N` keys, and any hot ones beyond them")
	flags.StringArrayVar(&job.DefaultValues, "default-value", nil, "class this `value` as a placeholder too; repeatable")
}

func checkJob(job report.Job) error {
	switch {
	case job.TargetSize < 1:
		return errors.New("--target-size must be at least 1 byte")
	case !(job.Scale >= 1e-9 && job.Scale <= 1e9):
		return errors.New("--scale must be a positive number of at most 1e9")
	case job.Top < 0:
		return errors.New("--top must not be negative")
	}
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
