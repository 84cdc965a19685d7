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

// choiceFlag is one of some words, in any case, with spaces, hyphens or underscores alike.
type choiceFlag[T ~string] struct {
	value   *T
	choices []T
	aliases map[string]T
}

func (c choiceFlag[T]) String() string { return string(*c.value) }
func (c choiceFlag[T]) Type() string   { return "name" }

func (c choiceFlag[T]) names() []string { return texts(c.choices) }

func (c choiceFlag[T]) Set(text string) error {
	word := squeezed(text)
	if meant, ok := c.aliases[word]; ok {
		word = squeezed(meant)
	}
	i := slices.IndexFunc(c.choices, func(choice T) bool { return squeezed(choice) == word })
	if i < 0 {
		return fmt.Errorf("want one of %s", words(c.choices))
	}
	*c.value = c.choices[i]
	return nil
}

// squeezed returns a choice in lower case, without what may stand between its words.
func squeezed[T ~string](choice T) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(string(choice)), func(r rune) bool { return strings.ContainsRune(" \t_-", r) }), "")
}

func texts[T ~string](choices []T) []string {
	var all []string
	for _, c := range choices {
		all = append(all, string(c))
	}
	return all
}

func words[T ~string](choices []T) string { return strings.Join(texts(choices), ", ") }

// positiveFlag is a whole number of at least 1.
type positiveFlag int

func (p *positiveFlag) String() string { return strconv.Itoa(int(*p)) }
func (p *positiveFlag) Type() string   { return "int" }

func (p *positiveFlag) Set(text string) error {
	if text = strings.TrimSpace(text); groupedDigits(text) {
		text = strings.NewReplacer(",", "", "_", "").Replace(text)
	}
	n, err := strconv.ParseInt(text, 10, 32)
	if err != nil || n < 1 {
		return errors.New("want a whole number of at least 1")
	}
	*p = positiveFlag(n)
	return nil
}

// groupedDigits reports whether text is written in thousands, as "2,000" or "2_000".
func groupedDigits(text string) bool {
	groups := strings.Split(strings.ReplaceAll(text, "_", ","), ",")
	return groups[0] != "" && !slices.ContainsFunc(groups[1:], func(group string) bool { return len(group) != 3 })
}

// parseShare reads "5%" or "0.05", and tells which way it was written.
func parseShare(text string) (share float64, isPercent bool, err error) {
	number, isPercent := strings.CutSuffix(strings.TrimSpace(text), "%")
	share, err = strconv.ParseFloat(strings.TrimSpace(number), 64)
	if isPercent {
		share /= 100
	}
	return share, isPercent, err
}

// scaleFlag is a factor, which may end in "x" as it does in a report.
type scaleFlag float64

func (s *scaleFlag) String() string { return strconv.FormatFloat(float64(*s), 'g', -1, 64) }
func (s *scaleFlag) Type() string   { return "float" }

func (s *scaleFlag) Set(text string) error {
	if text = strings.TrimSuffix(strings.ToLower(strings.TrimSpace(text)), "x"); groupedDigits(text) && !strings.HasPrefix(text, "0") {
		text = strings.ReplaceAll(text, ",", "")
	}
	f, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return errors.New("want a factor such as 30, 2.5 or 30x")
	}
	*s = scaleFlag(f)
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
	flags.Var((*scaleFlag)(&job.Scale), "scale", "advise as if the data were `X` times as large")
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
