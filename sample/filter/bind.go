package filter

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/auron/auron/sketch/key"
)

// Predicate is a filter whose columns have types. It keeps buffers, so each
// goroutine needs its own.
type Predicate interface {
	// Judge tells which rows pass, given the statistics of each column.
	Judge(stats []Stats) Verdict
	// Apply sets pass[i] to 1 if row i of the columns passes, and else to 0.
	Apply(columns []key.Vector, pass []byte)
}

// Bind gives the filter's Columns their types. A nil type is one that is not
// yet known: such a Predicate can judge, but not be applied.
func (f *Filter) Bind(types []*key.Type) (Predicate, error) { return binder(types).bind(f.root) }

type binder []*key.Type

func (b binder) bind(e expression) (Predicate, error) {
	switch e := e.(type) {
	case junction:
		j := &joined{all: e.all}
		for _, part := range e.parts {
			p, err := b.bind(part)
			if err != nil {
				return nil, err
			}
			j.parts = append(j.parts, p)
		}
		return j, nil
	case nullness:
		if e.subject.kind != columnOperand {
			return always((e.subject.kind == nullLiteral) == e.isNull), nil
		}
		return nullTest(e.subject.column, e.isNull), nil
	case membership:
		return b.bindMembership(e)
	}
	return b.bindComparison(e.(comparison))
}

func (b binder) bindComparison(c comparison) (Predicate, error) {
	if c.left.kind != columnOperand {
		c = comparison{c.right, c.left, c.holds.swapped()}
	}
	switch {
	case c.left.kind == nullLiteral || c.right.kind == nullLiteral:
		return always(false), nil
	case c.left.kind != columnOperand:
		return compareLiterals(c)
	case b[c.left.column] == nil || c.right.kind == columnOperand && b[c.right.column] == nil:
		return constant(Some), nil
	case c.right.kind == columnOperand:
		return b.bindPair(c)
	}
	t := *b[c.left.column]
	value, place, err := locate(t, c.left, c.right)
	if err != nil {
		return nil, err
	}
	holds := c.holds
	switch place {
	case justAbove:
		holds[1] = holds[0]
	case aboveAll:
		holds = outcomes{holds[0], holds[0], holds[0]}
	case belowAll:
		holds = outcomes{holds[2], holds[2], holds[2]}
	}
	if holds[0] == holds[1] && holds[1] == holds[2] {
		if holds[0] {
			return nullTest(c.left.column, false), nil
		}
		return always(false), nil
	}
	if t.IsBytes() && holds[0] == holds[2] { // ids often start alike, so a hash tells them apart sooner than their order
		return &columnTest{column: c.left.column, test: newAmong(t, []key.Value{value}, holds[0])}, nil
	}
	return &columnTest{column: c.left.column, test: &comparedTo{t: t, value: value, holds: holds}}, nil
}

// compareLiterals settles a comparison such as the 1 = 1 of generated filters.
func compareLiterals(c comparison) (Predicate, error) {
	order := strings.Compare(c.left.text, c.right.text)
	switch numbers := (key.Type{Kind: key.Decimal}); {
	case c.left.kind != c.right.kind || c.left.kind == instantLiteral:
		return nil, fmt.Errorf("neither %q nor %q is a column: put odd column names in backticks", c.right.text, c.left.text)
	case c.left.kind == booleanLiteral:
		order = strings.Compare(strings.ToLower(c.left.text), strings.ToLower(c.right.text))
	case c.left.kind == textLiteral && order != 0:
		// In other dialects "a" = 'b' compares a column, so this is a mistake that would pass no rows.
		return nil, fmt.Errorf("%q and %q are both strings: put odd column names in backticks", c.right.text, c.left.text)
	case c.left.kind == numberLiteral:
		left, leftOK := numbers.ParseRat(c.left.text)
		right, rightOK := numbers.ParseRat(c.right.text)
		if !leftOK || !rightOK {
			return nil, fmt.Errorf("%s or %s is out of range", c.right.text, c.left.text)
		}
		order = left.Cmp(right)
	}
	return always(c.holds[order+1]), nil
}

