package recipe

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/auron/auron/report"
	"github.com/auron/auron/sketch/key"
)

// side is one input of a join.
type side struct {
	report.Side
	// rows names its rows, and alias is "l" or "r".
	rows, alias string
	// key has its key columns, cast to the types that are compared; bare has
	// them as the join's condition does, which leaves plain casts to Spark.
	key         keyExpr
	bare        []string
	saltColumns []string
	// preserved says that its unmatched rows are in the result.
	preserved bool
}

func (s *side) as(name string) relation { return relation{name: name, alias: s.alias} }

// joinPlan writes the program for a join.
type joinPlan struct {
	*program
	report.JoinSpec
	left, right *side
}

func planJoin(r *report.Join, a report.Advice, o Options) (*program, error) {
	j := joinPlan{program: newProgram("join", o.LeftName, o.RightName), JoinSpec: r.JoinSpec}
	j.left, j.right = j.newSide(r, report.Left, o.LeftName), j.newSide(r, report.Right, o.RightName)
	j.settings = joinSettings(r, a)
	if triesCasts(r) {
		j.say("Keys that do not cast would fail the job. With try_cast they match nothing.")
	}
	var err error
	switch a.Action {
	case report.Broadcast:
		err = j.broadcast(a.Side)
	case report.BypassNulls:
		if j.NullSafe {
			return nil, errors.New("NULL keys match each other under <=>, so they cannot bypass the join")
		}
		j.say("Rows with a NULL key match nothing, so they go around the shuffle.")
		j.split(true, nil)
	case report.SplitBroadcast:
		j.say("The hot keys are joined apart, by broadcasting the other side's rows for them.")
		matching := j.matching(a.Keys)
		j.split(len(matching) < len(a.Keys), matching)
	case report.Salt:
		err = j.salt(a.Keys)
	case report.Filter:
		j.filter(a)
	default:
		j.say("The join itself needs no rewriting.")
		j.result = []query{j.join(j.left.as(j.left.rows), j.How, j.right.as(j.right.rows))}
	}
	return j.program, err
}

// triesCasts reports whether the plain join would fail on a value that does not cast.
func triesCasts(r *report.Join) bool {
	return r.ANSI() && slices.ContainsFunc(r.On, func(c report.Condition) bool { return c.Uncastable > 0 })
}

func (j *joinPlan) newSide(r *report.Join, which report.Side, view string) *side {
	s := &side{Side: which, alias: string(which[:1])}
	table, outer := r.Left, []report.How{report.LeftOuter, report.FullOuter, report.Anti}
	if which == report.Right {
		table, outer = r.Right, []report.How{report.RightOuter, report.FullOuter}
	}
	s.rows, s.preserved = j.read(string(which), view, table.Table), slices.Contains(outer, r.How)
	for _, c := range r.On {
		name, stored := c.Left, c.LeftType
		if which == report.Right {
			name, stored = c.Right, c.RightType
		}
		bare := references(s.alias, []string{name})[0]
		cast := bare
		switch {
		case stored == c.Type || !c.Type.IsNative():
		case c.Uncastable > 0 && triesCasts(r):
			cast = fmt.Sprintf("try_cast(%s AS %s)", bare, c.Type)
			bare = cast
		default:
			cast = fmt.Sprintf("CAST(%s AS %s)", bare, c.Type)
		}
		s.bare, s.key.columns, s.key.types = append(s.bare, bare), append(s.key.columns, cast), append(s.key.types, c.Type)
	}
	s.saltColumns = saltColumns(s.alias, table.Keys[0], s.bare)
	return s
}

// saltColumns returns what a row's salt is hashed from. A table may have nothing but its key.
func saltColumns(alias string, k report.Key, keyColumns []string) []string {
	if len(k.SaltColumns) == 0 {
		return keyColumns
	}
	return references(alias, k.SaltColumns)
}

func (j *joinPlan) sides() []*side { return []*side{j.left, j.right} }

func (j *joinPlan) other(s *side) *side {
	if s == j.left {
		return j.right
	}
	return j.left
}

