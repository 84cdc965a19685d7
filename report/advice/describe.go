package advice

import (
	"math"
	"slices"
	"sync"

	"github.com/auron/auron/report"
	"github.com/auron/auron/sketch"
	"github.com/auron/auron/sketch/key"
)

const (
	// hotFactor is how many times the median key's rows make a key stand out.
	hotFactor = 5
	// leadingKeys is how many keys beyond those to list are fetched at first.
	leadingKeys = 40
)

// side is a profile seen through a job's settings.
type side struct {
	*sketch.Profile
	table      *sketch.Table
	job        report.Job
	partitions int
	record     float64 // bytes
	perKey     []int64 // the median and 99th percentile of rows per key
	// These each take a pass over every key, and are asked for again and again.
	distinct func() sketch.Estimate
	// followed returns the keys that a model follows one by one.
	followed func() []sketch.Group
	// leading returns the first of those, which are all that most reports need.
	leading func() []sketch.Group
}

func newSide(t *sketch.Table, p *sketch.Profile, job report.Job) *side {
	followed := max(job.Top, min(4*p.Partitions(), modelKeys))
	top := func(n int) func() []sketch.Group {
		return sync.OnceValue(func() []sketch.Group { return p.Top(n, p.Rows()) })
	}
	return &side{
		Profile: p, table: t, job: job, partitions: p.Partitions(),
		record: math.Round(100*p.Record.Bytes()) / 100, perKey: p.RowsPerKey(0.5, 0.99),
		distinct: sync.OnceValue(p.Distinct), followed: top(followed), leading: top(min(followed-leadingKeys, max(job.Top, 0)) + leadingKeys),
	}
}

// followedAbove returns the first of the keys followed: all that have more than the given rows, and maybe more.
func (s *side) followedAbove(rows int64) []sketch.Group {
	if leading := s.leading(); len(leading) < leadingKeys || leading[len(leading)-1].Rows.Estimate <= rows {
		return leading
	}
	return s.followed()
}

// scaled returns the side as it would be at another scale.
func (s *side) scaled(scale float64) *side {
	other := *s
	other.job.Scale = scale
	return &other
}

// weigh returns the load that some of the profile's rows make, at the job's scale.
func (s *side) weigh(rows int64) weight {
	n := float64(rows) * s.job.Scale
	return weight{rows: n, bytes: n * s.record}
}

// hotAbove returns the most rows that a key can have without being hot.
func (s *side) hotAbove() int64 {
	standsOut := max(s.Rows()/int64(s.partitions), hotFactor*s.perKey[0])
	fits := min(float64(s.job.TargetSize)/s.weigh(1).bytes, float64(s.Rows()))
	return min(standsOut, s.Rows()/2, int64(fits))
}

// pieces returns into how many pieces a load must be cut to meet the target size.
func pieces(w weight, job report.Job, partitions int) int {
	return int(max(1, min(math.Ceil(w.bytes/float64(job.TargetSize)), float64(partitions))))
}

func (s *side) kind(k key.Key) report.Kind {
	if slices.Contains(k, key.Null) {
		return report.Null
	}
	for i, t := range s.Types {
		named := slices.ContainsFunc(s.job.DefaultValues, func(text string) bool {
			v, err := t.Parse(text) // a value meant for another key's type just does not match
			return err == nil && v == k[i]
		})
		if !named && !t.IsPlaceholder(k[i]) {
			return report.Ordinary
		}
	}
	return report.Default
}

func (s *side) group(g sketch.Group) report.Group {
	k := s.Types.Unpack(g.Name)
	bytes := func(rows int64) int64 { return int64(math.Round(float64(rows) * s.record)) }
	return report.Group{
		Value:     report.NewValue(s.Types, k),
		Kind:      s.kind(k),
		Hot:       g.Rows.Estimate > s.hotAbove(),
		Rows:      g.Rows,
		Share:     share(g.Rows.Estimate, s.Rows()),
		Bytes:     sketch.Estimate{Estimate: bytes(g.Rows.Estimate), Low: bytes(g.Rows.Low), High: bytes(g.Rows.High)},
		Salt:      pieces(s.weigh(g.Rows.Estimate), s.job, s.partitions),
		Partition: s.Partition(g.Name),
	}
}

