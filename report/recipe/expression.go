package recipe

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/auron/auron/sketch/column"
	"github.com/auron/auron/sketch/key"
)

// br is where an expression goes on to a new line. It is not "\n", which a
// user's own SQL may have inside a string.
const br = "\x00"

// reserved has the words that some engine here does not take as a bare name.
var reserved = strings.Fields(`all and anti any array as between both by case cast check collate column constraint
	create cross cube current current_date current_timestamp current_user date default distinct else end except
	exists false fetch filter for from full function grant group having in index inner insert intersect interval
	into is join key lateral left like limit map minus natural not null of offset on only or order outer over
	partition range right row rows select semi set some table then time timestamp to true union unique unknown
	user using values when where window with`)

func isPlain(name string) bool {
	return name != "" && !unicode.IsDigit(rune(name[0])) && !strings.ContainsFunc(name, func(r rune) bool {
		return r > unicode.MaxASCII || r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
}

// quote returns a dotted name, with backticks where it needs them.
func quote(parts ...string) string {
	quoted := slices.Clone(parts)
	for i, name := range parts {
		if !isPlain(name) || slices.Contains(reserved, strings.ToLower(name)) {
			quoted[i] = "`" + strings.ReplaceAll(name, "`", "``") + "`"
		}
	}
	return strings.Join(quoted, ".")
}

// needsEscapes reports whether backticks are not enough for a name: Spark
// substitutes ${x} even between them, and they have no escapes.
func needsEscapes(name string) bool {
	return strings.Contains(name, "${") || strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsPrint(r) })
}

// reference returns the SQL that refers to a column or a view.
func reference(parts ...string) string {
	name := quote(parts...)
	if needsEscapes(name) {
		return "IDENTIFIER(" + sqlString(name) + ")"
	}
	return name
}

// path splits a name that is quoted as Spark reads it. Any other text is one name.
func path(name string) []string {
	if paths, err := column.ParseList(name); err == nil && len(paths) == 1 {
		return paths[0]
	}
	return []string{name}
}

