package render

import (
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode"

	"github.com/auron/auron/report"
	"github.com/auron/auron/sketch"
	"github.com/auron/auron/sketch/key"
)

func TestIntervalsAreWorded(t *testing.T) {
	for want, e := range map[string]sketch.Estimate{
		"1,234,567":       sketch.Exactly(1_234_567),
		"17,400–17,500":   {Estimate: 17_427, Low: 17_400, High: 17_500},
		"1.31M–1.36M":     {Estimate: 1_339_178, Low: 1_318_392, High: 1_359_964},
		"2.0B–3.1B":       {Estimate: 2_500_000_000, Low: 2_040_000_000, High: 3_010_000_000},
		"15,000,000 +175": {Estimate: 15_000_000, Low: 15_000_000, High: 15_000_175},
		"15,000,000 ±175": {Estimate: 15_000_000, Low: 14_999_900, High: 15_000_175},
		"12–40,000,000":   {Estimate: 900, Low: 12, High: 40_000_000},
	} {
		if got := span(e); got != want {
			t.Errorf("%v reads %q, want %q", e, got, want)
		}
	}
	for want, e := range map[string]sketch.Estimate{
		"22.0%":      {Estimate: 220_000, Low: 220_000, High: 220_090},
		"22.0% ±0.3": {Estimate: 220_000, Low: 217_900, High: 221_000},
		"4.0–100.0%": {Estimate: 170_000, Low: 40_000, High: 1_000_000},
		"≤0.17%":     {Estimate: 2, Low: 1, High: 1700},
	} {
		if got := shareOf(float64(e.Estimate)/1e6, e); got != want {
			t.Errorf("%v of a million reads %q, want %q", e, got, want)
		}
	}
}

func TestRoundingNeverNarrowsAnInterval(t *testing.T) {
	read := func(text string) float64 {
		text = strings.NewReplacer(",", "", "M", "e6", "B", "e9", "T", "e12").Replace(text)
		n, err := strconv.ParseFloat(text, 64)
		if err != nil {
			t.Fatal(err)
		}
		return n
	}
	rng := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		low, width := int64(math.Pow(1e14, rng.Float64())), int64(math.Pow(1e14, rng.Float64()))
		e := sketch.Estimate{Estimate: low + rng.Int64N(width), Low: low, High: low + width}
		_, from, to, _ := rounded(e)
		if read(from) > float64(e.Low) || read(to) < float64(e.High) || read(to)-read(from) > 2*float64(width) {
			t.Fatalf("%v reads %s to %s", e, from, to)
		}
	}
}

// awkward returns a report with wide figures, and keys of three columns that are hard to print.
func awkward() *report.Skew {
	types := key.Types{{Kind: key.String}, {Kind: key.String}, {Kind: key.String}}
	k := report.Key{Columns: []string{"a\x1b[2J", "b", "c"}, Types: types}
	var values []report.Value
	for i, text := range []string{"", "  ", strings.Repeat("東京", 40), "e\u0301👍", "\x1b]0;x\a\r\n", "\xff\u202e", strings.Repeat("x", 5000)} {
		v := report.NewValue(types, key.Key{{Bytes: text}, {Bytes: text}, key.Null})
		rows := sketch.Estimate{Estimate: 123_456_789_012 >> i, Low: 123_456_700_000 >> i, High: 123_456_890_000 >> i}
		k.Top, values = append(k.Top, report.Group{Value: v, Kind: report.Default, Hot: true, Rows: rows, Bytes: rows, Share: 0.1, Salt: 100_000}), append(values, v)
	}
	bins := []report.Bin{{Tasks: 999_993, Least: 900, Most: 5 << 20, Keys: values[2:]}, {Tasks: 7, Least: 1000 << 20, Most: 5 << 40, Keys: values[6:]}}
	k.Finding = report.Finding{Verdict: report.Skewed, Summary: "The cause is " + values[2].Label() + ".", Advice: []report.Advice{{
		Action: report.Salt, Reason: values[4].Label(), Effect: &report.Effect{Before: report.Tasks{Count: 1_000_000, Bins: bins}},
	}}}
	return &report.Skew{Table: report.Table{Path: "t\n", Rows: sketch.Exactly(1e12)}, Job: report.DefaultJob(), Keys: []report.Key{k}}
}

func textOf(t *testing.T, terminal Terminal) string {
	var out strings.Builder
	terminal.Command = Command{Name: "auron skew", Args: [][]string{{"t\n"}, {"--where", strings.Repeat("a = 1 OR ", 8)}}}
	if err := terminal.Skew(&out, awkward()); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestAwkwardKeysFitAndAlign(t *testing.T) {
	starts := map[int]int{}
	for line := range strings.SplitSeq(textOf(t, Terminal{}), "\n") {
		if report.Width(line) > pageWidth || strings.ContainsFunc(line, func(r rune) bool { return !unicode.IsPrint(r) }) {
			t.Errorf("too wide, or not printable: %q", line)
		}
		if before, _, found := strings.Cut(line, "hot default"); found {
			starts[report.Width(before)]++
		}
	}
	if want := fmt.Sprintf(":%d]", len(awkward().Keys[0].Top)); len(starts) != 1 || !strings.HasSuffix(fmt.Sprint(starts), want) {
		t.Errorf("the keys' kinds start at the columns %v", starts)
	}
}

func TestColourChangesNothingElse(t *testing.T) {
	coloured, want := textOf(t, Terminal{Colour: true}), textOf(t, Terminal{})
	if got := regexp.MustCompile("\x1b\\[[0-9;]+m").ReplaceAllString(coloured, ""); got != want || coloured == want {
		t.Errorf("without its colours:\n%s\nwant:\n%s", got, want)
	}
}
