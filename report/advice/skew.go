// Package advice judges whether a table's keys will hurt a Spark job, and
// ranks the remedies. It is a pure function of profiles and the job.
package advice

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/auron/auron/report"
	"github.com/auron/auron/sketch"
	"github.com/auron/auron/sketch/key"
)

// Skew returns the report on a table for a job. Its keys are in the order of
// the profiles, unless those were chosen by a survey: see [Rank].
func Skew(t *sketch.Table, job report.Job) *report.Skew {
	r := describeTable(t, job)
	for _, p := range t.Keys {
		k := newSide(t, p, job).report()
		k.Notes = append(k.Notes, savedNotes(k.Shuffle.Estimated, r)...)
		r.Keys = append(r.Keys, k)
	}
	if t.Survey != nil {
		Rank(r, t.Survey)
	}
	return r
}

// report returns the figures of a key, and the finding.
func (s *side) report() report.Key {
	k, m := s.describe(), s.model()
	if k.Sample != nil {
		k.Sample.Settled = s.settled(m)
	}
	k.Finding = s.judge(m)
	k.Notes = append(k.Notes, s.caveats()...)
	if k.Sample != nil && !k.Sample.Settled {
		k.Notes = append(k.Notes, unsettledNote)
	}
	if a, advised := find(k.Advice, report.Salt); advised {
		k.Notes = append(k.Notes, s.saltNotes(a)...)
	}
	return k
}

// saltedReducer returns the reducer of a key with an int after it.
func saltedReducer(types key.Types, name key.Name, salt, partitions int) int {
	saltType := key.Types{{Kind: key.Int}}
	salted := slices.Concat(name, saltType.Pack(key.Key{{Word: int64(salt)}}))
	return slices.Concat(types, saltType).Partition(salted, partitions)
}

// model returns the shuffle of all of the table's rows.
func (s *side) model() *model {
	m := &model{job: s.job, loads: make([]weight, s.partitions)}
	m.salted = func(k *heavyKey, salt int) int { return saltedReducer(s.Types, k.name, salt, s.partitions) }
	for at, rows := range s.Loads() {
		m.loads[at] = s.weigh(rows)
	}
	m.keys = s.follow(s.followedAbove(min(s.hotAbove(), whole(m.slight()/s.weigh(1).bytes)-1)))
	m.light = sync.OnceValue(func() []heavyKey { return s.follow(s.followed()[len(m.keys):]) })
	return m
}

func (s *side) follow(groups []sketch.Group) []heavyKey {
	keys, above := make([]heavyKey, len(groups)), s.hotAbove()
	for i, g := range groups {
		w := s.weigh(g.Rows.Estimate)
		keys[i] = heavyKey{
			of: s, name: g.Name, hot: g.Rows.Estimate > above, partition: s.Partition(g.Name),
			weight: w, pieces: pieces(w, s.job, s.partitions), alike: s.alike(g.Name),
		}
	}
	return keys
}

func (s *side) judge(m *model) report.Finding {
	switch {
	case s.Rows() == 0:
		return finding(report.Even, "There are no rows.", m.nothing("There is nothing to shuffle."))
	case s.job.Op == report.Agg || s.job.Op == report.Distinct:
		return s.judgeCombined(m)
	case m.skewed():
		return finding(report.Skewed, m.skewSummary(), s.beforeFutileSalt(m, s.remedies(m))...)
	}
	f := m.judgeUnskewed()
	if scale := m.hurtsFrom(); scale > 0 {
		later := s.scaled(scale)
		f.Advice = append(f.Advice, fromScale(scale, later.remedies(later.model()))...)
	}
	if broadcast := s.broadcast(m); broadcast != nil {
		f.Advice = slices.DeleteFunc(f.Advice, func(a report.Advice) bool { return a.Action == report.Broadcast })
		f.Advice = append(f.Advice, broadcast...)
	}
	return f
}

// isBare reports whether the rows have nothing but their key by which a salt
// could tell them apart. If their size was given, the table stands for a wider one.
func (s *side) isBare() bool { return len(s.SaltColumns) == 0 && len(s.Record.Samples) > 0 }

// alike returns the share of a key's rows that agree in every salt column.
func (s *side) alike(name key.Name) float64 {
	if s.isBare() {
		return 1
	}
	return s.Alike[string(name)]
}

// beforeFutileSalt keeps a salt that cannot spread a key from being the recommendation.
func (s *side) beforeFutileSalt(m *model, advice []report.Advice) []report.Advice {
	if !s.isBare() || advice[0].Action != report.Salt {
		return advice
	}
	salt, rest := advice[0], advice[1:]
	if len(rest) == 0 || rest[0].ChangesResult {
		rest = slices.Insert(rest, 0, m.nothing("No salt can spread rows that have no other column to hash. If the key is all "+
			"that the job needs, count the rows of each key first, which no skew hurts, and shuffle the counts."))
	}
	return slices.Insert(rest, 1, salt)
}