// escape returns text as it stands in a string of SQL or Scala. What cannot be
// printed becomes UTF-16 escapes, and the runes in special get a backslash.
func escape(text, special string) string {
	var out strings.Builder
	for _, r := range text {
		switch short := strings.IndexRune("\n\r\t\\", r); {
		case short >= 0:
			out.WriteString([]string{`\n`, `\r`, `\t`, `\\`}[short])
		case strings.ContainsRune(special, r):
			out.WriteString(`\` + string(r))
		case unicode.IsPrint(r) || r > math.MaxUint16:
			out.WriteRune(r)
		default:
			fmt.Fprintf(&out, `\u%04x`, r)
		}
	}
	return out.String()
}

// inert breaks up, inside a SQL string, what would start a variable or end a hint.
var inert = strings.NewReplacer("${", `$\{`, "*/", `*\/`, "/*", `/\*`)

func sqlString(text string) string {
	return "'" + inert.Replace(inert.Replace(escape(text, "'"))) + "'" // twice, for "/*/"
}

// literal returns the SQL for a value. It means the same in every time zone.
func literal(t key.Type, v key.Value) string {
	text := t.Format(v)
	switch t.Kind {
	case key.String:
		return sqlString(text)
	case key.Binary, key.UUID:
		return fmt.Sprintf("X'%x'", v.Bytes)
	case key.Float, key.Double:
		return fmt.Sprintf("CAST('%s' AS %s)", text, t)
	case key.Decimal:
		return text + "BD"
	case key.Date:
		return "DATE '" + text + "'"
	case key.Timestamp:
		return "TIMESTAMP '" + text + "Z'"
	case key.TimestampNTZ:
		return "TIMESTAMP_NTZ '" + text + "'"
	case key.TimestampNanos, key.Time:
		return strconv.FormatInt(v.Word, 10)
	}
	return text
}

// keyExpr is the expressions of a key's columns.
type keyExpr struct {
	columns []string
	types   key.Types
}

// unusual returns the test for a value that "=" with a literal would not find
// reliably, or else "". Spark hands "=" to Parquet's row group filters, which
// tell -0.0 from 0.0, overlook NaN, take strings to be UTF-8, and get their
// dates by way of the Julian calendar.
func unusual(column string, t key.Type, v key.Value) string {
	switch {
	case v.Null:
		return column + " IS NULL"
	case t.IsFloat() && math.IsNaN(v.Float()):
		return "isnan(" + column + ")"
	case t.IsFloat() && v.Float() == 0:
		return "abs(" + column + ") = 0"
	case t.Kind == key.String && !utf8.ValidString(v.Bytes):
		return fmt.Sprintf("CAST(%s AS binary) = X'%x'", column, v.Bytes)
	case t.Kind == key.Date && isRemote(instant(t, v)):
		return fmt.Sprintf("unix_date(%s) = %d", column, v.Word)
	case t.Kind == key.Timestamp && isRemote(instant(t, v)):
		return fmt.Sprintf("unix_micros(%s) = %d", column, v.Word)
	}
	return ""
}

// instant returns a date or a timestamp as a time in UTC.
func instant(t key.Type, v key.Value) time.Time {
	if t.Kind == key.Date {
		return time.Unix(0, 0).UTC().AddDate(0, 0, int(v.Word))
	}
	return time.UnixMicro(v.Word).UTC()
}

func isRemote(at time.Time) bool { return at.Year() <= 1900 || at.Year() > 9999 }

// is returns a test that is TRUE for one key, and FALSE or NULL for the others.
func (e keyExpr) is(k key.Key) string {
	tests := make([]string, len(k))
	for i, v := range k {
		if tests[i] = unusual(e.columns[i], e.types[i], v); tests[i] == "" {
			tests[i] = e.columns[i] + " = " + literal(e.types[i], v)
		}
	}
	return strings.Join(tests, " AND ")
}

// in is like is, for any of some keys.
func (e keyExpr) in(keys []key.Key) string {
	var tests, list []string
	for _, k := range keys {
		if len(k) == 1 && unusual("", e.types[0], k[0]) == "" {
			list = append(list, literal(e.types[0], k[0]))
		} else {
			tests = append(tests, e.is(k))
		}
	}
	if list != nil {
		tests = append(tests, e.columns[0]+" IN ("+commas(list)+")")
	}
	return anyOf(tests)
}

func (e keyExpr) hasNull() string {
	return strings.Join(each(e.columns, func(c string) string { return c + " IS NULL" }), " OR ")
}

// anyOf joins tests by OR. Spark recurses along such a chain, so a long one is written as a CASE.
func anyOf(tests []string) string {
	const longestChain = 16
	if len(tests) > longestChain {
		return choose(each(tests, func(test string) branch { return branch{test, "true"} }), "false")
	}
	return strings.Join(tests, br+"OR ")
}

// not is TRUE for exactly the rows for which a test is not.
func not(test string) string { return "(" + test + ") IS NOT TRUE" }

type branch struct{ when, then string }

func choose(branches []branch, otherwise string) string {
	if len(branches) == 0 {
		return otherwise
	}
	out := "CASE"
	for _, b := range branches {
		out += br + "WHEN " + b.when + " THEN " + b.then
	}
	return out + br + "ELSE " + otherwise + " END"
}

func array(numbers []int) string { return "array(" + commas(each(numbers, strconv.Itoa)) + ")" }

// pickSalt returns one of some salts by the hash of a row's columns. Unlike
// rand(), it gives the row the same salt when a task is run again.
func pickSalt(salts []int, columns []string) string {
	if len(salts) == 1 {
		return strconv.Itoa(salts[0])
	}
	return fmt.Sprintf("%s[pmod(xxhash64(%s), %d)]", array(salts), commas(columns), len(salts))
}

// commas joins items, breaking the line when it grows long.
func commas(items []string) string {
	const width = 72
	var out strings.Builder
	line := 0
	for i, item := range items {
		switch {
		case i == 0:
		case line+len(item) > width:
			out.WriteString("," + br)
			line = 0
		default:
			out.WriteString(", ")
		}
		out.WriteString(item)
		line += len(item) + len(", ")
	}
	return out.String()
}

// references returns the SQL for some columns of the relation with an alias.
func references(alias string, names []string) []string {
	return each(names, func(name string) string { return reference(append([]string{alias}, path(name)...)...) })
}

func each[T, U any](items []T, f func(T) U) []U {
	out := make([]U, len(items))
	for i, item := range items {
		out[i] = f(item)
	}
	return out
}
