package advice

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/auron/auron/report"
)

// remedies ranks the cures for a skewed join, the cheapest first. Then come
// those that only help, the best first, and last any that changes the result.
func (m *joinModel) remedies() []report.Advice {
	var cures, helps []report.Advice
	for _, a := range slices.Concat(m.broadcast(), m.bypassNulls(), m.splitBroadcast(), m.leaveToAQE(), m.saltJoin()) {
		after := weight{bytes: float64(a.After.Bytes)}
		if a.Action == report.AQE {
			after.bytes /= skewFactor // its pieces are sized when compressed
		}
		lighter := m.skewed() && float64(a.After.Bytes) <= worthwhile*float64(a.Before.Bytes)
		tamer := tames(a)
		tame := float64(a.After.OutputRows) <= skewFactor*max(m.outputLimit(), float64(a.Before.OutputRows)/float64(len(m.loads)))
		switch {
		case a.Action == report.Salt && !lighter && !tamer && len(m.pick(func(k *heavyKey) bool { return k.alike > 0 })) > 0:
			helps = append(helps, a) // it will, once the user adds a column that varies
		case !lighter && !tamer && (a.Before.OutputRows > 0 || !m.cures(after) || a.After.Bytes >= a.Before.Bytes):
		case tame && (m.cures(after) || !m.skewed()):
			cures = append(cures, a)
		default:
			helps = append(helps, a)
		}
	}
	slices.SortStableFunc(helps, func(a, b report.Advice) int {
		return cmp.Or(cmp.Compare(a.After.OutputRows, b.After.OutputRows), cmp.Compare(a.After.Bytes, b.After.Bytes))
	})
	if cures = append(cures, helps...); len(cures) == 0 {
		cures = m.withOutput(m.nothing("%s", m.whyNothing()), nil)
	}
	return append(cures, slices.DeleteFunc(m.filterJoin(), func(a report.Advice) bool { return !m.lightens(a) && !tames(a) })...)
}

// tames reports whether some advice takes enough off what one task makes of an exploding key.
func tames(a report.Advice) bool {
	return a.Before.OutputRows > 0 && float64(a.After.OutputRows) <= worthwhile*float64(a.Before.OutputRows)
}

func (m *joinModel) whyNothing() string {
	why := "No remedy would lighten the heaviest task by much."
	if k := &m.keys[0]; m.matters()(k) && !m.splits[k.heavier()] {
		why += fmt.Sprintf(" Neither a salt nor AQE can split the %s side of this type of join.", sideNames[k.heavier()])
	}
	if len(m.exploding()) > 0 {
		return why + " If the job does not need every pair, remove duplicates from one side first."
	}
	return fmt.Sprintf("%s Raise --broadcast-limit if the cluster allows it, or give the task room for %s.", why, report.Size(heaviest(m.loads).bytes))
}

// withOutput adds to some advice what one task makes of an exploding key. It
// takes the share of each key that stays in one task; nil means all of it.
func (m *joinModel) withOutput(a report.Advice, share func(*heavyKey) float64) []report.Advice {
	for _, k := range m.exploding() {
		after := k.output
		if share != nil {
			after *= share(k)
		}
		a.Before.OutputRows, a.After.OutputRows = max(a.Before.OutputRows, whole(k.output)), max(a.After.OutputRows, whole(after))
	}
	return []report.Advice{a}
}

func (m *joinModel) broadcastLimit() float64 {
	return float64(min(m.model.job.BroadcastLimit, report.LargestBroadcast))
}

// broadcastSide returns the smallest side that the type of join allows to be broadcast, or -1.
func (m *joinModel) broadcastSide() int {
	switch smallerLeft := total(m.sideLoads[left]).bytes < total(m.sideLoads[right]).bytes; {
	case m.splits[right] && (smallerLeft || !m.splits[left]):
		return left
	case m.splits[left]:
		return right
	}
	return -1
}

func (m *joinModel) broadcast() []report.Advice {
	i := m.broadcastSide()
	if i < 0 {
		return nil
	}
	all := total(m.sideLoads[i])
	if all.bytes > m.broadcastLimit() && !m.forced {
		return nil
	}
	a := m.advise(report.Broadcast, outcome{}, nil, "The %s side is %s decoded. Broadcast it, and nothing is shuffled.", sideNames[i], report.Size(all.bytes))
	if m.looksSmall(i) {
		a.Reason += " Its files are so small that Spark will do that unasked, unless autoBroadcastJoinThreshold is lowered."
	}
	a.Side, a.RowsCopied = sideNames[i], whole(all.rows)
	return m.withOutput(a, func(k *heavyKey) float64 { return m.sides[1-i].blockShare(k.name) })
}

