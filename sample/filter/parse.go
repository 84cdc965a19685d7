// Package filter parses SQL row filters, judges them against statistics, and
// applies them to rows.
//
// A row passes only if the filter is TRUE for it. The parser pushes each NOT
// down to the comparisons, where it is exact under SQL's three-valued logic;
// after that, NULL and FALSE need not be told apart.
package filter

import (
	"fmt"
	"slices"
	"strings"

	"github.com/auron/auron/sketch/column"
)

// maxDepth is how deep parentheses and NOTs may nest.
const maxDepth = 200

// Filter is a parsed filter.
type Filter struct {
	// Columns are those that it refers to.
	Columns []column.Path
	root    expression
}

// expression is a junction, comparison, membership or nullness.
type expression any

type junction struct {
	all   bool // AND, and not OR
	parts []expression
}

// outcomes says whether a comparison holds when the left side is less than,
// equal to and greater than the right.
type outcomes [3]bool

func (o outcomes) not() outcomes     { return outcomes{!o[0], !o[1], !o[2]} }
func (o outcomes) swapped() outcomes { return outcomes{o[2], o[1], o[0]} }

var (
	equal     = outcomes{false, true, false}
	atMost    = outcomes{true, true, false}
	atLeast   = outcomes{false, true, true}
	operators = map[string]outcomes{
		"=": equal, "==": equal, "!=": equal.not(), "<>": equal.not(),
		"<=": atMost, ">": atMost.not(), ">=": atLeast, "<": atLeast.not(),
	}
)

type comparison struct {
	left, right operand
	holds       outcomes
}

type membership struct {
	subject operand
	list    []operand
	negated bool
}

type nullness struct {
	subject operand
	isNull  bool
}

type operandKind uint8

const (
	columnOperand operandKind = iota
	nullLiteral
	booleanLiteral
	numberLiteral
	textLiteral
	instantLiteral // text after DATE or TIMESTAMP
)

type operand struct {
	kind   operandKind
	text   string
	column int // in Filter.Columns
}

type parser struct {
	*Filter
	tokens []token
	depth  int
	err    error
}

// Parse reads a filter: comparisons, IN, BETWEEN and IS NULL, joined by AND,
// OR, NOT and parentheses.
func Parse(source string) (*Filter, error) {
	tokens, err := lex(source)
	if err != nil {
		return nil, err
	}
	p := parser{Filter: new(Filter), tokens: tokens}
	if p.root = p.or(false); p.tokens[0].kind != end {
		p.fail("AND, OR or the end")
	}
	return p.Filter, p.err
}

// fail records the first error and drops the remaining tokens, which ends the parse.
func (p *parser) fail(wanted string) {
	if p.err == nil {
		p.err = fmt.Errorf("expected %s, found %s", wanted, p.tokens[0])
	}
	p.tokens = p.tokens[len(p.tokens)-1:]
}

// accept takes the next token if it is the given keyword or symbol.
func (p *parser) accept(s string) bool {
	t := p.tokens[0]
	if t.kind != word && t.kind != symbol || !strings.EqualFold(t.text, s) {
		return false
	}
	p.tokens = p.tokens[1:]
	return true
}

func (p *parser) expect(s string) {
	if !p.accept(s) {
		p.fail(s)
	}
}

func (p *parser) or(negated bool) expression  { return p.list("OR", negated, p.and) }
func (p *parser) and(negated bool) expression { return p.list("AND", negated, p.unary) }

