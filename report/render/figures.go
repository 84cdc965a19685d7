package render

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/auron/auron/report"
	"github.com/auron/auron/sketch"
)

// rounded returns an interval in millions, billions or trillions, rounded
// outwards. It fails if the figure is small, or if that would blur the interval.
func rounded(e sketch.Estimate) (estimate, low, high string, ok bool) {
	unit, letter := 1e6, "M"
	for _, larger := range []string{"B", "T"} {
		if float64(e.High) >= 1000*unit {
			unit, letter = 1000*unit, larger
		}
	}
	for decimals := 0; decimals <= 2 && e.High >= 1e6; decimals++ {
		step := unit / math.Pow10(decimals)
		if float64(e.High-e.Low) < 2*step || float64(e.Low) < 10*step {
			continue
		}
		word := func(n int64, round func(float64) float64) string {
			return strconv.FormatFloat(round(float64(n)/step)*step/unit, 'f', decimals, 64) + letter
		}
		return word(e.Estimate, math.Round), word(e.Low, math.Floor), word(e.High, math.Ceil), true
	}
	return humanize.Comma(e.Estimate), humanize.Comma(e.Low), humanize.Comma(e.High), false
}

// count words a figure, with its interval unless it is exact.
func count(e sketch.Estimate) string {
	switch estimate, low, high, _ := rounded(e); {
	case e.IsExact():
		return estimate
	case e.Estimate == e.Low || e.Estimate == e.High:
		return low + " to " + high
	default:
		return fmt.Sprintf("about %s (%s to %s)", estimate, low, high)
	}
}

// countOf is count with a noun.
func countOf(e sketch.Estimate, noun string) string {
	if e.IsExact() {
		return report.Count(e.Estimate, noun)
	}
	return count(e) + " " + noun + "s"
}

// span is count for a table's cell: a range, or a figure and its margin where that is shorter.
func span(e sketch.Estimate) string {
	estimate, low, high, short := rounded(e)
	switch {
	case e.IsExact():
		return estimate
	case short || e.High < 1e6 || e.Margin() > e.Estimate/10:
		return low + "–" + high
	case e.Estimate == e.Low:
		return estimate + " +" + humanize.Comma(e.Margin())
	}
	return estimate + " ±" + humanize.Comma(e.Margin())
}

// shareOf words the share that some rows make, with its margin in points if
// that shows in the last digit, or as a range if the margin is much of it.
func shareOf(share float64, rows sketch.Estimate) string {
	text, perRow := report.Percent(share), share/float64(max(1, rows.Estimate))
	_, fraction, _ := strings.Cut(strings.TrimSuffix(text, "%"), ".")
	digits := math.Pow10(len(fraction))
	steps := 100 * perRow * float64(rows.Margin()) * digits
	switch {
	case steps < 0.5:
		return text
	case 2*rows.Margin() <= rows.Estimate:
		return text + " ±" + strconv.FormatFloat(math.Ceil(steps)/digits, 'f', len(fraction), 64)
	}
	low, high := report.Percent(perRow*float64(rows.Low)), report.Percent(min(1, perRow*float64(rows.High)))
	if low[0] == '<' || rows.Low == 0 {
		return "≤" + high
	}
	return strings.TrimSuffix(low, "%") + "–" + high
}

// spread words a set of counts of rows.
func spread(s report.Spread) string {
	return fmt.Sprintf("p50 %s, p99 %s, max %s", humanize.Comma(s.P50), humanize.Comma(s.P99), report.Count(s.Max, "row"))
}

// sizes words a range of bytes, as "4.3–9.2 MiB".
func sizes(least, most int64) string {
	low, high := report.Size(least), report.Size(most)
	if low == high {
		return high
	}
	_, unit, _ := strings.Cut(high, " ")
	return strings.TrimSuffix(low, " "+unit) + "–" + high
}