// filters reports whether the join returns the left side's columns alone.
func (j *joinPlan) filters() bool { return j.How == report.Semi || j.How == report.Anti }

// copyable reports whether a side's rows may be in several tasks at once.
func (j *joinPlan) copyable(s *side) bool { return !s.preserved && (s == j.right || !j.filters()) }

func (j *joinPlan) columns() []string {
	if j.filters() {
		return []string{"l.*"}
	}
	return []string{"l.*", "r.*"}
}

func equal(nullSafe bool, left, right []string) string {
	operator := " = "
	if nullSafe {
		operator = " <=> "
	}
	tests := make([]string, len(left))
	for i := range left {
		tests[i] = left[i] + operator + right[i]
	}
	return strings.Join(tests, " AND ")
}

func (j *joinPlan) join(left relation, how report.How, right relation) query {
	return query{from: left, joins: []joined{{how, right, equal(j.NullSafe, j.left.bare, j.right.bare)}}, columns: j.columns()}
}

// matching returns the keys that can match a row.
func (j *joinPlan) matching(keys []report.Placement) []report.Placement {
	return slices.DeleteFunc(slices.Clone(keys), func(p report.Placement) bool {
		return !j.NullSafe && slices.Contains(p.Key, key.Null)
	})
}

func keysOf(keys []report.Placement) []key.Key {
	return each(keys, func(p report.Placement) key.Key { return p.Key })
}

func (j *joinPlan) broadcast(which report.Side) error {
	left, right := j.left.as(j.left.rows), j.right.as(j.right.rows)
	left.broadcast, right.broadcast = which == report.Left, which != report.Left
	if left.broadcast && !j.copyable(j.left) || right.broadcast && !j.copyable(j.right) {
		return fmt.Errorf("the %s side of a join of the type %s cannot be broadcast", which, j.How)
	}
	j.say(fmt.Sprintf("The %s side is sent whole to every executor, so nothing is shuffled.", which))
	j.result = []query{j.join(left, j.How, right)}
	return nil
}

func (j *joinPlan) filter(a report.Advice) {
	if !a.ChangesResult {
		j.say("Rows with a NULL key are dropped before the join, which would not return them.")
		j.split(true, nil)
		return
	}
	j.say("Rows with a placeholder or NULL for a key are dropped before the join.")
	var kept []relation
	for _, s := range j.sides() {
		kept = append(kept, s.as(j.add(string(s.Side)+"_rest", "", keep(s.rows, s.alias, not(s.key.in(keysOf(a.Keys)))))))
	}
	j.result = []query{j.join(kept[0], j.How, kept[1])}
}

// salt joins on the key and a salt. Of each hot key, one side's rows get one
// salt each, and the other side's rows get them all.
func (j *joinPlan) salt(keys []report.Placement) error {
	j.say("Each hot key is cut into pieces by a salt, and the other side's rows for it are copied to every piece.",
		"The salts are picked to land on light reducers. Every other key has the salt 0 and is not copied.")
	var relations []relation
	var salts []string
	for _, s := range j.sides() {
		var one, all []branch
		copies := false
		for _, p := range keys {
			switch test := s.key.is(p.Key); {
			case p.Heavy == s.Side || len(p.Salts) == 1:
				salt := pickSalt(p.Salts, s.saltColumns)
				one, all = append(one, branch{test, salt}), append(all, branch{test, "array(" + salt + ")"})
			case len(j.matching([]report.Placement{p})) == 0:
			case !j.copyable(s):
				return fmt.Errorf("copying the %s side's rows for each salt would change the result of a %s join", s.Side, j.How)
			default:
				copies, all = true, append(all, branch{test, array(p.Salts)})
			}
		}
		r, salt := s.as(s.rows), choose(one, "0")
		if copies {
			r.explode, r.as = choose(all, "array(0)"), j.helper(string(s.Side)+"_salt")
			salt = r.as
		}
		relations, salts = append(relations, r), append(salts, salt)
	}
	// Spark shuffles by a salt only if both sides of "=" read a column.
	for i, s := range j.sides() {
		if salts[i] == "0" && salts[1-i] != "0" {
			relations[i].explode, relations[i].as = "array(0)", j.helper(string(s.Side)+"_salt")
			salts[i] = relations[i].as
		}
	}
	q := j.join(relations[0], j.How, relations[1])
	q.joins[0].on += br + "AND " + salts[0] + " = " + salts[1]
	j.result = []query{q}
	return nil
}