func (p *parser) list(joiner string, negated bool, part func(bool) expression) expression {
	parts := []expression{part(negated)}
	for p.accept(joiner) {
		parts = append(parts, part(negated))
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return junction{(joiner == "AND") != negated, parts}
}

func (p *parser) unary(negated bool) expression {
	if p.depth++; p.depth > maxDepth {
		p.fail(fmt.Sprintf("at most %d levels of nesting", maxDepth))
	}
	defer func() { p.depth-- }()
	switch {
	case p.accept("NOT"):
		return p.unary(!negated)
	case p.accept("("):
		defer p.expect(")")
		return p.or(negated)
	}
	return p.predicate(p.operand(), negated)
}

func compare(left, right operand, holds outcomes, negated bool) expression {
	if negated {
		holds = holds.not()
	}
	return comparison{left, right, holds}
}

// same is left <=> right, which is never NULL.
func same(left, right operand, negated bool) expression {
	if negated {
		return junction{false, []expression{
			comparison{left, right, equal.not()},
			junction{true, []expression{nullness{left, true}, nullness{right, false}}},
			junction{true, []expression{nullness{left, false}, nullness{right, true}}},
		}}
	}
	bothNull := junction{true, []expression{nullness{left, true}, nullness{right, true}}}
	return junction{false, []expression{comparison{left, right, equal}, bothNull}}
}

func (p *parser) predicate(left operand, negated bool) expression {
	if holds, ok := operators[p.tokens[0].text]; ok && p.tokens[0].kind == symbol {
		p.tokens = p.tokens[1:]
		return compare(left, p.operand(), holds, negated)
	}
	if p.accept("<=>") {
		return same(left, p.operand(), negated)
	}
	if p.accept("IS") {
		return p.is(left, negated != p.accept("NOT"))
	}
	not := p.accept("NOT")
	switch negated = negated != not; {
	case p.accept("IN"):
		p.expect("(")
		list := []operand{p.operand()}
		for p.accept(",") {
			list = append(list, p.operand())
		}
		p.expect(")")
		return membership{left, list, negated}
	case p.accept("BETWEEN"):
		low := compare(left, p.operand(), atLeast, negated)
		p.expect("AND")
		return junction{!negated, []expression{low, compare(left, p.operand(), atMost, negated)}}
	case not:
		p.fail("IN or BETWEEN")
	}
	if next := p.tokens[0]; next.kind != end && !slices.Contains([]string{"AND", "OR", ")"}, strings.ToUpper(next.text)) {
		p.fail("a comparison, IN, BETWEEN or IS NULL")
	}
	return compare(left, operand{kind: booleanLiteral, text: "true"}, equal, negated)
}

func (p *parser) is(left operand, negated bool) expression {
	switch {
	case p.accept("NULL"):
		return nullness{left, !negated}
	case p.accept("TRUE"):
		return same(left, operand{kind: booleanLiteral, text: "true"}, negated)
	case p.accept("FALSE"):
		return same(left, operand{kind: booleanLiteral, text: "false"}, negated)
	case p.accept("DISTINCT"):
		p.expect("FROM")
		return same(left, p.operand(), !negated)
	}
	p.fail("NULL")
	return nil
}

func (p *parser) operand() operand {
	sign := ""
	if p.accept("-") {
		sign = "-"
	} else if p.accept("+") {
		sign = "+"
	}
	t, keyword := p.tokens[0], ""
	if t.kind == word {
		keyword = strings.ToUpper(t.text)
	}
	o, length := operand{text: sign + t.text}, 1
	switch {
	case t.kind == number:
		o.kind = numberLiteral
	case sign != "":
		p.fail("a number")
		return o
	case t.kind == text:
		o.kind = textLiteral
	case keyword == "NULL":
		o.kind = nullLiteral
	case keyword == "TRUE", keyword == "FALSE":
		o.kind = booleanLiteral
	case slices.Contains([]string{"DATE", "TIMESTAMP", "TIMESTAMP_NTZ"}, keyword) && p.tokens[1].kind == text:
		o, length = operand{kind: instantLiteral, text: p.tokens[1].text}, 2
	default:
		return p.column()
	}
	p.tokens = p.tokens[length:]
	return o
}

func (p *parser) column() operand {
	var path column.Path
	for more := true; more; more = p.accept(".") {
		t := p.tokens[0]
		if t.kind != word && t.kind != quotedName {
			p.fail("a column or a value")
			return operand{}
		}
		path, p.tokens = append(path, t.text), p.tokens[1:]
	}
	at := slices.IndexFunc(p.Columns, func(c column.Path) bool { return slices.Equal(c, path) })
	if at < 0 {
		at, p.Columns = len(p.Columns), append(p.Columns, path)
	}
	return operand{kind: columnOperand, text: path.String(), column: at}
}
