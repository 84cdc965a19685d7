package render

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/auron/auron/report"
	"github.com/auron/auron/sketch"
)

type diffView struct {
	document
	Gate  *gateView
	Keys  []keyDiffView
	Notes []string
}

type gateView struct {
	fact
	Class report.Verdict
}

type keyDiffView struct {
	findingView
	// Figures are hot if they raised an alarm.
	Figures []keyRow
}

var changeTones = map[report.Change]report.Verdict{
	report.BecameHot: report.Skewed, report.SaltChanged: report.Harmless, report.Cooled: report.Even,
}

func (h HTML) diffView(d *report.Diff) diffView {
	v := diffView{Notes: d.Notes}
	var keys [][]string
	for i := range d.Keys {
		v.Keys, keys = append(v.Keys, newKeyDiffView(d, i)), append(keys, d.Keys[i].Columns)
	}
	var alarms []report.Alarm
	if d.Gate != nil {
		outcome := d.Gate.String()
		v.Gate, alarms = &gateView{fact{"Passed", strings.ToUpper(outcome[:1]) + outcome[1:] + "."}, report.Even}, d.Gate.Alarms
	}
	if len(alarms) > 0 {
		v.Gate.Lead, v.Gate.Class = "Failed", report.Skewed
	}
	estimated := false
	for i := range v.Keys {
		for _, f := range append(keyFigures(&d.Keys[i]), tableFigures(d)...) {
			alarm := slices.ContainsFunc(alarms, func(a report.Alarm) bool { return a.Growth == f.Growth })
			v.Keys[i].Figures = append(v.Keys[i].Figures, keyRow{Label: f.title, Hot: alarm, Cells: f.withIntervals()})
			estimated = estimated || f.Old.Low != f.Old.High || f.New.Low != f.New.High
		}
	}
	if estimated {
		v.Notes = append([]string{doubtLegend}, v.Notes...)
	}
	title := fmt.Sprintf("From %s to %s", d.Old.Table.Path, d.New.Table.Path)
	v.document = h.document(title, []fact{{"Old", source(d.Old)}, {"New", source(d.New)}}, keys...)
	return v
}

func newKeyDiffView(d *report.Diff, i int) keyDiffView {
	k, before, now := &d.Keys[i], &d.Old.Keys[i], &d.New.Keys[i]
	v := findingView{
		ID: "key" + strconv.Itoa(i), Subject: keySubject(d.New, now), Finding: report.Finding{Verdict: k.NewVerdict, Summary: k.Summary},
		Keys: changeTable(k.Changes), Curve: newCurveView([]*report.Key{now, before}, "new", "old"),
	}
	fix := now.Advice[0]
	v.Facts = []fact{{"Now", now.Summary}, {"Fix", strings.Join(append([]string{string(fix.Action) + ":", fix.Reason}, gains(fix)...), " ")}}
	if was := before.Advice[0]; was.Effect != nil && fix.Effect != nil {
		v.Load = newLoadView(d.New.Job.TargetSize, shuffle{"Old", was.Effect.Before, was.Before}, shuffle{"New", fix.Effect.Before, fix.Before})
	}
	return keyDiffView{findingView: v}
}

func changeTable(changes []report.GroupDiff) keyTable {
	var most float64
	for _, g := range changes {
		most = max(most, g.Rows.Old.High, g.Rows.New.High)
	}
	bar := func(a report.Amount) meter {
		return newMeter(sketch.Estimate{Estimate: int64(a.Estimate), Low: int64(a.Low), High: int64(a.High)}, int64(math.Ceil(most)))
	}
	t := newKeyTable(len(changes), func(i int) keyRow {
		g := changes[i]
		row := newKeyRow(g.Value, changeWords(g), g.Change != report.Cooled)
		row.Tone, row.Bars = string(changeTones[g.Change]), []meter{bar(g.Rows.Old), bar(g.Rows.New)}
		row.Cells = append(figure{Growth: g.Rows, word: wholeNumber}.withIntervals(), cell{Text: report.Percent(g.NewShare)}, cell{Text: saltWords(g)})
		return row
	}, "Key", "What changed", "Old rows", "New rows", "Change", "Share", "Salt")
	t.Caption += "The upper bar is the old table, and the lower the new."
	return t
}

// withIntervals is cells for a page, which has room for the intervals.
func (f figure) withIntervals() []cell {
	texts := f.cells()
	cells := []cell{{Text: texts[0]}, {Text: texts[1]}, {Text: texts[2]}}
	for i, a := range []report.Amount{f.Old, f.New} {
		if low, high := f.word(a.Low), f.word(a.High); low != high {
			cells[i].Interval = low + "–" + high
		}
	}
	return cells
}
