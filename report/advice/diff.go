package advice

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/auron/auron/report"
	"github.com/auron/auron/sketch"
	"github.com/auron/auron/sketch/key"
)

// Profiles gives out the profile of a table one key at a time, as a [sketch.Table] or a [sketch.Archive] does.
type Profiles interface {
	KeyNames() []string
	Part(k int) (*sketch.Table, error)
}

// Diff returns the report on what changed from one profile to another, for the
// keys that both have. It fails if there is none, or if the profiles are for
// different numbers of partitions.
func Diff(before, after Profiles, job report.Job) (*report.Diff, error) {
	d := &report.Diff{SchemaVersion: report.SchemaVersion}
	oldNames, newNames := before.KeyNames(), after.KeyNames()
	compared := make([]bool, len(oldNames))
	for k, name := range newNames {
		was := sketch.FindKey(oldNames, name)
		if was < 0 {
			d.Notes = append(d.Notes, fmt.Sprintf("Only the new profile has the key %s.", name))
			continue
		}
		old, err := before.Part(was)
		if err != nil {
			return nil, err
		}
		now, err := after.Part(k)
		if err == nil {
			err = compare(d, old, now, job)
		}
		if compared[was] = true; err != nil {
			return nil, err
		}
	}
	if d.Keys == nil {
		return nil, fmt.Errorf("the profiles have no key in common: one has %s, and the other %s", strings.Join(oldNames, "; "), strings.Join(newNames, "; "))
	}
	for k, name := range oldNames {
		if !compared[k] {
			d.Notes = append(d.Notes, fmt.Sprintf("Only the old profile has the key %s.", name))
		}
	}
	d.Rows = countGrowth(d.Old.Table.Rows, d.New.Table.Rows)
	d.Files = countGrowth(sketch.Exactly(int64(d.Old.Table.Files)), sketch.Exactly(int64(d.New.Table.Files)))
	estimated := func(k report.Key) bool { return k.Shuffle.Estimated }
	d.Notes = append(d.Notes, savedNotes(slices.ContainsFunc(d.Old.Keys, estimated) || slices.ContainsFunc(d.New.Keys, estimated), d.Old, d.New)...)
	return d, nil
}

// compare adds to a diff the one key of two tables.
func compare(d *report.Diff, old, now *sketch.Table, job report.Job) error {
	was, p := old.Keys[0], now.Keys[0]
	if was.Partitions() != p.Partitions() {
		return fmt.Errorf("one profile is for %d partitions and one for %d", was.Partitions(), p.Partitions())
	}
	var c comparison
	var reports [2]*report.Skew
	for i, t := range []*sketch.Table{old, now} {
		s, r := newSide(t, t.Keys[0], job), describeTable(t, job)
		r.Keys = []report.Key{s.report()}
		if IsWide(r.Table) && (old.Survey != nil || now.Survey != nil) {
			r.Keys[0].SaltColumns = nil
		}
		c[i], reports[i] = version{s, &r.Keys[0], r.Table.Rows}, r
	}
	d.Keys, d.Old, d.New = append(d.Keys, c.describe()), Gather(d.Old, reports[0]), Gather(d.New, reports[1])
	if !slices.Equal(was.Types, p.Types) {
		d.Notes = append(d.Notes, fmt.Sprintf("The types of %s changed from %v to %v, so its keys go to other tasks.", p.Name(), was.Types, p.Types))
	}
	return nil
}

func growth(old, now report.Amount) report.Growth {
	g := report.Growth{Old: old, New: now, Certain: now.Low > old.High || now.High < old.Low}
	if old.Estimate > 0 {
		g.Change = new(math.Round(1e6*(now.Estimate/old.Estimate-1)) / 1e6)
	} else if now.Estimate == 0 {
		g.Change = new(0.0)
	}
	return g
}

func countGrowth(old, now sketch.Estimate) report.Growth {
	return growth(report.AmountOf(old), report.AmountOf(now))
}

// version is a key in one of two tables that are compared.
type version struct {
	*side
	key  *report.Key
	rows sketch.Estimate // of the table
}

// comparison is the old version of a key, and the new.
type comparison [2]version

func (c comparison) describe() report.KeyDiff {
	old, now := c[0], c[1]
	d := report.KeyDiff{
		Columns: now.Columns, Types: now.Types, OldVerdict: old.key.Verdict, NewVerdict: now.key.Verdict,
		NullShare: growth(old.nullShare(), now.nullShare()), Distinct: countGrowth(old.key.Distinct, now.key.Distinct),
		TaskRows: countGrowth(old.taskRows(), now.taskRows()), TaskBytes: growth(old.taskBytes(), now.taskBytes()),
		Changes: c.changes(),
	}
	d.Summary = summarize(d)
	return d
}

func (v version) nullShare() report.Amount {
	nulls := v.key.Nulls
	of := func(nulls, rows int64) float64 { return min(1, float64(nulls)/float64(max(rows, 1))) }
	return report.Amount{Estimate: of(nulls.Estimate, v.rows.Estimate), Low: of(nulls.Low, v.rows.High), High: of(nulls.High, v.rows.Low)}
}

