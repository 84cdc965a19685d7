package main

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/pflag"

	"github.com/auron/auron/report"
	"github.com/auron/auron/sample"
)

// sizeFlag is a number of bytes, read as Spark reads one: every unit is a power of 1024.
type sizeFlag int64

func (s *sizeFlag) String() string { return strings.ReplaceAll(report.Size(int64(*s)), " ", "") }
func (s *sizeFlag) Type() string   { return "size" }

func (s *sizeFlag) Set(text string) error {
	text = strings.ToLower(strings.TrimSpace(text))
	if text == "-1" { // how Spark's settings say "never"
		text = "0"
	}
	if short := strings.TrimSuffix(text, "b"); strings.TrimRight(short, "kmgtp") != short {
		text = short + "i"
	}
	n, err := humanize.ParseBytes(text)
	if err != nil || n > math.MaxInt64 || strings.Contains(text, ",") {
		return errors.New("want a size such as 128m, 1.5GiB or a number of bytes")
	}
	*s = sizeFlag(n)
	return nil
}

// choiceFlag is one of some words, in any case.
type choiceFlag[T ~string] struct {
	value   *T
	choices []T
	aliases map[string]T
}

func (c choiceFlag[T]) String() string { return string(*c.value) }
func (c choiceFlag[T]) Type() string   { return "name" }

func (c choiceFlag[T]) Set(text string) error {
	word := T(strings.ToLower(strings.TrimSpace(text)))
	if meant, ok := c.aliases[strings.NewReplacer(" ", "", "_", "", "-", "").Replace(string(word))]; ok {
		word = meant
	}
	if !slices.Contains(c.choices, word) {
		return fmt.Errorf("want one of %s", words(c.choices))
	}
	*c.value = word
	return nil
}

func words[T ~string](choices []T) string {
	var texts []string
	for _, c := range choices {
		texts = append(texts, string(c))
	}
	return strings.Join(texts, ", ")
}

// positiveFlag is a whole number of at least 1.
type positiveFlag int

func (p *positiveFlag) String() string { return strconv.Itoa(int(*p)) }
func (p *positiveFlag) Type() string   { return "int" }

func (p *positiveFlag) Set(text string) error {
	n, err := strconv.ParseInt(strings.TrimSpace(text), 10, 32)
	if err != nil || n < 1 {
		return errors.New("want a whole number of at least 1")
	}
	*p = positiveFlag(n)
	return nil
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
	*job, opts.Partitions = report.DefaultJob(), sample.DefaultPartitions
	flags.Var((*positiveFlag)(&opts.Partitions), "partitions", "number of shuffle partitions")
	flags.Var((*sizeFlag)(&job.TargetSize), "target-size", "wanted size of one partition")
	flags.Var((*sizeFlag)(&job.BroadcastLimit), "broadcast-limit", "largest decoded size worth broadcasting")
	flags.Float64Var(&job.Scale, "scale", job.Scale, "advise as if the data were `X` times as large")
	flags.IntVar(&job.Top, "top", job.Top, "list `N` keys, and any hot ones beyond them")
	flags.StringArrayVar(&job.DefaultValues, "default-value", nil, "class this `value` as a placeholder too; repeatable")
	flags.Var((*positiveFlag)(&opts.Workers), "workers", "files and row groups read at once (default one per CPU)")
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
