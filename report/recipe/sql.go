package recipe

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/auron/auron/report"
)

var joinWords = map[report.How]string{
	report.Inner: "JOIN", report.LeftOuter: "LEFT JOIN", report.RightOuter: "RIGHT JOIN",
	report.FullOuter: "FULL OUTER JOIN", report.Semi: "LEFT SEMI JOIN", report.Anti: "LEFT ANTI JOIN",
}

// sql returns the program as one statement.
func (p *program) sql() string {
	var out text
	out.comment("-- ", p.about...)
	for _, s := range p.settings {
		out.line("-- Run with %s=%s", s.name, s.value)
	}
	for i, s := range p.steps {
		out.comment("-- ", s.about)
		opening, closing := "", "),"
		if i == 0 {
			opening = "WITH "
		}
		if i == len(p.steps)-1 {
			closing = ")"
		}
		out.line("%s%s AS (", opening, p.helper(s.name))
		out.indented("  ", p.selectLines(s.query))
		out.line("%s", closing)
	}
	for i, q := range p.result {
		if i > 0 {
			out.line("UNION ALL")
		}
		out.indented("", p.selectLines(q))
	}
	return out.String()
}

func (p *program) selectLines(q query) []string {
	head := "SELECT "
	for _, r := range append(each(q.joins, func(j joined) relation { return j.relation }), q.from) {
		if r.broadcast {
			head += "/*+ BROADCAST(" + r.alias + ") */ "
		}
	}
	head += q.rebalanceHint()
	columns := slices.Concat(q.groups, q.columns)
	if len(columns) == 0 {
		columns = []string{"*"}
	}
	clauses := []string{head + commas(columns), "FROM " + p.sqlRelation(q.from)}
	for _, j := range q.joins {
		clauses = append(clauses, joinWords[j.how]+" "+p.sqlRelation(j.relation)+br+"ON "+j.on)
	}
	if q.where != "" {
		clauses = append(clauses, "WHERE "+q.where)
	}
	if q.groups != nil {
		ordinals := make([]string, len(q.groups))
		for i := range ordinals {
			ordinals[i] = strconv.Itoa(i + 1)
		}
		clauses = append(clauses, "GROUP BY "+commas(ordinals))
	}
	if q.distribute != nil {
		clauses = append(clauses, "DISTRIBUTE BY "+strings.Join(q.distribute, ", "))
	}
	var lines []string
	for _, clause := range clauses {
		lines = append(lines, strings.Split(strings.ReplaceAll(clause, br, br+"  "), br)...)
	}
	return lines
}

func (q query) rebalanceHint() string {
	if q.rebalance == nil {
		return ""
	}
	return "/*+ REBALANCE(" + strings.Join(q.rebalance, ", ") + ") */ "
}

func (p *program) sqlRelation(r relation) string {
	name := p.helper(r.name)
	if i := slices.IndexFunc(p.inputs, func(in input) bool { return in.name == r.name }); i >= 0 {
		name = reference(path(p.inputs[i].view)...)
	}
	if r.explode == "" {
		return name + " " + r.alias
	}
	return fmt.Sprintf("(%s %s CROSS JOIN LATERAL explode(%s) AS %s_salts(%s))", name, r.alias, r.explode, r.alias, r.as)
}