func (b binder) bindPair(c comparison) (Predicate, error) {
	p := &pair{columns: [2]int{c.left.column, c.right.column}, holds: c.holds}
	p.types = [2]key.Type{*b[c.left.column], *b[c.right.column]}
	numeric := func(t key.Type) bool { return t.IsExact() || t.IsFloat() }
	var ok bool
	if p.common, ok = key.Widen(p.types[0], p.types[1]); ok {
		return p, nil
	}
	if numeric(p.types[0]) && numeric(p.types[1]) && (p.types[0].IsFloat() || p.types[1].IsFloat()) {
		p.common = key.Type{Kind: key.Double}
		return p, nil
	}
	if min(p.types[0].Kind, p.types[1].Kind) == key.Date && max(p.types[0].Kind, p.types[1].Kind) == key.Timestamp {
		p.common = key.Type{Kind: key.Timestamp}
		return p, nil
	}
	return nil, fmt.Errorf("cannot compare %s (%s) with %s (%s)", c.left.text, p.types[0], c.right.text, p.types[1])
}

func (b binder) bindMembership(m membership) (Predicate, error) {
	isLiteral := func(o operand) bool { return o.kind != columnOperand && o.kind != nullLiteral }
	if m.subject.kind != columnOperand || b[m.subject.column] == nil ||
		slices.ContainsFunc(m.list, func(o operand) bool { return !isLiteral(o) }) {
		expanded := junction{all: m.negated}
		for _, item := range m.list {
			expanded.parts = append(expanded.parts, compare(m.subject, item, equal, m.negated))
		}
		return b.bind(expanded)
	}
	t := *b[m.subject.column]
	var values []key.Value
	for _, item := range m.list {
		value, place, err := locate(t, m.subject, item)
		if err != nil {
			return nil, err
		}
		if place == exactly {
			values = append(values, value)
		}
	}
	return &columnTest{column: m.subject.column, test: newAmong(t, values, m.negated)}, nil
}

// place is where a literal lies in relation to a value of a column's type.
type place uint8

const (
	exactly   place = iota
	justAbove       // between the value and the next one
	aboveAll
	belowAll
)

// locate places a literal among the values of a column's type.
func locate(t key.Type, subject, literal operand) (key.Value, place, error) {
	suits := literal.kind == textLiteral ||
		literal.kind == numberLiteral && (t.IsExact() || t.IsFloat()) ||
		literal.kind == booleanLiteral && t.Kind == key.Boolean ||
		literal.kind == instantLiteral && t.IsInstant()
	switch {
	case t.Kind == key.Void:
		return key.Null, aboveAll, nil
	case !suits && t.IsBytes() && t.Kind != key.Decimal:
		return key.Null, 0, fmt.Errorf("%s is a %s: compare it with '%s', in quotes", subject.text, t, literal.text)
	case !suits:
		return key.Null, 0, fmt.Errorf("cannot compare %s (%s) with %s", subject.text, t, literal.text)
	case t.IsFloat(): // Spark compares as doubles, so the float 0.1 is not 0.1
		t = key.Type{Kind: key.Double}
	case t.Kind == key.Binary:
		t = key.Type{Kind: key.String}
	case t.IsExact() || t.IsInstant() || t.Kind == key.Time:
		return locateExact(t, subject, literal)
	}
	v, err := t.Parse(literal.text)
	if err != nil {
		return v, 0, fmt.Errorf("comparing %s: %w", subject.text, err)
	}
	return v, exactly, nil
}

func locateExact(t key.Type, subject, literal operand) (key.Value, place, error) {
	r, ok := t.ParseRat(literal.text)
	if !ok {
		return key.Null, 0, fmt.Errorf("comparing %s: %s is not a valid %s", subject.text, strconv.Quote(literal.text), t)
	}
	unscaled, exact := t.Floor(r)
	v, fits := t.FromUnscaled(unscaled)
	switch {
	case !fits && r.Sign() > 0:
		return v, aboveAll, nil
	case !fits:
		return v, belowAll, nil
	case exact, t.Kind == key.Date && literal.kind == textLiteral: // Spark casts the text to a date, dropping its time
		return v, exactly, nil
	}
	return v, justAbove, nil
}
