package report

import (
	"math"
	"strconv"

	"github.com/dustin/go-humanize"
)

// Size words a number of bytes, as "3.1 GiB".
func Size[N int64 | float64](bytes N) string { return humanize.IBytes(uint64(max(bytes, 0))) }

// Count words a number of things, as "1,200 rows".
func Count[N int | int64 | float64](n N, noun string) string {
	whole := int64(math.Round(float64(n)))
	if whole != 1 {
		noun += "s"
	}
	return humanize.Comma(whole) + " " + noun
}

// Percent words a share, as "12.5%" or "0.013%".
func Percent(share float64) string {
	if share > 0 && share < 0.00001 {
		return "<0.001%"
	}
	digits := 1
	for limit := 0.01; share > 0 && share < limit && digits < 3; limit /= 10 {
		digits++
	}
	return strconv.FormatFloat(100*share, 'f', digits, 64) + "%"
}

// Times words a ratio, as "2.5x" or "19x".
func Times(ratio float64) string {
	if ratio < 9.95 {
		return strconv.FormatFloat(ratio, 'f', 1, 64) + "x"
	}
	return humanize.Comma(int64(math.Round(ratio))) + "x"
}
