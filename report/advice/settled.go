package advice

import (
	"slices"

	"github.com/auron/auron/report"
	"github.com/auron/auron/sketch"
)

const (
	// saltTolerance is the share by which a hot key's rows may be off, and its salt still fit.
	saltTolerance = 0.1
	// outputTolerance is the same for the rows that a join gives.
	outputTolerance = 0.25
)

// unsettledNote is added to a finding that more rows might change.
const unsettledNote = "This sample does not settle the verdict, or a hot key's size. Read more of the table, or use --sample auto."

// Settled reports whether a sampled profile is good enough for a job: the
// verdict holds at both ends of its intervals, and each hot key's count is
// tight enough to size its salt.
func Settled(p *sketch.Profile, job report.Job) bool {
	if !p.IsSampled() {
		return true
	}
	s := newSide(new(sketch.Table), p, job)
	return s.settled(s.model())
}

// SettledJoin is Settled for a join with a sampled side. Its output must also be known to within a quarter.
func SettledJoin(p *sketch.Join, spec report.JoinSpec, job report.Job) bool {
	j := newJoin(p, spec, job)
	j.output = j.outputRows()
	return j.model().settled()
}

// settled is Settled for a sampled side, given its model.
func (s *side) settled(m *model) bool {
	combines := s.job.Op == report.Agg || s.job.Op == report.Distinct
	return s.knowsHotKeys(m, func(*heavyKey) bool { return true }) &&
		(combines || m.knowsVerdict(func(at int) weight { return s.weigh(s.LoadMargin(at)) }))
}

func (m *joinModel) settled() bool {
	i := slices.IndexFunc(m.sides[:], func(s *side) bool { return s.IsSampled() })
	if i < 0 {
		return true
	}
	s, output := m.sides[i], m.output
	return s.knowsHotKeys(m.model, func(k *heavyKey) bool { return m.isHotOn(i, k) }) &&
		m.knowsVerdict(func(at int) weight { return s.weigh(s.LoadMargin(at)) }) &&
		float64(output.Margin()) <= outputTolerance*float64(output.Estimate)
}

// knowsHotKeys reports whether the hot keys that count are known well enough,
// and whether it is known that there are any.
func (s *side) knowsHotKeys(m *model, counts func(*heavyKey) bool) bool {
	certain, fair := false, m.fair()
	for _, k := range m.pick(func(k *heavyKey) bool { return k.hot && counts(k) }) {
		rows := s.Count(k.name)
		if s.weigh(rows.Margin()).bytes > max(fair, saltTolerance*s.weigh(rows.Estimate).bytes) {
			return false
		}
		certain = certain || rows.Low > s.hotAbove()
	}
	return certain || float64(s.Floor()) <= (1+saltTolerance)*float64(max(s.hotAbove(), s.Rows()/int64(s.partitions)))
}

// knowsVerdict reports whether the shuffle is skewed, or is not, with each load off by a margin.
func (m *model) knowsVerdict(margin func(reducer int) weight) bool {
	limit, doubtful := max(m.target(), skewFactor*m.median().bytes), false
	for at, load := range m.loads {
		if load.minus(margin(at)).bytes > limit {
			return true
		}
		doubtful = doubtful || load.plus(margin(at)).bytes > limit
	}
	return !doubtful
}
