package recipe

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/auron/auron/report"
)

// merges has, for each aggregate that can be computed in pieces, how their results combine.
var merges = map[string]string{
	"count": "sum(%s)", "count_if": "sum(%s)", "sum": "sum(%s)", "min": "min(%s)", "max": "max(%s)",
	"bool_and": "bool_and(%s)", "every": "every(%s)", "bool_or": "bool_or(%s)", "any": "any(%s)", "some": "some(%s)",
	"bit_and": "bit_and(%s)", "bit_or": "bit_or(%s)", "bit_xor": "bit_xor(%s)",
	"collect_list": "flatten(collect_list(%s))", "array_agg": "flatten(collect_list(%s))", "collect_set": "flatten(collect_list(%s))",
}

// distinctValue returns the value whose duplicates an aggregate ignores, if there is one.
func (a Aggregate) distinctValue() (string, bool) {
	const word = "distinct"
	if text := a.arguments; len(text) > len(word) && strings.EqualFold(text[:len(word)], word) && !isPlain(text[:len(word)+1]) {
		return strings.TrimSpace(text[len(word):]), true
	}
	return a.arguments, a.function == "collect_set"
}

// group is the recipe for the operations that return a row for each key.
func (s *skewPlan) group() error {
	switch {
	case s.Action == report.Rewrite && s.job.Op != report.Agg:
		return s.deduplicate()
	case s.Action == report.Salt || s.Action == report.Rewrite:
		return s.twoPhases()
	case s.Action == report.Partitioner:
		// Grouping by the route as well tells Spark that no second shuffle is needed.
		route := s.helper("route")
		with := s.add("with_route", "", query{from: s.table(), columns: []string{"*", s.partitioner.route(s.key) + " AS " + route}})
		s.rows = s.add("routed", "", query{from: relation{name: with, alias: "t"}, distribute: []string{route}, partitions: s.Partitions})
		s.present(query{from: s.table(), groups: append(s.groups(), route), columns: s.calls()}, true)
	default:
		s.present(query{from: s.table(), groups: s.groups(), columns: s.calls()}, false)
	}
	return nil
}

func (s *skewPlan) calls() []string {
	return each(s.aggregates, func(a Aggregate) string { return a.call() + " AS " + quote(a.alias) })
}

// renamed reports whether the key's columns go by helper names until the end: fields
// of two structs may have one name, and Spark 3.5 loses the name of an IDENTIFIER.
func (s *skewPlan) renamed() bool {
	return slices.ContainsFunc(s.keyNames, func(name string) bool { return len(path(name)) > 1 || needsEscapes(name) })
}

// groups returns the key's columns for a first grouping.
func (s *skewPlan) groups() []string {
	groups := slices.Clone(s.key.columns)
	if s.renamed() {
		for i := range groups {
			groups[i] += " AS " + s.keyHelper(i)
		}
	}
	return groups
}

// grouped returns the key's columns after it, under the alias "p".
func (s *skewPlan) grouped() []string {
	keys := references("p", s.keyNames)
	if s.renamed() {
		for i := range keys {
			keys[i] = "p." + s.keyHelper(i)
		}
	}
	return keys
}

// present makes the last grouping the result, with the key's columns under
// their own names. helpers says that it has more columns, to be left out.
func (s *skewPlan) present(q query, helpers bool) {
	if helpers || s.renamed() {
		keys := s.grouped()
		names := each(s.keyNames, func(name string) string { return path(name)[len(path(name))-1] })
		switch {
		case slices.ContainsFunc(names, needsEscapes): // an alias has no escapes, but a field's name is a string
			for i := range keys {
				keys[i] = sqlString(names[i]) + ", " + keys[i]
			}
			keys = []string{"inline(array(named_struct(" + commas(keys) + ")))"}
		case s.renamed():
			for i := range keys {
				keys[i] += " AS " + quote(names[i])
			}
		}
		q = query{
			from:    relation{name: s.add("grouped", "", q), alias: "p"},
			columns: append(keys, each(s.aggregates, func(a Aggregate) string { return "p." + quote(a.alias) })...),
		}
	}
	s.result = []query{q}
}

// regroup groups by the key and more, with the first columns, and then by the key, with the second.
func (s *skewPlan) regroup(more, first, second []string) {
	partial := s.add("partial", "", query{from: s.table(), groups: append(s.groups(), more...), columns: first})
	s.present(query{from: relation{name: partial, alias: "p"}, groups: s.grouped(), columns: second}, false)
}

// twoPhases aggregates by the key and a salt, and then by the key.
func (s *skewPlan) twoPhases() error {
	s.say("The hot keys are aggregated in pieces, by a salt, and a second aggregation combines the pieces.")
	var distinct, first, second []string
	for i, a := range s.aggregates {
		merge, ok := merges[a.function]
		if !ok {
			return fmt.Errorf("%s cannot be computed exactly in two phases; sum, count, min, max, collect_list and collect_set can", a.function)
		}
		if value, ok := a.distinctValue(); ok && !slices.Contains(distinct, verbatim(value)) {
			distinct = append(distinct, verbatim(value))
		}
		part := s.helper("part_" + strconv.Itoa(i+1))
		first, second = append(first, a.call()+" AS "+part), append(second, fmt.Sprintf(merge, "p."+part)+" AS "+quote(a.alias))
	}
	columns := s.saltColumns
	switch len(distinct) {
	case 0:
	case 1:
		s.say("The salt is hashed from the distinct value, so that no value is in two pieces.")
		columns = distinct
	default:
		return fmt.Errorf("two phases can keep the values of one column distinct, but not those of %s", strings.Join(distinct, " and "))
	}
	s.regroup([]string{s.salt(columns) + " AS " + s.helper("salt")}, first, second)
	return nil
}

// deduplicate groups by the key and the values, and then by the key.
func (s *skewPlan) deduplicate() error {
	s.say("Duplicates are dropped first, in a shuffle by the key and the value, so the heavy task gets each value once.")
	var values, second []string
	for i, a := range s.aggregates {
		value, distinct := a.distinctValue()
		if items, _ := splitList(value); len(items) > 1 || !distinct && a.function != "min" && a.function != "max" {
			return fmt.Errorf("dropping duplicates first would change the result of %s", a.call())
		}
		name := s.helper("value_" + strconv.Itoa(i+1))
		values = append(values, verbatim(value)+" AS "+name)
		a.arguments = strings.TrimSuffix(a.arguments, value) + " p." + name
		second = append(second, a.call()+" AS "+quote(a.alias))
	}
	s.regroup(values, nil, second)
	return nil
}
