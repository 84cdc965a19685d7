package advice

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/auron/auron/report"
	"github.com/auron/auron/sketch"
	"github.com/auron/auron/sketch/key"
)

// The sides of a join, as indexes.
const (
	left = iota
	right
)

var sideNames = [2]report.Side{report.Left, report.Right}

// joinRules is what Spark does with each side in one type of join.
type joinRules struct {
	// keeps is set if the side's unmatched rows are output. Spark then shuffles its NULL keys too.
	keeps [2]bool
	// splits is set if the side's rows of a key may go to several tasks, each
	// with all of the other side's. That other side can then be broadcast.
	splits [2]bool
	// filters is set if the output is rows of the left side alone.
	filters bool
}

var rulesOf = map[report.How]joinRules{
	report.Inner:      {splits: [2]bool{true, true}},
	report.LeftOuter:  {keeps: [2]bool{left: true}, splits: [2]bool{left: true}},
	report.RightOuter: {keeps: [2]bool{right: true}, splits: [2]bool{right: true}},
	report.FullOuter:  {keeps: [2]bool{true, true}},
	report.Semi:       {splits: [2]bool{left: true}, filters: true},
	report.Anti:       {keeps: [2]bool{left: true}, splits: [2]bool{left: true}, filters: true},
}

// join is the profile of a join seen through a job's settings.
type join struct {
	*sketch.Join
	joinRules
	spec  report.JoinSpec
	job   report.Job
	sides [2]*side
	// output is the rows that the join gives, at the profile's own size.
	output sketch.Estimate
}

func newJoin(p *sketch.Join, spec report.JoinSpec, job report.Job) *join {
	j := &join{Join: p, joinRules: rulesOf[spec.How], spec: spec}
	for i, s := range p.Sides {
		j.sides[i] = newSide(s.Table, s.Profile(), job)
	}
	job.Op = ""
	j.job = job
	return j.scaled(job.Scale)
}

// scaled returns the join as it would be at another scale.
func (j *join) scaled(scale float64) *join {
	other := *j
	other.job.Scale = scale
	for i, s := range j.sides {
		other.sides[i] = s.scaled(scale * cmp.Or(j.spec.Scales[i], 1))
	}
	return &other
}

// Join returns the report on a join for a job.
func Join(p *sketch.Join, spec report.JoinSpec, job report.Job) *report.Join {
	j := newJoin(p, spec, job)
	j.output = j.outputRows()
	m := j.model()
	r := &report.Join{
		SchemaVersion: report.SchemaVersion, JoinSpec: spec, On: j.conditions(), OutputRows: j.output,
		Matched: report.Sides[report.Match]{Left: j.matched(left), Right: j.matched(right)},
		Keys:    j.list(m),
		Shuffle: report.Sides[report.Loads]{Left: describeLoads(j.shuffled(left)), Right: describeLoads(j.shuffled(right))},
		AQE:     m.predictAQE().AQEPrediction,
		Finding: m.judge(),
	}
	r.Left, r.Right = m.describeSide(left, r.Finding), m.describeSide(right, r.Finding)
	j.noteSaved(r)
	return r
}

// UnsettledJoin returns the keys to recount on each side, so that the report
// knows the partners of every key that matters. If exact is set, it adds those
// that make each listed count exact.
func UnsettledJoin(p *sketch.Join, job report.Job, exact bool) (names [2][]key.Name) {
	if p.Sides[left].Profile().IsExact() && p.Sides[right].Profile().IsExact() {
		return names
	}
	j := newJoin(p, report.JoinSpec{}, job)
	for i, s := range j.sides {
		var wanted []key.Name
		for rank, g := range s.followed() {
			if rows := g.Rows.Estimate; rows > 1 && (rank < job.Top || rows > s.hotAbove()/4) || exact && rank < job.Top {
				wanted = append(wanted, g.Name)
			}
		}
		if exact {
			own := s.Unsettled(max(job.Top, 1), s.hotAbove())
			names[i], wanted = append(names[i], own...), append(wanted, own...)
		}
		settled := func(name key.Name) bool { return j.sides[1-i].Count(name).IsExact() }
		names[1-i] = append(names[1-i], slices.DeleteFunc(wanted, settled)...)
	}
	return names
}

func (j *join) types() key.Types { return j.sides[left].Types }

func (j *join) conditions() []report.Condition {
	var on []report.Condition
	l, r := j.Sides[left], j.Sides[right]
	for i, t := range j.types() {
		on = append(on, report.Condition{
			Left: l.Profile().Columns[i], Right: r.Profile().Columns[i],
			LeftType: l.Stored[i], RightType: r.Stored[i], Type: t, Uncastable: l.Uncastable[i] + r.Uncastable[i],
		})
	}
	return on
}

// describeSide returns a side's report. Its verdict is on what the side sends to the join's shuffle.
func (m *joinModel) describeSide(i int, whole report.Finding) *report.Skew {
	s := m.sides[i]
	r, k := describeTable(s.table, s.job), s.describe()
	if k.Sample != nil {
		k.Sample.Settled = m.settled()
	}
	own := &model{job: s.job, loads: m.sideLoads[i]}
	k.Finding = finding(report.Even, fmt.Sprintf("This side sends its heaviest task %s.", own.imbalance()), whole.Advice[0])
	switch hot := m.pick(func(k *heavyKey) bool { return k.hot && (k.output > 0 || m.isHotOn(i, k)) }); {
	case whole.Verdict == report.Skewed && (own.skewed() || len(hot) > 0):
		k.Verdict = report.Skewed
	case len(hot) > 0:
		k.Verdict = report.Harmless
	}
	r.Keys = []report.Key{k}
	return r
}

func (m *joinModel) judge() report.Finding {
	var f report.Finding
	switch exploding := m.exploding(); {
	case total(m.loads).rows == 0:
		f = finding(report.Even, "There are no rows to shuffle.", m.nothing("There is no skew to fix."))
	case m.skewed() && len(exploding) > 0:
		f = finding(report.Skewed, m.skewSummary()+" "+m.explosionSummary(exploding), m.remedies()...)
	case m.skewed():
		f = finding(report.Skewed, m.skewSummary(), m.remedies()...)
	case len(exploding) > 0:
		f = finding(report.Skewed, m.explosionSummary(exploding), m.remedies()...)
	default:
		f = m.judgeUnskewed()
		broadcast := m.broadcast()
		if scale := m.hurtsFrom(); scale > 0 {
			later := fromScale(scale, m.scaled(scale).model().remedies())
			f.Advice = append(f.Advice, slices.DeleteFunc(later, func(a report.Advice) bool { return a.Action == report.Broadcast && broadcast != nil })...)
		}
		f.Advice = append(f.Advice, broadcast...)
	}
	if failure := m.castFailure(); failure != "" {
		f.Summary = failure + " With try_cast: " + f.Summary
		f.Advice = append(m.tryCast(), slices.DeleteFunc(f.Advice, func(a report.Advice) bool { return a.Action == report.None })...)
	}
	f.Notes = m.notes(f)
	return f
}

func (m *joinModel) explosionSummary(keys []*heavyKey) string {
	k := keys[0]
	summary := fmt.Sprintf("The key %s explodes: one task would join %s to %s and make %s.", k.label(),
		report.Count(k.sides[left].rows, "row"), report.Count(k.sides[right].rows, "row"), report.Count(whole(k.output), "row"))
	if len(keys) > 1 {
		summary += fmt.Sprintf(" So would %s.", list(keys[1:]))
	}
	return summary
}
