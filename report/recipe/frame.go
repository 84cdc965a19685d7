package recipe

import (
	"fmt"
	"strings"

	"github.com/auron/auron/report"
)

// frames writes queries with the DataFrame API, which is nearly the same in Python and Scala.
type frames struct {
	// str returns the literal of a string, which may have several lines.
	str func(string) string
	// variable returns the name of an input or a step.
	variable func(string) string
	// tab is one level of indentation, and functions what goes before expr and broadcast.
	tab, functions string
}

var frameJoins = map[report.How]string{report.Semi: "left_semi", report.Anti: "left_anti"}

// call returns a call, with its arguments on lines of their own if they are long.
func (f frames) call(function string, arguments ...string) string {
	const width = 80
	if line := function + "(" + strings.Join(arguments, ", ") + ")"; len(line) <= width && !strings.Contains(line, "\n") {
		return line
	}
	return function + "(" + indent("\n"+strings.Join(arguments, ",\n"), f.tab) + "\n)"
}

func (f frames) expr(sql string) string { return f.call(f.functions+"expr", f.str(sql)) }

func (f frames) relation(r relation) string {
	code := f.variable(r.name) + `.alias("` + r.alias + `")`
	if r.explode != "" {
		code += f.call(".selectExpr", `"*"`, f.str("explode("+r.explode+") AS "+r.as))
	}
	if r.broadcast {
		code = f.call(f.functions+"broadcast", code)
	}
	return code
}

// query returns an expression with a method on each line.
func (f frames) query(q query) string {
	chain := []string{f.relation(q.from)}
	add := func(method string, arguments ...string) { chain = append(chain, f.call(method, arguments...)) }
	for _, j := range q.joins {
		how, ok := frameJoins[j.how]
		if !ok {
			how = string(j.how)
		}
		add(".join", f.relation(j.relation), f.expr(j.on), f.str(how))
	}
	if q.where != "" {
		add(".where", f.str(q.where))
	}
	switch {
	case q.groups != nil && len(q.columns) > 0:
		add(".groupBy", each(q.groups, f.expr)...)
		add(".agg", each(q.columns, f.expr)...)
	case q.groups != nil:
		add(".selectExpr", each(q.groups, f.str)...)
		add(".distinct")
	case q.columns != nil:
		add(".selectExpr", each(q.columns, f.str)...)
	}
	if q.distribute != nil {
		add(".repartition", append([]string{fmt.Sprint(q.partitions)}, each(q.distribute, f.expr)...)...)
	}
	if line := strings.Join(chain, ""); len(line) <= 72 && !strings.Contains(line, "\n") {
		return line
	}
	return strings.Join(chain, "\n")
}

// statement is a line of a function's body. If it has a name, it defines that.
type statement struct{ name, about, code string }

// body returns the statements of a program, and the expression of its result.
func (f frames) body(p *program) (body []statement, result string) {
	for _, s := range p.steps {
		body = append(body, statement{f.variable(s.name), s.about, f.query(s.query)})
	}
	switch q := p.result[0]; {
	case q.rebalance != nil:
		rows, view := f.variable(q.from.name), p.helper("rebalanced")
		body = append(body, statement{"", "Spark 3.5 takes the columns of this hint only in SQL.", f.call(rows+".createOrReplaceTempView", f.str(view))})
		return body, f.call(rows+".sparkSession.sql", f.str("SELECT "+q.rebalanceHint()+"* FROM "+view))
	case len(p.result) == 1:
		return body, f.query(q)
	}
	for i, q := range p.result {
		name := f.variable(fmt.Sprint("part_", i+1))
		if body = append(body, statement{name: name, code: f.query(q)}); i == 0 {
			result = name
		} else {
			result += ".union(" + name + ")"
		}
	}
	return body, result
}

// load returns the expression that reads a table. list formats several paths as arguments.
func (f frames) load(t report.Table, list string) string {
	paths := each(locations(t), sparkPath)
	reader, arguments := "spark.read.format("+f.str(t.Format)+")", strings.Join(each(paths, f.str), ", ")
	if len(paths) > 1 {
		arguments = fmt.Sprintf(list, arguments)
	} else if base := beforeGlob(paths[0]); base != paths[0] { // the folders below it are partition columns
		reader += `.option("basePath", ` + f.str(base) + ")"
	}
	return reader + ".load(" + arguments + ")"
}

// lines splits a string where it goes on to a new line, leaving a space there.
func lines(s string) []string { return strings.Split(strings.ReplaceAll(s, br, " "+br), br) }