func share(rows, all int64) float64 { return math.Round(1e8*float64(rows)/float64(max(all, 1))) / 1e8 }

func describeLoads(rows []int64) report.Loads {
	return report.Loads{Partitions: len(rows), Spread: spreadOf(rows), Rows: rows}
}

// listed returns the heaviest keys, and every hot one.
func (s *side) listed() []sketch.Group {
	above := s.hotAbove()
	followed := s.followedAbove(above)
	for n := s.job.Top; n < len(followed); n++ {
		if followed[n].Rows.Estimate <= above {
			return followed[:n]
		}
	}
	return s.Top(s.job.Top, above)
}

// mostRows is [sketch.Profile.MostRows], which the leading keys nearly always tell.
func (s *side) mostRows() int64 {
	if i := slices.IndexFunc(s.leading(), func(g sketch.Group) bool { return !g.Name.HasNull() }); i >= 0 {
		return s.leading()[i].Rows.Estimate
	}
	return s.MostRows()
}

// describe returns the figures of a key's report, without a finding, nor whether a sample is settled.
func (s *side) describe() report.Key {
	k := report.Key{
		Columns: s.Columns, Types: s.Types, SaltColumns: s.SaltColumns,
		Nulls: s.NullsEstimate(), Distinct: s.distinct(),
		RowsPerKey:  report.Spread{P50: s.perKey[0], P99: s.perKey[1], Max: s.mostRows()},
		RecordBytes: s.record, Floor: s.Floor(), Top: []report.Group{},
		Shuffle: describeLoads(s.Loads()), Ranks: s.ranks(),
	}
	k.Shuffle.Estimated = s.LoadsAreEstimated()
	if windows, rows := s.Sample(); windows > 0 {
		k.Sample = &report.Sample{Windows: windows, Rows: rows, Floor: min(1, share(k.Floor, s.Rows()))}
	}
	for _, g := range s.listed() {
		k.Top = append(k.Top, s.group(g))
	}
	return k
}

// describeTable returns a table's report, without its keys.
func describeTable(t *sketch.Table, job report.Job) *report.Skew {
	r := &report.Skew{
		SchemaVersion: report.SchemaVersion,
		Table: report.Table{
			Path: t.Path, Format: t.Format, Files: t.Files, Bytes: t.Bytes, Where: t.Where, Partial: t.Origin.Missing(),
			Rows: t.Keys[0].RowsEstimate(), Locations: t.Origin.Locations(), Columns: t.Columns, Layout: describeLayout(t.Layout),
		},
		Scan: report.Scan{Mode: report.FullScan, RowsRead: t.RowsRead, BytesRead: t.BytesRead},
		Job:  job,
	}
	for _, p := range t.Keys {
		noteScan(r, p.RowsEstimate(), p.IsSampled())
	}
	return r
}

// noteScan takes in the scan of some keys. A table has the tightest of their counts of rows, and is sampled if any is.
func noteScan(r *report.Skew, rows sketch.Estimate, sampled bool) {
	if rows.Margin() < r.Table.Rows.Margin() {
		r.Table.Rows = rows
	}
	if sampled {
		r.Scan.Mode = report.SampleScan
	}
}

// Gather adds to a table's report, which may be nil, one on more of its keys.
func Gather(all, more *report.Skew) *report.Skew {
	if all == nil {
		return more
	}
	all.Keys, all.Scan.RowsRead = append(all.Keys, more.Keys...), max(all.Scan.RowsRead, more.Scan.RowsRead)
	noteScan(all, more.Table.Rows, more.Scan.Mode == report.SampleScan)
	return all
}

// Unsettled returns, for each of a table's profiles, the keys to recount so
// that every count in the job's report is exact.
func Unsettled(t *sketch.Table, job report.Job) [][]key.Name {
	var names [][]key.Name
	for _, p := range t.Keys {
		names = append(names, p.Unsettled(max(job.Top, 1), newSide(t, p, job).hotAbove()))
	}
	return names
}
