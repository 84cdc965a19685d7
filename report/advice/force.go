package advice

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/auron/auron/report"
	"github.com/auron/auron/sketch"
)

// SkewRemedy returns an action for the k'th key of a table, whether or not it
// is advised. It fails if the action does not fit the job's operation. Only a
// filter can change the result, and is marked so.
func SkewRemedy(t *sketch.Table, k int, job report.Job, action report.Action) (report.Advice, error) {
	s := newSide(t, t.Keys[k], job)
	m := s.model()
	if a, ok := find(s.judge(m).Advice, action); ok {
		return a, nil
	}
	m.forced = true
	var offers []report.Advice
	switch op := job.Op; {
	case action == report.None:
		return m.nothing("The job is left as it is."), nil
	case action == report.Filter:
		offers = m.filter()
	case action == report.Salt && (op == report.Window || op == report.Collect):
		return report.Advice{}, fmt.Errorf("a salt would change the result of --op %s", op)
	case action == report.Salt:
		offers = m.saltOffer("")
	case action == report.Partitioner:
		offers = m.withPartitioner(nil)
	case action == report.Repartition && op == report.Write:
		offers = s.rebalance(m)
	case action == report.Repartition:
		offers = m.morePartitions()
	case action == report.Rewrite && op == report.Window && job.Ordered:
		return report.Advice{}, errors.New("aggregating and joining back would change the result of an ordered window")
	case action == report.Rewrite && op == report.Window:
		offers = s.joinBack(m)
	case action == report.Rewrite && op != report.Shuffle && op != report.Write:
		offers = s.collectInTwoPhases(m)
	case action == report.Broadcast && op == report.Shuffle:
		s.job.BroadcastLimit = math.MaxInt64
		offers = s.broadcast(m)
	default:
		return report.Advice{}, fmt.Errorf("%s is no remedy for --op %s", action, op)
	}
	return first(offers, action)
}

func find(advice []report.Advice, action report.Action) (report.Advice, bool) {
	i := slices.IndexFunc(advice, func(a report.Advice) bool { return a.Action == action })
	if i < 0 {
		return report.Advice{}, false
	}
	return advice[i], true
}

func first(offers []report.Advice, action report.Action) (report.Advice, error) {
	if len(offers) == 0 {
		return report.Advice{}, fmt.Errorf("there is no hot key for %s to treat", action)
	}
	return offers[0], nil
}

// JoinRemedy returns an action for a join, whether or not it is advised. It
// fails if the type of join does not allow it. Only a filter can change the
// result, and is marked so.
func JoinRemedy(p *sketch.Join, spec report.JoinSpec, job report.Job, action report.Action) (report.Advice, error) {
	j := newJoin(p, spec, job)
	j.output = j.outputRows()
	m := j.model()
	placeholders := m.pick(func(k *heavyKey) bool { return k.hot && k.kind() == report.Default })
	if action == report.Filter && !spec.NullSafe && m.keeps == [2]bool{} && len(placeholders) == 0 {
		m.forced = true
		a := m.bypassNulls()[0] // this join drops its NULL keys anyway
		a.Action = report.Filter
		return a, nil
	}
	if a, ok := find(m.judge().Advice, action); ok {
		return a, nil
	}
	m.forced = true
	offer := map[report.Action]func() []report.Advice{
		report.None:           func() []report.Advice { return m.withOutput(m.nothing("The job is left as it is."), nil) },
		report.Filter:         m.filterJoin,
		report.Broadcast:      m.broadcast,
		report.BypassNulls:    m.bypassNulls,
		report.SplitBroadcast: m.splitBroadcast,
		report.AQE:            m.leaveToAQE,
		report.Salt:           m.saltJoin,
		report.Repartition:    m.morePartitions,
	}[action]
	switch {
	case offer == nil:
		return report.Advice{}, fmt.Errorf("%s is no remedy for this join", action)
	case action == report.BypassNulls && spec.NullSafe:
		return report.Advice{}, errors.New("bypassing NULLs would change the result: under <=> they match")
	case action == report.Salt && spec.How == report.FullOuter:
		return report.Advice{}, errors.New("a salt would change the result of a full join: use split_broadcast")
	case action == report.Broadcast && spec.How == report.FullOuter:
		return report.Advice{}, errors.New("neither side of a full join can be broadcast: use split_broadcast")
	}
	return first(offer(), action)
}
