package report

import (
	"strconv"
	"strings"

	"github.com/auron/auron/sketch"
	"github.com/auron/auron/sketch/key"
)

// Diff is the report on what changed between two tables, or two times of one.
type Diff struct {
	SchemaVersion int `json:"schema_version"`
	// Old and New are the reports that are compared. Their keys are in the order of Keys.
	Old   *Skew     `json:"old"`
	New   *Skew     `json:"new"`
	Rows  Growth    `json:"rows"`
	Files Growth    `json:"files"`
	Keys  []KeyDiff `json:"keys"`
	// Gate is set if growth was limited.
	Gate  *Gate    `json:"gate,omitempty"`
	Notes []string `json:"notes,omitempty"`
}

// Amount is a figure that need not be whole, with the interval that holds its true value.
type Amount struct {
	Estimate float64 `json:"estimate"`
	Low      float64 `json:"low"`
	High     float64 `json:"high"`
}

// AmountOf returns a count as an Amount.
func AmountOf(e sketch.Estimate) Amount {
	return Amount{float64(e.Estimate), float64(e.Low), float64(e.High)}
}

// Growth is how a figure changed.
type Growth struct {
	Old Amount `json:"old"`
	New Amount `json:"new"`
	// Change is the new estimate over the old, less one: 0.2 is 20% more. It is nil if the figure rose from zero.
	Change *float64 `json:"change"`
	// Certain is set if the two intervals do not meet.
	Certain bool `json:"certain"`
}

// Exceeds reports whether the figure grew by more than a share, wherever in their intervals the true values lie.
func (g Growth) Exceeds(share float64) bool {
	const rounding = 1e-12 // 120 is not more than 20% above 100
	return g.New.Low > g.Old.High*(1+share+rounding)
}

// KeyDiff is what changed for one key.
type KeyDiff struct {
	Columns []string `json:"columns"`
	// Types are those of the new table.
	Types      key.Types `json:"types"`
	OldVerdict Verdict   `json:"old_verdict"`
	NewVerdict Verdict   `json:"new_verdict"`
	// Summary gives the changes in a sentence or two.
	Summary   string `json:"summary"`
	NullShare Growth `json:"null_share"`
	Distinct  Growth `json:"distinct"`
	// TaskRows and TaskBytes are what the heaviest task of a shuffle by the key reads.
	TaskRows  Growth `json:"heaviest_task_rows"`
	TaskBytes Growth `json:"heaviest_task_bytes"`
	// Changes has every key that is hot in either table, in the order of [Changes] and then the heaviest first.
	Changes []GroupDiff `json:"changes"`
}

// Change says what became of a key that is, or was, hot.
type Change string

// The changes.
const (
	BecameHot   Change = "became_hot"
	Cooled      Change = "cooled"
	SaltChanged Change = "salt_changed"
	StillHot    Change = "still_hot"
)

// Changes lists every change.
var Changes = []Change{BecameHot, Cooled, SaltChanged, StillHot}

// GroupDiff is one key in both tables.
type GroupDiff struct {
	Value
	Kind   Kind   `json:"kind"`
	Change Change `json:"change"`
	// Certain is false if other counts within the key's intervals would make it another change.
	Certain  bool    `json:"certain"`
	Rows     Growth  `json:"rows"`
	OldShare float64 `json:"old_share"`
	NewShare float64 `json:"new_share"`
	OldSalt  int     `json:"old_salt"`
	NewSalt  int     `json:"new_salt"`
}

// Measure is a figure whose growth can raise an alarm.
type Measure string

// The measures.
const (
	OfRows     Measure = "rows"
	OfFiles    Measure = "files"
	OfNulls    Measure = "nulls"
	OfDistinct Measure = "distinct"
	OfTask     Measure = "task"
	OfHotKeys  Measure = "hot"
)

// Measures lists every measure.
var Measures = []Measure{OfRows, OfFiles, OfNulls, OfDistinct, OfTask, OfHotKeys}

// Gate is a limit on growth, with the figures that broke it.
type Gate struct {
	Limit    float64   `json:"limit"`
	Measures []Measure `json:"measures"`
	Alarms   []Alarm   `json:"alarms"`
}

// Alarm is a figure that certainly grew by more than the limit.
type Alarm struct {
	Measure Measure `json:"measure"`
	// Columns are those of the key, unless the figure is the table's.
	Columns []string `json:"columns,omitempty"`
	// Subject names the figure for people, as "the heaviest task of user_id".
	Subject string `json:"subject"`
	Growth
}

// Words gives the change for people, as "+20.5%", "-3.0%", "12x" or "from 0".
func (g Growth) Words() string {
	switch {
	case g.Change == nil:
		return "from 0"
	case *g.Change >= 2:
		return Times(1 + *g.Change)
	case *g.Change > 0:
		return "+" + Percent(*g.Change)
	case *g.Change < 0:
		return "-" + Percent(-*g.Change)
	}
	return "same"
}

// String words the gate's outcome in one sentence, without a full stop.
func (g *Gate) String() string {
	const most = 3
	limit := strconv.FormatFloat(100*g.Limit, 'g', 6, 64) + "%"
	if len(g.Alarms) == 0 {
		return "nothing certainly grew by more than " + limit
	}
	var named []string
	for _, a := range g.Alarms[:min(len(g.Alarms), most)] {
		named = append(named, a.Subject+" ("+a.Words()+")")
	}
	if len(g.Alarms) > most {
		named = append(named, strconv.Itoa(len(g.Alarms)-most)+" more")
	}
	return "growth of over " + limit + " in " + strings.Join(named, ", ")
}
