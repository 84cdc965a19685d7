package recipe

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode"

	"github.com/auron/auron/report"
	"github.com/auron/auron/sketch/key"
)

func TestSQLStringIsOneInertToken(t *testing.T) {
	random, alphabet := rand.New(rand.NewPCG(1, 2)), []rune("'\"`\\${}*/-;u0\n\r\x00\x1b\u2028é")
	for range 20_000 {
		sql := sqlString(string(each(make([]int, random.IntN(9)), func(int) rune { return alphabet[random.IntN(len(alphabet))] })))
		if sqlToken().FindString(sql) != sql || strings.ContainsFunc(sql, func(r rune) bool { return !unicode.IsPrint(r) }) {
			t.Fatalf("%q is not one printable string", sql)
		}
		for _, live := range []string{"${", "*/", "/*"} {
			if strings.Contains(sql, live) {
				t.Fatalf("%s holds %s", sql, live)
			}
		}
	}
}

func TestVerbatim(t *testing.T) {
	for sql, want := range map[string]string{
		`a = 'it''s' OR a = ''`:   `a = 'it\'s' OR a = ''`,
		`a = '\\' OR b = "${x}"`:  `a = '\\' OR b = "$\{x}"`,
		`a = '\''''`:              `a = '\'\''`,
		"`a'b` > 1 AND `${x}` =1": "`a'b` > 1 AND IDENTIFIER('`$\\{x}`') =1",
	} {
		if got := verbatim(sql); got != want {
			t.Errorf("verbatim(%s) = %s, want %s", sql, got, want)
		}
	}
}

func TestParseAggregates(t *testing.T) {
	got, err := ParseAggregates("SUM(a) as `my total`, count_if(b IN (',', ')')) n, max( `x)` )")
	want := []Aggregate{{"sum", "a", "my total"}, {"count_if", "b IN (',', ')')", "n"}, {"max", "`x)`", ""}}
	if err != nil || len(got) != len(want) || [3]Aggregate(got) != [3]Aggregate(want) {
		t.Errorf("got %q, %v", got, err)
	}
	for _, bad := range []string{"", "a", "sum(a", "sum(a),", "sum(a) + sum(b)", "sum('a)", "sum(a) FILTER (WHERE b)"} {
		if _, err := ParseAggregates(bad); err == nil {
			t.Errorf("%q was accepted", bad)
		}
	}
}

func TestLocations(t *testing.T) {
	for _, c := range []struct{ location, view, path string }{
		{"data/orders/", "orders", "data/orders/"},
		{"users.snappy.parquet", "users", "users.snappy.parquet"},
		{"orders/dt=*/a?.parquet", "orders", "orders/dt=*/a?.parquet"},
		{"/t/order", "`order`", "/t/order"},
		{"s3://bucket/order-items/", "`order-items`", "s3a://bucket/order-items/"},
		{"s3://bucket/t/part-?/dt=1", "t", "s3a://bucket/t/part-?/dt=1"},
		{"abfss://box@account.dfs.core.windows.net/t", "t", "abfss://box@account.dfs.core.windows.net/t"},
	} {
		if view, path := viewName(report.Table{Path: c.location}), sparkPath(c.location); view != c.view || path != c.path {
			t.Errorf("%s is the view %s at %s", c.location, view, path)
		}
	}
}

// The recipes do not trust their advice: a library's caller may have made it up.
func TestAdviceThatWouldChangeAJoinIsRefused(t *testing.T) {
	types := key.Types{{Kind: key.Int}}
	table := &report.Skew{Table: report.Table{Path: "t"}, Keys: []report.Key{{}}}
	salt := func(heavy report.Side) report.Advice {
		seven := report.NewValue(types, key.Key{{Word: 7}})
		return report.Advice{Action: report.Salt, Keys: []report.Placement{{Value: seven, Heavy: heavy, Salts: []int{0, 1}}}}
	}
	mayCopy := map[report.How][2]bool{
		report.Inner: {true, true}, report.LeftOuter: {false, true}, report.RightOuter: {true, false},
		report.FullOuter: {false, false}, report.Semi: {false, true}, report.Anti: {false, true},
	}
	sides := []report.Side{report.Left, report.Right}
	for how, allowed := range mayCopy {
		r := &report.Join{
			JoinSpec: report.JoinSpec{How: how}, Left: table, Right: table,
			On: []report.Condition{{Left: "k", Right: "k", LeftType: types[0], RightType: types[0], Type: types[0]}},
		}
		for i, copied := range sides {
			for _, a := range []report.Advice{salt(sides[1-i]), {Action: report.Broadcast, Side: copied}} {
				if _, err := Join(r, a, Options{Format: SQL}); (err == nil) != allowed[i] {
					t.Errorf("%s join, %s that copies the %s side: error %v", how, a.Action, copied, err)
				}
			}
		}
	}
}
