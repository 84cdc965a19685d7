package recipe

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/auron/auron/report"
	"github.com/auron/auron/sketch/key"
)

// engine is what another engine's hint can say.
type engine struct {
	name string
	// quote surrounds its strings.
	quote            string
	nulls, composite bool
	// joins has the words for the types of join that take the hint. If leftOnly,
	// the skewed table must come first.
	joins    map[report.How]string
	leftOnly bool
}

func someJoins(hows ...report.How) map[report.How]string {
	words := map[report.How]string{}
	for _, how := range hows {
		words[how] = joinWords[how]
	}
	return words
}

var engines = map[Format]engine{
	Hive: {name: "Hive", quote: "'", composite: true, joins: joinWords},
	StarRocks: {
		name: "StarRocks", quote: "'", nulls: true, leftOnly: true,
		joins: someJoins(report.Inner, report.LeftOuter, report.Semi, report.Anti),
	},
	Doris: {name: "Doris", quote: "'", joins: someJoins(report.Inner, report.LeftOuter, report.RightOuter)},
	MaxCompute: {
		name: "MaxCompute", quote: `"`, composite: true,
		joins: someJoins(report.Inner, report.LeftOuter, report.RightOuter, report.Semi, report.Anti),
	},
	Databricks: {name: "Databricks", quote: "'", composite: true, joins: joinWords},
}

// hint is the hot keys of a table, in an engine's syntax.
type hint struct {
	engine
	text
	format  Format
	table   []string
	columns [][]string
	// keys has the literals of each hot key's columns.
	keys [][]string
}

