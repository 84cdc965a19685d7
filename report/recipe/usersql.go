package recipe

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/auron/auron/sketch/column"
)

// sqlToken matches a string, a name in backticks, or any one character.
var sqlToken = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)'(?:[^'\\]|\\.|'')*'|"(?:[^"\\]|\\.|"")*"|` + "`(?:[^`]|``)*`|.")
})

// verbatim returns SQL that a user wrote, such that both versions of Spark read
// it as auron does: no ${x} is substituted, and a doubled quote is a quote.
func verbatim(sql string) string {
	return sqlToken().ReplaceAllStringFunc(strings.TrimSpace(sql), func(token string) string {
		mark := token[:1]
		switch {
		case len(token) == 1:
		case mark == "`":
			if name, _, _ := column.CutQuoted(token); needsEscapes(name) {
				return reference(name)
			}
		case mark == "'" || mark == `"`:
			return mark + strings.NewReplacer(`\\`, `\\`, `\`+mark, `\`+mark, mark+mark, `\`+mark, "${", `$\{`, "\n", `\n`).
				Replace(token[1:len(token)-1]) + mark
		}
		return token
	})
}

// Aggregate is a call of an aggregate or window function.
type Aggregate struct {
	function, arguments string
	// alias is the name that the user gave it, if any.
	alias string
}

func (a Aggregate) call() string { return a.function + "(" + verbatim(a.arguments) + ")" }

var callSyntax = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?is)^\s*(\w+)\s*\((.*)\)\s*(?:AS\b)?\s*(\w+|` + "`(?:[^`]|``)+`" + `)?\s*$`)
})

// ParseAggregates reads calls separated by commas, as in "sum(amount) AS total, count(*)".
func ParseAggregates(text string) ([]Aggregate, error) {
	items, ok := splitList(text)
	if !ok {
		return nil, fmt.Errorf("%q has a quote or a parenthesis that is not closed", text)
	}
	var aggregates []Aggregate
	for _, item := range items {
		m := callSyntax().FindStringSubmatch(item)
		if m != nil {
			_, ok = splitList(m[2])
		}
		if m == nil || !ok || needsEscapes(m[3]) {
			return nil, fmt.Errorf("%q is not one call with an optional name, such as sum(amount) AS total", strings.TrimSpace(item))
		}
		a := Aggregate{function: strings.ToLower(m[1]), arguments: strings.TrimSpace(m[2])}
		if m[3] != "" {
			a.alias = path(m[3])[0]
		}
		aggregates = append(aggregates, a)
	}
	return aggregates, nil
}

// splitList cuts SQL at its outermost commas, and reports whether all that opens closes.
func splitList(sql string) (items []string, balanced bool) {
	items = []string{""}
	depth := 0
	for _, token := range sqlToken().FindAllString(sql, -1) {
		switch token {
		case "(":
			depth++
		case ")":
			depth--
		}
		switch {
		case depth < 0 || token == "'" || token == `"` || token == "`":
			return nil, false
		case depth == 0 && token == ",":
			items = append(items, "")
		default:
			items[len(items)-1] += token
		}
	}
	return items, depth == 0
}

// named gives each aggregate that has no alias one such as sum_amount, which no column has.
func (p *program) named(aggregates []Aggregate) []Aggregate {
	for _, a := range aggregates {
		p.taken[strings.ToLower(a.alias)] = true
	}
	return each(aggregates, func(a Aggregate) Aggregate {
		if a.alias == "" {
			stem := strings.ToLower(strings.Join(words(a.function+" "+a.arguments), "_"))
			a.alias = stem
			for i := 2; p.taken[a.alias]; i++ {
				a.alias = stem + "_" + strconv.Itoa(i)
			}
			p.taken[a.alias] = true
		}
		return a
	})
}

// words returns the runs of ASCII letters and digits in a text.
func words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '_' || !isPlain("_"+string(r)) })
}
