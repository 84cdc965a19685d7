package recipe

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/auron/auron/report"
)

// skewPlan writes the program for an operation on one table, whose alias is "t".
type skewPlan struct {
	*program
	report.Advice
	job report.Job
	// rows names the rows that the operation reads.
	rows        string
	keyNames    []string
	key         keyExpr
	saltColumns []string
	aggregates  []Aggregate
	orderBy     string
}

func planSkew(r *report.Skew, a report.Advice, o Options) (*program, error) {
	k := r.Keys[0]
	s := skewPlan{program: newProgram(string(r.Job.Op), o.LeftName), Advice: a, job: r.Job, keyNames: k.Columns, orderBy: o.OrderBy}
	s.rows = s.read("table", o.LeftName, r.Table)
	s.key = keyExpr{references("t", k.Columns), k.Types}
	s.saltColumns = saltColumns("t", k, s.key.columns)
	if s.Partitions > 0 {
		s.settings = []setting{{shufflePartitions, strconv.Itoa(s.Partitions)}}
	} else {
		s.Partitions = k.Shuffle.Partitions
	}
	if o.Aggregates == nil {
		o.Aggregates = defaultAggregates(r.Job, k)
	}
	s.aggregates = s.named(o.Aggregates)
	switch a.Action {
	case report.None:
		s.say("No rewrite would help, so this is the plain operation.")
	case report.Filter:
		s.say("Rows with a placeholder or NULL for a key are dropped before the shuffle.")
		s.rows = s.add("rest", "", keep(s.rows, "t", not(s.key.in(keysOf(a.Keys)))))
	case report.Rewrite:
		if r.Job.Op == report.Agg {
			s.Keys = hotInPieces(k)
		}
	case report.Partitioner:
		s.say("The largest keys are packed onto partitions of their own, and the others are hashed over the rest.",
			"A partitioner cannot split a key: all of a key's rows still go to one task.")
		s.partitioner = newPartitioner(s.Advice, k.Types)
	}
	var err error
	switch r.Job.Op {
	case report.Shuffle, report.Write:
		err = s.shuffle()
	case report.Window:
		err = s.window()
	default:
		err = s.group()
	}
	return s.program, err
}

// hotInPieces returns the hot keys with salts that count from zero.
func hotInPieces(k report.Key) []report.Placement {
	return each(hotGroups(k), func(g report.Group) report.Placement {
		p := report.Placement{Value: g.Value}
		for salt := range max(2, g.Salt) {
			p.Salts = append(p.Salts, salt)
		}
		return p
	})
}

func hotGroups(k report.Key) []report.Group {
	return slices.DeleteFunc(slices.Clone(k.Top), func(g report.Group) bool { return !g.Hot })
}

func defaultAggregates(job report.Job, k report.Key) []Aggregate {
	switch {
	case job.Op == report.Distinct:
		return nil
	case job.Op == report.Collect:
		value := slices.Concat(k.SaltColumns, k.Columns)[0]
		return []Aggregate{{function: "collect_set", arguments: quote(path(value)...)}}
	case job.Ordered:
		return []Aggregate{{function: "row_number"}}
	}
	return []Aggregate{{function: "count", arguments: "*"}}
}

func (s *skewPlan) table() relation { return relation{name: s.rows, alias: "t"} }

// salt returns the expression of a row's salt, hashed from some of its columns.
func (s *skewPlan) salt(columns []string) string {
	return choose(each(s.Keys, func(p report.Placement) branch {
		return branch{s.key.is(p.Key), pickSalt(p.Salts, columns)}
	}), "0")
}

// shuffle is the recipe for the operations that only move rows.
func (s *skewPlan) shuffle() error {
	q := query{from: s.table(), distribute: s.key.columns, partitions: s.Partitions}
	switch {
	case s.Action == report.Salt:
		s.say("Each hot key is cut into pieces by a salt, so its rows end in several tasks.")
		q.distribute = append(slices.Clone(q.distribute), s.salt(s.saltColumns))
	case s.Action == report.Partitioner:
		q.distribute = []string{s.partitioner.route(s.key)}
	case s.Action == report.Broadcast:
		s.say("The table is marked for broadcast, so that a join with it shuffles nothing.")
		q.distribute, q.from.broadcast = nil, true
	case s.Action == report.Repartition && s.settings == nil:
		if slices.ContainsFunc(s.keyNames, needsEscapes) {
			return errors.New("the REBALANCE hint cannot name a column that has ${ or a control character: use --remedy salt")
		}
		s.say("AQE splits the heavy reducers, and merges the light ones.")
		s.settings = []setting{{adaptive, "true"}, {advisorySize, size(s.job.TargetSize)}}
		q.distribute, q.rebalance = nil, each(s.keyNames, func(name string) string { return quote(path(name)...) })
	}
	if s.job.Op == report.Write {
		s.say("Write the result partitioned by the key.")
	} else if s.Action == report.Salt {
		s.say("A join must salt both of its sides: auron join writes that.")
	}
	s.result = []query{q}
	return nil
}

func (s *skewPlan) window() error {
	if s.job.Ordered && s.orderBy == "" {
		return errors.New("the window's order is not known: give it with --order-by")
	}
	by := s.key.columns
	switch s.Action {
	case report.Salt:
		return errors.New("a salt would change the result of a window")
	case report.Partitioner:
		by = append([]string{s.partitioner.route(s.key)}, by...)
		s.rows = s.add("routed", "", query{from: s.table(), distribute: by[:1], partitions: s.Partitions})
	case report.Rewrite:
		if s.job.Ordered {
			return errors.New("a window with an order cannot be aggregated and joined back")
		}
		s.joinBack()
	}
	over := "PARTITION BY " + strings.Join(by, ", ")
	if s.orderBy != "" {
		over += " ORDER BY " + verbatim(s.orderBy)
	}
	q := query{from: s.table(), columns: []string{"t.*"}}
	for _, a := range s.aggregates {
		q.columns = append(q.columns, fmt.Sprintf("%s OVER (%s) AS %s", a.call(), over, quote(a.alias)))
	}
	s.result = append([]query{q}, s.result...)
	return nil
}

// joinBack adds the result for the hot keys, and leaves only the others to the window.
func (s *skewPlan) joinBack() {
	s.say("The hot keys are aggregated with GROUP BY, and the results are broadcast back to their rows.",
		"The other keys go through the window.")
	isHot := s.key.in(keysOf(s.Keys))
	hot := relation{name: s.add("hot", "", keep(s.rows, "t", isHot)), alias: "t"}
	totals, back := query{from: hot}, query{from: hot, columns: []string{"t.*"}}
	var on []string
	for i, column := range s.key.columns {
		name := s.keyHelper(i)
		totals.groups, on = append(totals.groups, column+" AS "+name), append(on, column+" <=> h."+name)
	}
	for _, a := range s.aggregates {
		totals.columns = append(totals.columns, a.call()+" AS "+quote(a.alias))
		back.columns = append(back.columns, "h."+quote(a.alias))
	}
	sent := relation{name: s.add("totals", "", totals), alias: "h", broadcast: true}
	back.joins = []joined{{report.Inner, sent, strings.Join(on, " AND ")}}
	s.result = append(s.result, back)
	s.rows = s.add("rest", "", keep(s.rows, "t", not(isHot)))
}