func newHint(format Format, table string, k report.Key, columns []string) (*hint, error) {
	h := &hint{engine: engines[format], format: format, table: path(table), columns: each(columns, path)}
	if len(columns) > 1 && !h.composite {
		return nil, fmt.Errorf("the hint of %s takes a key of one column", h.name)
	}
	for _, name := range slices.Concat(h.table, slices.Concat(h.columns...)) {
		if needsEscapes(name) || strings.Contains(name, "*/") || strings.ContainsAny(name, `;\`) {
			return nil, fmt.Errorf("the name %q cannot be written safely in a hint", name)
		}
	}
	hot := hotGroups(k)
	for _, g := range hot {
		literals := make([]string, len(g.Key))
		for i, v := range g.Key {
			literals[i] = h.literal(g.Types[i], v)
		}
		if !slices.Contains(literals, "") {
			h.keys = append(h.keys, literals)
		}
	}
	h.line("-- Written by auron from the documentation of %s, and never run on it.", h.name)
	if left := len(hot) - len(h.keys); left > 0 {
		h.line("-- Left out: %s that the hint has no safe form for, such as NULL or bytes.", report.Count(left, "hot key"))
	}
	if h.keys == nil {
		h.line("-- There is no hot key to hint at.")
	}
	return h, nil
}

// literal returns a value for a hint, or "" if it has no form there.
func (h *hint) literal(t key.Type, v key.Value) string {
	text := t.Format(v)
	switch {
	case v.Null && h.nulls:
		return "null"
	case v.Null, t.Kind == key.Binary, !utf8.ValidString(text), t.IsFloat() && math.IsNaN(v.Float()-v.Float()),
		strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && !strings.ContainsRune("\n\r\t", r) }):
		return ""
	case t.IsExact() || t.IsFloat() || t.Kind == key.Boolean:
		return text
	}
	return h.str(text)
}

// str returns a string, with only the escapes that all of the engines share.
func (h *hint) str(text string) string {
	escapes := strings.NewReplacer(`\`, `\\`, h.quote, `\`+h.quote, "\n", `\n`, "\r", `\r`, "\t", `\t`, ";", `\;`)
	return h.quote + inert.Replace(inert.Replace(escapes.Replace(text))) + h.quote
}

func tuple(items []string) string { return "(" + strings.Join(items, ",") + ")" }

// tupleOrOne is a tuple, unless there is one item.
func tupleOrOne(items []string) string {
	if len(items) == 1 {
		return items[0]
	}
	return tuple(items)
}

// forms returns the hint as it stands before the statement, after SELECT and after JOIN.
// alias is how the statement calls the table.
func (h *hint) forms(alias string) (before, afterSelect, afterJoin string) {
	columns := each(h.columns, func(parts []string) string { return quote(parts...) })
	values := tuple(each(h.keys, tupleOrOne))
	switch {
	case h.keys == nil:
	case h.format == Hive:
		before = fmt.Sprintf("ALTER TABLE %s SKEWED BY %s ON %s;\nSET hive.optimize.skewjoin.compiletime=true;\n", quote(h.table...), tuple(columns), values)
	case h.format == StarRocks:
		afterJoin = fmt.Sprintf(" [skew|%s.%s%s]", alias, columns[0], values)
	case h.format == Doris:
		afterJoin = fmt.Sprintf("[shuffle[skew(%s.%s%s)]]", alias, columns[0], values)
	case h.format == MaxCompute:
		afterSelect = fmt.Sprintf("/*+ skewjoin(%s%s%s) */", alias, tuple(columns), tuple(each(h.keys, tuple)))
	default:
		names := each(h.columns, func(parts []string) string { return h.str(strings.Join(parts, ".")) })
		afterSelect = fmt.Sprintf("/*+ SKEW(%s,%s,%s) */", h.str(path(alias)[0]), tupleOrOne(names), values)
	}
	return before, afterSelect, afterJoin
}

// alias returns the name by which a statement refers to a table.
func alias(table string) string {
	parts := path(table)
	return quote(parts[len(parts)-1])
}

// skewHint returns the hint alone, for the user to put into a join.
func skewHint(r *report.Skew, o Options) (string, error) {
	h, err := newHint(o.Format, o.LeftName, r.Keys[0], r.Keys[0].Columns)
	if err != nil {
		return "", err
	}
	switch before, afterSelect, afterJoin := h.forms(alias(o.LeftName)); {
	case afterSelect != "":
		h.line("-- Put this after SELECT.\n%s", afterSelect)
	case afterJoin != "":
		h.line("-- Follow this with the other table and ON.\n%s JOIN%s", quote(h.table...), afterJoin)
	default:
		h.WriteString(before)
	}
	return h.String(), nil
}

// hinted is a table of a hinted join.
type hinted struct {
	*report.Skew
	name, alias string
	columns     []string
}

func (t hinted) hotRows() (rows int64) {
	for _, g := range hotGroups(t.Keys[0]) {
		rows += g.Rows.Estimate
	}
	return rows
}

func (t hinted) relation() string {
	name := quote(path(t.name)...)
	switch {
	case t.Table.Where != "":
		return fmt.Sprintf("(SELECT * FROM %s WHERE %s) %s", name, verbatim(t.Table.Where), t.alias)
	case name != t.alias:
		return name + " " + t.alias
	}
	return name
}

// joinHint returns the join, with a hint for the side that has more rows in hot keys.
func joinHint(r *report.Join, o Options) (string, error) {
	left := hinted{r.Left, o.LeftName, alias(o.LeftName), each(r.On, func(c report.Condition) string { return c.Left })}
	right := hinted{r.Right, o.RightName, alias(o.RightName), each(r.On, func(c report.Condition) string { return c.Right })}
	if strings.EqualFold(left.alias, right.alias) {
		left.alias, right.alias = "l", "r"
	}
	e, how, first, second := engines[o.Format], r.How, left, right
	// Every engine treats only the side whose unmatched rows are kept, if there is just one.
	skewed, other := left, right
	if how == report.RightOuter || (how == report.Inner || how == report.FullOuter) && right.hotRows() > left.hotRows() {
		skewed, other = right, left
		if e.leftOnly || how == report.Inner {
			first, second = right, left
		}
		if e.leftOnly && how == report.RightOuter {
			how = report.LeftOuter
		}
	}
	if e.joins[how] == "" {
		return "", fmt.Errorf("the hint of %s does not apply to a join of the type %s", e.name, r.How)
	}
	if _, err := newHint(o.Format, other.name, report.Key{}, other.columns); err != nil {
		return "", err
	}
	h, err := newHint(o.Format, skewed.name, skewed.Keys[0], skewed.columns)
	if err != nil {
		return "", err
	}
	before, afterSelect, afterJoin := h.forms(skewed.alias)
	if h.WriteString(before); o.Format == Hive {
		return h.String(), nil
	}
	columns := []string{left.alias + ".*", right.alias + ".*"}
	if how == report.Semi || how == report.Anti {
		columns = columns[:1]
	}
	on := func(t hinted) []string {
		return each(t.columns, func(name string) string { return t.alias + "." + quote(path(name)...) })
	}
	h.line("SELECT %s", strings.TrimSpace(afterSelect+" "+strings.Join(columns, ", ")))
	h.line("FROM %s %s%s %s", first.relation(), e.joins[how], afterJoin, second.relation())
	h.line("  ON %s;", equal(r.NullSafe, on(left), on(right)))
	return h.String(), nil
}
