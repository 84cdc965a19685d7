package filter_test

import (
	"strings"
	"testing"

	"github.com/auron/auron/sample/filter"
	"github.com/auron/auron/sketch/key"
)

func TestLiteralsMeetTypes(t *testing.T) {
	kind := func(k key.Kind) key.Type { return key.Type{Kind: k} }
	for _, c := range []struct {
		typ          key.Type
		value, where string
		passes       bool
	}{
		{kind(key.Long), "4268348961309240666", "x = 4268348961309240667", false},
		{kind(key.Int), "501", "x = '00501'", true},
		{kind(key.Byte), "127", "x < 1e3 and x != 300", true},
		{kind(key.Int), "-2", "x < -1.5 AND x > -2.5 AND NOT x IN (-2.5)", true},
		{key.DecimalType(30, 2), "-0.10", "x = -.1", true},
		{kind(key.Float), "0.1", "x = 0.1", false},
		{kind(key.Double), "NaN", "x > 1e300 AND x = 'NaN'", true},
		{kind(key.Date), "2026-01-02", "x < TIMESTAMP '2026-01-02 00:00:01' AND x = '2026-1-2'", true},
		{kind(key.Timestamp), "2026-01-02 11:00", "x = '2026-01-02T12:00:00+01:00'", true},
		{kind(key.String), "it's \"é\"\n", `x = 'it''s "\u00e9"\n' AND x = "it\'s \"é\"\n"`, true},
		{kind(key.String), "😀😀Au1zzz", `x = '\uD83D\uDE00\U0001F600\101\u1zzz'`, true},
		{kind(key.Boolean), "false", "1=1 AND NOT x AND x IS NOT TRUE", true},
	} {
		value, err := c.typ.Parse(c.value)
		if err != nil {
			t.Fatal(err)
		}
		f, err := filter.Parse(c.where)
		if err != nil {
			t.Fatal(c.where, err)
		}
		predicate, err := f.Bind([]*key.Type{&c.typ})
		if err != nil {
			t.Fatal(c.where, err)
		}
		columns, pass := make([]key.Vector, 1), []byte{0}
		columns[0].Append(c.typ, value)
		predicate.Apply(columns, pass)
		verdict := predicate.Judge([]filter.Stats{filter.StatsOf(value)})
		if (pass[0] == 1) != c.passes || (verdict == filter.All) != c.passes || verdict == filter.Some {
			t.Errorf("%s %s where %s: applied %d, judged %d, want %v", c.typ, c.value, c.where, pass[0], verdict, c.passes)
		}
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for where, want := range map[string]string{
		"x = 'open":                    "quote is not closed",
		"(x = 1":                       "expected ), found the end",
		"x LIKE 'a%'":                  `found "LIKE"`,
		"x = 1 y = 2":                  `expected AND, OR or the end, found "y"`,
		"x IN ()":                      "expected a column or a value",
		"x = 'seven'":                  `"seven" is not a valid int`,
		`"x" = 'a'`:                    "backticks",
		strings.Repeat("(", 1_000_000): "levels of nesting",
	} {
		f, err := filter.Parse(where)
		if err == nil {
			_, err = f.Bind([]*key.Type{{Kind: key.Int}})
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20s: got %v, want %q", where, err, want)
		}
	}
}