// taskRows returns the rows of the heaviest task, whichever that is.
func (v version) taskRows() (most sketch.Estimate) {
	for at, rows := range v.key.Shuffle.Rows {
		margin := v.LoadMargin(at)
		most = sketch.Estimate{Estimate: max(most.Estimate, rows), Low: max(most.Low, rows-margin), High: max(most.High, rows+margin)}
	}
	if !v.LoadsAreEstimated() {
		return most
	}
	// Keys too light to be named were spread evenly, and one task may have a few more of them.
	margin := 3*v.Floor() + int64(3*math.Sqrt(float64(v.Floor())*float64(v.Rows())/float64(v.partitions)))
	return sketch.Estimate{Estimate: most.Estimate, Low: max(0, most.Low-margin), High: most.High + margin}
}

func (v version) taskBytes() report.Amount {
	rows, least, most := report.AmountOf(v.taskRows()), v.record, v.record
	if v.table.RowGroups > len(v.Record.Samples) { // only some were measured
		for _, s := range v.Record.Samples {
			least, most = min(least, float64(v.Record.Fixed)+s.Varying), max(most, float64(v.Record.Fixed)+s.Varying)
		}
	}
	return report.Amount{Estimate: math.Round(rows.Estimate * v.record), Low: math.Round(rows.Low * least), High: math.Round(rows.High * most)}
}

// convert returns a key in other types, if it has the same meaning there.
func convert(k key.Key, from, to key.Types) (key.Key, bool) {
	converted := slices.Clone(k)
	for i, v := range k {
		if v.Null || from[i] == to[i] {
			continue
		}
		var err error
		if converted[i], err = to[i].Parse(from[i].Format(v)); err != nil {
			return nil, false
		}
		if back, err := from[i].Parse(to[i].Format(converted[i])); err != nil || back != v {
			return nil, false
		}
	}
	return converted, true
}

// count returns the rows of a key that is given in any types.
func (v version) count(k key.Key, types key.Types) sketch.Estimate {
	if own, ok := convert(k, types, v.Types); ok {
		return v.Count(v.Types.Pack(own))
	}
	return sketch.Exactly(0)
}

// changes returns what became of each key that is hot in either table.
func (c comparison) changes() []report.GroupDiff {
	changes := []report.GroupDiff{}
	for i, v := range c {
		for _, g := range v.key.Top {
			if !g.Hot {
				continue
			}
			old, now := c[0].count(g.Key, g.Types), c[1].count(g.Key, g.Types)
			if i == 0 && now.Estimate > c[1].hotAbove() {
				continue // the new table lists it
			}
			d := report.GroupDiff{
				Value: g.Value, Kind: g.Kind, Change: c.change(old.Estimate, now.Estimate), Rows: countGrowth(old, now),
				OldShare: share(old.Estimate, c[0].Rows()), NewShare: share(now.Estimate, c[1].Rows()),
				OldSalt: c[0].saltOf(old.Estimate), NewSalt: c[1].saltOf(now.Estimate),
			}
			d.Certain = d.Change == c.change(old.Low, now.High) && d.Change == c.change(old.High, now.Low)
			if d.Change == report.SaltChanged {
				d.Certain = d.Certain && (c[0].saltOf(old.High) < c[1].saltOf(now.Low) || c[0].saltOf(old.Low) > c[1].saltOf(now.High))
			}
			changes = append(changes, d)
		}
	}
	slices.SortStableFunc(changes, func(a, b report.GroupDiff) int {
		return cmp.Compare(slices.Index(report.Changes, a.Change), slices.Index(report.Changes, b.Change))
	})
	return changes
}

func (v version) saltOf(rows int64) int { return pieces(v.weigh(rows), v.job, v.partitions) }

// change returns what became of a key that has the given rows, or "" if it is hot in neither table.
func (c comparison) change(old, now int64) report.Change {
	switch was, is := old > c[0].hotAbove(), now > c[1].hotAbove(); {
	case !was && !is:
		return ""
	case !was:
		return report.BecameHot
	case !is:
		return report.Cooled
	case c[0].saltOf(old) != c[1].saltOf(now):
		return report.SaltChanged
	}
	return report.StillHot
}

func summarize(d report.KeyDiff) string {
	var parts []string
	for i, what := range []string{"became hot", "cooled", "got another salt"} {
		var keys []report.Value
		for _, g := range d.Changes {
			if g.Change == report.Changes[i] && g.Certain {
				keys = append(keys, g.Value)
			}
		}
		if keys != nil {
			parts = append(parts, []string{"the key ", "the keys "}[min(len(keys)-1, 1)]+listAs(keys, report.Value.Label)+" "+what)
		}
	}
	summary := "No key became hot, cooled or changed its salt."
	if parts != nil {
		summary = "T" + strings.Join(parts, "; ")[1:] + "."
	} else if slices.ContainsFunc(d.Changes, func(g report.GroupDiff) bool { return g.Change != report.StillHot }) {
		summary = "The hot keys changed only within their intervals."
	}
	if d.OldVerdict != d.NewVerdict {
		summary += fmt.Sprintf(" The verdict went from %s to %s.", d.OldVerdict, d.NewVerdict)
	}
	return summary
}
