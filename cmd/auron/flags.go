package main

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/auron/auron/report"
	"github.com/auron/auron/sample"
	"github.com/auron/auron/sketch"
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

// shardFlag is a shard, as "3/8".
type shardFlag sketch.Shard

func (s *shardFlag) String() string { return sketch.Shard(*s).String() }
func (s *shardFlag) Type() string   { return "I/N" }

func (s *shardFlag) Set(text string) error {
	index, count, _ := strings.Cut(text, "/")
	i, err := strconv.Atoi(strings.TrimSpace(index))
	n, errCount := strconv.Atoi(strings.TrimSpace(count))
	if *s = (shardFlag{i, n}); err != nil || errCount != nil || !sketch.Shard(*s).IsValid() {
		return fmt.Errorf("want I/N, with I from 0 to N-1 and N at most %d", sketch.MaxShards)
	}
	return nil
}
