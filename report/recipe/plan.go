package recipe

import (
	"slices"
	"strconv"
	"strings"

	"github.com/auron/auron/report"
)

// program is a recipe in no particular language. Its expressions are Spark SQL.
type program struct {
	// title names it, in words.
	title []string
	// about is its opening comment. A comment never holds a user's text.
	about    []string
	settings []setting
	inputs   []input
	steps    []step
	// result is the union of these, duplicates kept.
	result []query
	// partitioner is set if the recipe has a form for RDDs too.
	partitioner *partitioner
	// taken holds, in lower case, the names that helpers must not have.
	taken map[string]bool
}

// input is a table: a view in SQL, and a parameter in the other languages.
type input struct {
	name, view string
	table      report.Table
}

// step is a named query.
type step struct {
	name, about string
	query
}

// relation is an input or a step, under an alias.
type relation struct {
	name, alias string
	broadcast   bool
	// explode, if set, is an array. Each row is repeated for each of its
	// elements, in the column named as, which alias.* leaves out.
	explode, as string
}

type joined struct {
	how report.How
	relation
	on string
}

// query is one SELECT.
type query struct {
	from  relation
	joins []joined
	where string
	// groups, if any, are grouped by and come before the columns.
	groups, columns []string
	// distribute has the expressions by which the rows are shuffled, into the given partitions.
	distribute []string
	partitions int
	// rebalance has the columns of a REBALANCE hint.
	rebalance []string
}

type setting struct{ name, value string }

const shufflePartitions = "spark.sql.shuffle.partitions"

func newProgram(title ...string) *program {
	return &program{title: title, taken: map[string]bool{}}
}

// read adds an input, and returns the name of its rows that pass the table's filter.
func (p *program) read(name, view string, t report.Table) string {
	p.inputs = append(p.inputs, input{name, view, t})
	for _, taken := range slices.Concat(t.Columns, []string{view}) {
		p.taken[strings.ToLower(taken)] = true
	}
	if t.Where == "" {
		return name
	}
	return p.add(name+"_kept", "", keep(name, name[:1], verbatim(t.Where)))
}

// helper returns a name for a helper column or view that none of the user's has.
func (p *program) helper(word string) string {
	name := "auron_" + word
	for i := 2; p.taken[name]; i++ {
		name = "auron_" + word + "_" + strconv.Itoa(i)
	}
	return name
}

func (p *program) keyHelper(column int) string { return p.helper("key_" + strconv.Itoa(column+1)) }

// add adds a step, unless it is there already, and returns its name.
func (p *program) add(name, about string, q query) string {
	if !slices.ContainsFunc(p.steps, func(s step) bool { return s.name == name }) {
		p.steps = append(p.steps, step{name, about, q})
	}
	return name
}

func (p *program) say(sentences ...string) { p.about = append(p.about, sentences...) }

// keep is the query for the rows of a relation that pass a test.
func keep(name, alias, where string) query {
	return query{from: relation{name: name, alias: alias}, where: where}
}