func (m *joinModel) bypassNulls() []report.Advice {
	loads, bypassed := slices.Clone(m.loads), weight{}
	for i, s := range m.sides {
		for at, rows := range m.Sides[i].Failed {
			if m.keeps[i] {
				rows += m.Sides[i].Missing[at]
			}
			loads[at], bypassed = loads[at].minus(s.weigh(rows)), bypassed.plus(s.weigh(rows))
		}
	}
	if m.NullSafe || bypassed.rows == 0 && !m.forced {
		return nil
	}
	how := "Keep them out of the shuffle, and add back with UNION ALL those that the join returns unmatched."
	if m.kept(1, 1) == 0 {
		how = "Filter them out by the cast value; Spark's own filter sees only the stored one."
	}
	keys := m.pick(func(k *heavyKey) bool { return k.hot && !m.CanMatch(k.name) })
	return m.withOutput(m.advise(report.BypassNulls, m.withLoads(loads, keys), keys,
		"A NULL key matches nothing, yet %s with one would be shuffled. %s", report.Count(bypassed.rows, "row"), how), nil)
}

// sent returns the side whose rows of a key stay in place in a split join, and what is broadcast to them.
func (m *joinModel) sent(k *heavyKey) (heavy int, sent weight) {
	switch heavy = k.heavier(); {
	case !m.CanMatch(k.name):
		return heavy, weight{}
	case m.filters: // only whether the right side has the key
		return left, k.sides[right].times(1 / max(1, k.sides[right].rows))
	}
	return heavy, k.sides[1-heavy]
}

func (m *joinModel) splitBroadcast() []report.Advice {
	var keys []*heavyKey
	var all weight
	for _, k := range m.pick(m.matters()) {
		if _, sent := m.sent(k); all.bytes+sent.bytes <= m.broadcastLimit() || m.forced {
			keys, all = append(keys, k), all.plus(sent)
		}
	}
	if !slices.ContainsFunc(keys, func(k *heavyKey) bool { return m.CanMatch(k.name) || m.forced }) {
		return nil
	}
	a := m.advise(report.SplitBroadcast, m.withoutKeys(keys), keys,
		"Join %s apart, by broadcasting their lighter side (%s). Reads each table twice.",
		list(keys), report.Size(all.bytes))
	for i, k := range keys {
		heavy, _ := m.sent(k)
		a.Keys[i].Heavy = sideNames[heavy]
	}
	a.RowsCopied = whole(all.rows)
	return m.withOutput(a, func(k *heavyKey) float64 {
		if !slices.Contains(keys, k) {
			return 1
		}
		return m.sides[k.heavier()].blockShare(k.name)
	})
}

func (m *joinModel) leaveToAQE() []report.Advice {
	p := m.predictAQE()
	if !p.Splits && !m.forced {
		return nil
	}
	pieces := make([]weight, len(m.loads))
	for at := range pieces {
		pieces[at] = m.sideLoads[left][at].times(p.shares[left][at]).plus(m.sideLoads[right][at].times(p.shares[right][at]))
	}
	a := m.advise(report.AQE, m.withLoads(pieces, nil), nil, "Change nothing in the code. %s", p.Reason)
	a.RowsCopied = whole(p.reread)
	return m.withOutput(a, func(k *heavyKey) float64 { return p.shares[left][k.partition] * p.shares[right][k.partition] })
}

func (m *joinModel) saltJoin() []report.Advice {
	if m.broadcastSide() < 0 {
		return nil
	}
	note := "Each gets the other side's rows."
	if len(m.exploding()) > 0 {
		note += " That spreads the output and does not shrink it. Keep AQE from merging the pieces again: " +
			"set spark.sql.adaptive.coalescePartitions.enabled to false."
	}
	a, s, ok := m.saltAdvice(note)
	if !ok {
		return nil
	}
	for i, k := range s.keys {
		a.Keys[i].Heavy = sideNames[k.spread]
	}
	return m.withOutput(a, func(k *heavyKey) float64 { return k.pieceShare() })
}

func (m *joinModel) filterJoin() []report.Advice {
	for _, a := range m.filter() {
		return m.withOutput(a, func(k *heavyKey) float64 {
			if k.isPlaceholder() {
				return 0
			}
			return 1
		})
	}
	return nil
}

func (m *joinModel) tryCast() []report.Advice {
	reason := "Compare through try_cast, which makes such values NULL."
	if m.skewed() {
		reason += " That leaves the skew: the other remedies here use try_cast too, and --remedy picks one."
	}
	return m.withOutput(m.advise(report.Rewrite, m.unchanged(), nil, "%s", reason), nil)
}
