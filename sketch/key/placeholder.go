package key

import (
	"math"
	"slices"
	"strings"
)

// placeholderTexts are what people store in a text column in place of NULL.
var placeholderTexts = []string{
	"", "0", "-1", "-", "?", "unknown", "n/a", "null", "none", "nil", "nan", "undefined",
	"(null)", "<null>", "(none)", "(not set)", "not set", "missing", "default", `\n`,
	"00000000-0000-0000-0000-000000000000", "00000000000000000000000000000000",
	"1970-01-01", "1970-01-01 00:00:00", "0000-00-00", "0001-01-01", "1900-01-01", "9999-12-31",
}

// placeholderDays are the dates that stand for "never" or "not known".
var placeholderDays = []string{"0001-01-01", "1900-01-01", "1970-01-01", "9999-12-31"}

// IsPlaceholder reports whether a value is likely to stand for a missing one:
// blank text, 0, -1, "unknown", the epoch, the type's extremes and the like.
func (t Type) IsPlaceholder(v Value) bool {
	switch {
	case v.Null:
		return false
	case t.IsInteger():
		least, greatest := t.integerRange()
		return slices.Contains([]int64{0, -1, least, greatest, math.MinInt32, math.MaxInt32}, v.Word)
	case t.IsFloat():
		f := v.Float()
		return f == 0 || f == -1 || math.IsNaN(f) || math.Abs(f) == math.MaxFloat32 || math.Abs(f) >= math.MaxFloat64
	case t.Kind == Decimal:
		r := t.Rat(v)
		allNines := strings.Count(t.Unscaled(v).String(), "9") == int(t.Precision) && t.Precision > 2
		return r.Sign() == 0 || r.RatString() == "-1" || allNines
	case t.IsInstant():
		day, clock, _ := strings.Cut(t.Format(v), " ")
		atEdge := clock == "" || clock == "00:00:00" || strings.HasPrefix(day, "9999")
		return atEdge && slices.Contains(placeholderDays, day) || v.Word == math.MinInt64 || v.Word == math.MaxInt64
	case t.IsBytes():
		return strings.Trim(v.Bytes, "\x00") == "" ||
			slices.Contains(placeholderTexts, strings.ToLower(strings.TrimSpace(v.Bytes)))
	}
	return false
}