func finding(verdict report.Verdict, summary string, advice ...report.Advice) report.Finding {
	return report.Finding{Verdict: verdict, Summary: summary, Advice: advice}
}

// skewSummary names the heaviest task and its cause.
func (m *model) skewSummary() string {
	summary := fmt.Sprintf("One task would get %s.", m.imbalance())
	at, matters := slices.Index(m.loads, heaviest(m.loads)), m.matters()
	there := m.pick(func(k *heavyKey) bool { return k.partition == at && matters(k) })
	switch {
	case len(there) == 0:
		return summary
	case there[0].bytes > 0.8*weightOf(there).bytes:
		return fmt.Sprintf("%s The cause is the key %s.", summary, there[0].label())
	}
	return fmt.Sprintf("%s The keys %s collide on it.", summary, list(there))
}

// judgeUnskewed is the finding for a shuffle in which no task is too heavy for its neighbours.
func (m *model) judgeUnskewed() report.Finding {
	f := finding(report.Even, fmt.Sprintf("No key is hot. The heaviest task would get %s.", m.imbalance()),
		m.nothing("There is no skew to fix."))
	if hot := m.pick(isHot); len(hot) > 0 {
		f.Verdict, f.Advice[0].Reason = report.Harmless, "A remedy would cost more than it saves."
		f.Summary = fmt.Sprintf("%s, but the heaviest task would get only %s.", report.Count(len(hot), "hot key"), m.imbalance())
		if scale := m.hurtsFrom(); scale > 0 {
			f.Summary += fmt.Sprintf(" It would pass the target of %s at %s the table's size.",
				report.Size(m.job.TargetSize), report.Times(scale))
		} else {
			f.Summary += fmt.Sprintf(" With %s, that is no skew at any size.", report.Count(len(m.loads), "partition"))
		}
	}
	f.Advice = append(f.Advice, m.morePartitions()...)
	return f
}

// hurtsFrom returns the scale at which harmless hot keys would skew the shuffle, or zero.
func (m *model) hurtsFrom() float64 {
	if !m.uneven() || len(m.pick(isHot)) == 0 {
		return 0
	}
	// Two digits, rounded up far enough to be past the target.
	scale := 1.001 * m.job.Scale * m.target() / heaviest(m.loads).bytes
	step := math.Pow(10, math.Floor(math.Log10(scale))-1)
	return math.Round(1e6*math.Ceil(scale/step)*step) / 1e6
}

// fromScale marks remedies as those for a larger table.
func fromScale(scale float64, remedies []report.Advice) []report.Advice {
	remedies = slices.DeleteFunc(remedies, func(a report.Advice) bool { return a.Action == report.None })
	for i := range remedies {
		remedies[i].FromScale = scale
	}
	return remedies
}

// judgeCombined is the finding for the operations that combine rows before the shuffle.
func (s *side) judgeCombined(m *model) report.Finding {
	why := "Spark aggregates within each map task first, so a key sends one row per map task, however many it has."
	if s.job.Op == report.Distinct {
		why = "Spark drops duplicates within each map task first, and shuffles a count(distinct x) by the key and x together."
	}
	// Each reducer gets about its share of the keys, once from each map task that has them.
	all, maps := s.weigh(s.Rows()), s.mapTasks()
	keys := float64(s.distinct().Estimate+min(s.Nulls(), 1)) * max(1, s.job.Scale)
	rows := min(all.rows, keys*maps)
	if s.job.Op == report.Distinct {
		rows = all.rows // if every x differs
	}
	load := all.times(max(min(rows, maps), rows/float64(s.partitions)) / all.rows)
	none := report.Advice{Action: report.None, Reason: "A salt would only add a second shuffle.", Before: load.task(), After: load.task()}
	if hot := m.pick(isHot); len(hot) > 0 {
		return finding(report.Harmless, fmt.Sprintf("%s, harmless at any size. %s", report.Count(len(hot), "hot key"), why), none)
	}
	return finding(report.Even, "No key is hot.", none)
}

// caveats returns what the reader should know about the key whatever the verdict.
func (s *side) caveats() []string {
	var notes []string
	for i, t := range s.Types {
		if !t.IsNative() {
			notes = append(notes, fmt.Sprintf(
				"Spark does not read %s (%s) by default. Its reducers are those of the stored value, read as a number or as bytes.",
				s.Columns[i], t))
		}
	}
	if s.Floor() > s.hotAbove() {
		notes = append(notes, fmt.Sprintf("Keys of up to %s may be missing from the list, though at this size they are hot.",
			report.Count(s.Floor(), "row")))
	}
	if keys := s.distinct().Estimate + min(s.Nulls(), 1); keys > 0 && 2*keys <= int64(s.partitions) {
		notes = append(notes, fmt.Sprintf("Too few keys for %d partitions: %s has %s, so more partitions would not help.",
			s.partitions, strings.Join(s.Columns, ", "), report.Count(keys, "value")))
	}
	return notes
}
