package advice

import (
	"fmt"
	"math"
	"slices"

	"github.com/auron/auron/report"
)

// remedies ranks the cures for a skewed shuffle of one table, the cheapest
// first, and last any that changes the result.
func (s *side) remedies(m *model) []report.Advice {
	var advice []report.Advice
	switch s.job.Op {
	case report.Write:
		advice = slices.Concat(m.spreadKeys("Each piece becomes a task and a file of its own."), s.rebalance(m))
	case report.Window:
		advice = m.withPartitioner(s.joinBack(m))
	case report.Collect:
		advice = m.withPartitioner(nil)
	default:
		advice = slices.Concat(s.broadcast(m), m.spreadKeys(
			"In a join, the other side's rows for these keys are copied once per piece."))
	}
	if len(advice) == 0 {
		advice = append(advice, m.nothing("%s", s.whyNothing(m)))
	}
	if s.job.Op == report.Collect {
		advice = append(advice, s.collectInTwoPhases(m)...)
	}
	return append(advice, slices.DeleteFunc(m.filter(), func(a report.Advice) bool { return !m.lightens(a) })...)
}

func (s *side) whyNothing(m *model) string {
	memory := fmt.Sprintf("Give its task room for %s.", report.Size(heaviest(m.loads).bytes))
	switch s.job.Op {
	case report.Window:
		return "An ordered window needs all of a key's rows in one task, and a salt would change its result. " + memory
	case report.Collect:
		return "A key's whole list must end in one task, and a salt would not shrink it. " + memory
	}
	return "No remedy would lighten the heaviest task by much. " + memory
}

// spreadKeys offers a salt and a custom partitioner, whichever help.
func (m *model) spreadKeys(saltNote string) []report.Advice {
	return m.withPartitioner(m.saltOffer(saltNote))
}

// withPartitioner adds a custom partitioner to some offers: before them if it
// is a cure, and after them if it helps short of that.
func (m *model) withPartitioner(offers []report.Advice) []report.Advice {
	keys := m.pick(m.matters())
	if len(keys) == 0 || len(keys) == 1 && !m.forced || len(m.loads) < 2 {
		return offers
	}
	p := m.pack(keys)
	if !m.helps(p.after.heaviest()) {
		return offers
	}
	reason := "Hashing puts several large keys on one reducer. Pack the %d largest onto %s of their own."
	a := m.advise(report.Partitioner, p.after, keys, reason, len(keys), report.Count(p.own, "partition"))
	for i := range a.Keys {
		a.Keys[i].Partition = &p.partitions[i]
	}
	if a.Partitions = len(m.loads); m.cures(p.after.heaviest()) {
		return slices.Insert(offers, 0, a)
	}
	a.Reason += fmt.Sprintf(" It cannot split a key, so %s stays in one task.", keys[0].label())
	return append(offers, a)
}

// filter offers to drop the hot keys that stand for no value.
func (m *model) filter() []report.Advice {
	keys := m.pick((*heavyKey).isPlaceholder)
	if len(keys) == 0 {
		return nil
	}
	dropped := weightOf(keys)
	a := m.advise(report.Filter, m.withoutKeys(keys), keys,
		"If the job does not need the rows of %s, drop them before the shuffle. They look like missing values, and are %s of it.",
		list(keys), report.Percent(dropped.rows/total(m.loads).rows))
	a.ChangesResult, a.RowsDropped = true, whole(dropped.rows)
	return []report.Advice{a}
}

func (s *side) broadcast(m *model) []report.Advice {
	all := s.weigh(s.Rows())
	if s.job.Op != report.Shuffle || all.bytes > float64(s.job.BroadcastLimit) {
		return nil
	}
	a := m.advise(report.Broadcast, outcome{}, nil,
		"The table is %s decoded. In a join that need not keep its unmatched rows, broadcast it, and nothing is shuffled.",
		report.Size(all.bytes))
	a.RowsCopied = whole(all.rows)
	return []report.Advice{a}
}

// morePartitions offers more partitions for a shuffle that is even but too coarse.
func (m *model) morePartitions() []report.Advice {
	all := total(m.loads)
	n := math.Ceil(all.bytes / m.target())
	if m.forced {
		n = max(n, float64(len(m.loads)))
	} else if n <= float64(len(m.loads)) {
		return nil
	}
	after := m.repartitioned(n)
	if most := after.heaviest(); !m.forced && (!m.helps(most) || most.bytes >= heaviest(m.loads).bytes) {
		return nil
	}
	a := m.advise(report.Repartition, after, nil,
		"The load is even, but the average task is over the target. Set spark.sql.shuffle.partitions to %.0f.", n)
	a.Partitions = int(min(n, math.MaxInt32))
	return []report.Advice{a}
}

// repartitioned predicts a shuffle into n partitions: even, but for the heaviest key.
func (m *model) repartitioned(n float64) outcome {
	all, kept := total(m.loads), int(min(n, report.MaxBars))
	o := outcome{loads: slices.Repeat([]weight{all.times(1 / n)}, kept), each: n / float64(kept)}
	if len(m.keys) > 0 {
		k := &m.keys[0]
		at := min(kept-1, int(float64(m.reducer(k, int(min(n, math.MaxInt32))))/o.each))
		o.loads[at] = all.minus(k.weight).times(1 / n)
		o.put(k, at, k.weight)
	}
	return o
}

// joinBack offers to take the hot keys out of a window that has no order.
func (s *side) joinBack(m *model) []report.Advice {
	keys := m.pick(m.matters())
	if s.job.Ordered || len(keys) == 0 {
		return nil
	}
	a := m.advise(report.Rewrite, m.withoutKeys(keys), keys,
		"If the window has no ORDER BY, aggregate %s with GROUP BY and join the results back by broadcast. "+
			"If it has one, pass --ordered: a salt would change its result.", list(keys))
	a.RowsCopied = int64(len(keys))
	return []report.Advice{a}
}

// collectInTwoPhases offers to remove duplicates before collecting. What that
// saves depends on the collected values, which the profile does not know.
func (s *side) collectInTwoPhases(m *model) []report.Advice {
	return []report.Advice{m.advise(report.Rewrite, m.unchanged(), nil,
		"Only for collect_set, and only if values repeat within a key: aggregate in two phases, "+
			"first by the key and the value. The heavy task then gets each value once.")}
}

// rebalance offers Spark's REBALANCE hint, which cuts a reducer between map tasks.
func (s *side) rebalance(m *model) []report.Advice {
	after := m.withLoads(slices.Clone(m.loads), nil)
	for at, w := range after.loads {
		after.loads[at] = w.times(min(1, m.target()/w.bytes))
	}
	for _, k := range m.pick(isHot) {
		after.loads[k.partition] = heaviest([]weight{after.loads[k.partition], k.times(s.blockShare(k.name))})
	}
	if !m.helps(after.heaviest()) {
		return nil
	}
	return []report.Advice{m.advise(report.Repartition, after, nil,
		"Let AQE split the heavy reducers with the REBALANCE hint. It needs no list of keys, but cannot cut what one map task sends.")}
}