// split joins the ordinary keys as before, and apart from them the hot keys and,
// if asked, the NULL ones. Equal keys are in the same part on both sides.
func (j *joinPlan) split(nulls bool, keys []report.Placement) {
	var rest []relation
	for _, s := range j.sides() {
		var ordinary []string
		if nulls {
			ordinary = each(s.key.columns, func(c string) string { return c + " IS NOT NULL" })
		}
		if len(keys) > 0 {
			ordinary = append(ordinary, not(s.key.in(keysOf(keys))))
		}
		rest = append(rest, s.as(j.add(string(s.Side)+"_rest", "", keep(s.rows, s.alias, strings.Join(ordinary, " AND ")))))
	}
	j.result = []query{j.join(rest[0], j.How, rest[1])}
	for _, s := range j.sides() {
		if nulls && s.preserved {
			j.unmatched(s, query{from: s.as(j.add(string(s.Side)+"_nulls", "", keep(s.rows, s.alias, s.key.hasNull())))})
		}
		heavy := slices.DeleteFunc(slices.Clone(keys), func(p report.Placement) bool { return (p.Heavy == report.Right) != (s == j.right) })
		if len(heavy) > 0 {
			j.joinHot(s, keysOf(heavy))
		}
	}
}

// joinHot adds the result for the keys that are heavy on one side. That side stays where it is.
func (j *joinPlan) joinHot(big *side, keys []key.Key) {
	small := j.other(big)
	many := big.as(j.add(string(big.Side)+"_hot", "", keep(big.rows, big.alias, big.key.in(keys))))
	few := small.as(j.add(string(small.Side)+"_partners", "The "+string(small.Side)+" rows for the keys that are hot on the "+string(big.Side)+".",
		keep(small.rows, small.alias, small.key.in(keys))))
	switch {
	case j.filters() && big == j.left:
		j.result = append(j.result, j.against(big, many, j.How, few))
		return
	case j.filters():
		j.result = append(j.result, j.against(small, few, j.How, many))
		return
	}
	sent, how := few, report.Inner
	if sent.broadcast = true; big.preserved {
		how = report.LeftOuter
	}
	j.result = append(j.result, j.join(many, how, sent))
	if small.preserved { // Spark cannot keep the unmatched rows of a side that it broadcasts
		j.unmatched(small, j.against(small, few, report.Anti, many))
	}
}

// against is the semi or anti join of a side's rows with the distinct keys of some of the other's.
func (j *joinPlan) against(s *side, rows relation, how report.How, others relation) query {
	distinct := query{from: others}
	var names []string
	for i, column := range j.other(s).key.columns {
		name := j.keyHelper(i)
		distinct.groups, names = append(distinct.groups, column+" AS "+name), append(names, "h."+name)
	}
	keys := relation{name: j.add(others.name+"_keys", "", distinct), alias: "h", broadcast: true}
	return query{from: rows, joins: []joined{{how, keys, equal(j.NullSafe, s.key.columns, names)}}, columns: []string{s.alias + ".*"}}
}

// unmatched adds a side's rows to the result, with NULLs for the other side's columns.
func (j *joinPlan) unmatched(s *side, rows query) {
	if other := j.other(s); !j.filters() {
		none := j.add(string(other.Side)+"_none", "No rows: joining to it fills the "+string(other.Side)+" columns with NULLs.",
			keep(other.rows, other.alias, "false"))
		rows.joins = append(rows.joins, joined{report.LeftOuter, other.as(none), "false"})
	}
	rows.columns = j.columns()
	j.result = append(j.result, rows)
}
