package render

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/auron/auron/report"
	"github.com/auron/auron/report/recipe"
)

// findingView is all that a page says of a key or a join.
type findingView struct {
	// ID starts the ids of its elements.
	ID      string
	Subject string
	report.Finding
	Keys     keyTable
	Facts    []fact
	Load     *loadView
	Curve    *curveView
	Remedies []remedyView
}

type skewView struct {
	document
	// Summary and Ranking are set if there are several keys, or none was named.
	Summary  *findingView
	Ranking  keyTable
	Findings []findingView
}

func (h HTML) skewView(r *report.Skew) skewView {
	var v skewView
	var keys [][]string
	for i, k := range r.Keys {
		if r.Overview == nil {
			keys = append(keys, k.Columns)
		}
		if r.Overview == nil || i < report.DrawnKeys {
			v.Findings = append(v.Findings, h.keyView(r, i))
		}
	}
	if len(r.Keys) > 1 || r.Overview != nil {
		v.Summary, v.Ranking = summaryView(r), rankingTable(r, v.Findings)
	}
	v.document = h.document("Skew in "+r.Table.Path, []fact{{"Table", source(r)}}, keys...)
	return v
}

// summaryView is the verdict on several keys: the worst of theirs.
func summaryView(r *report.Skew) *findingView {
	v, noun := &findingView{}, "key"
	if r.Overview != nil {
		v.Facts, noun = slices.Concat(leftOutFacts(r.Overview.LeftOut, false), layoutFacts(&r.Table)), "column"
	}
	v.Subject = report.Count(len(r.Keys), noun) + atScale(r.Job.Scale)
	var counts []string
	for _, verdict := range []report.Verdict{report.Skewed, report.Harmless, report.Even} {
		keys := slices.DeleteFunc(slices.Clone(r.Keys), func(k report.Key) bool { return k.Verdict != verdict })
		if len(keys) == 0 {
			continue
		}
		if counts = append(counts, fmt.Sprintf("%d %s", len(keys), verdict)); v.Verdict == "" {
			v.Verdict, v.Summary = verdict, strings.Join(keys[0].Columns, ", ")+": "+keys[0].Summary
		}
	}
	v.Subject += ": " + strings.Join(counts, ", ")
	return v
}

// rankingTable has a row for each key of a report, which leads to its finding if that is drawn.
func rankingTable(r *report.Skew, drawn []findingView) keyTable {
	heads := []string{"Key", "Verdict", "Values", "Heaviest value", "Its share", "Fix"}
	if r.Overview != nil {
		heads = []string{"Column", "Verdict", "Risk", "Role", "Values", "Heaviest value", "Its share", "Fix"}
	}
	t := newKeyTable(len(r.Keys), func(i int) keyRow {
		k := &r.Keys[i]
		row := keyRow{Label: report.Printable(strings.Join(k.Columns, ", ")), Kind: string(k.Verdict), Tone: string(k.Verdict), Hot: k.Verdict == report.Skewed}
		if i < len(drawn) {
			row.Link = drawn[i].ID
		}
		if k.Risk != nil {
			length := place(k.Risk.Score / max(1, r.Keys[0].Risk.Score))
			row.Bars, row.Cells = []meter{{Length: length}}, []cell{{Text: fmt.Sprintf("%.1f", k.Risk.Score)}, {Text: string(k.Risk.Role)}}
		}
		var heaviest, share cell
		if len(k.Top) > 0 {
			heaviest, share = cell{Text: report.Shorten(k.Top[0].Label(), heaviestWidth)}, shareCell(k.Top[0].Share, k.Top[0].Rows)
		}
		row.Cells = append(row.Cells, countCell(k.Distinct), heaviest, share, cell{Text: string(k.Advice[0].Action)})
		return row
	}, heads...)
	if r.Overview != nil {
		t.Caption += "Risk: " + riskMeaning
	}
	if len(drawn) < len(r.Keys) {
		t.Caption += fmt.Sprintf(" The first %d follow in full; --key gives any other.", len(drawn))
	}
	return t
}

func (h HTML) keyView(r *report.Skew, i int) findingView {
	k, one := &r.Keys[i], *r
	one.Keys = r.Keys[i : i+1]
	v := newFindingView("key"+strconv.Itoa(i), keySubject(r, k), k.Finding, r.Job)
	v.Facts, v.Curve = keyFacts(k), newCurveView([]*report.Key{k})
	v.Remedies = h.Command.remedies(v.ID, k.Finding, subject{
		key: k.Columns, lacking: h.Command.lacking(r.Job), saltKnown: r.Overview == nil || k.SaltColumns != nil,
		code: func(a report.Advice, o recipe.Options) (string, error) { return recipe.Skew(&one, a, o) },
	})

	v.Keys = groupTable(r, k)
	return v
}

func groupTable(r *report.Skew, k *report.Key) keyTable {
	full, salted := fullBar(0, r), showsSalts(k, r.Job)
	for _, g := range k.Top {
		full = max(full, g.Rows.High)
	}
	heads, caption := []string{"Key", "Kind", "Share", "Rows", "Bytes", "Partition"}, ""
	if salted {
		heads, caption = append(heads, "Salt"), "A hot key's salt is the number of pieces that would fit the target size. "
	}
	if slices.ContainsFunc(k.Top, func(g report.Group) bool { return g.Kind == report.Default }) {
		caption += `A default is a likely placeholder, such as 0 or "unknown".`
	}
	t := newKeyTable(len(k.Top), func(i int) keyRow {
		g := k.Top[i]
		row := newKeyRow(g.Value, kind(g.Kind, g.Hot, false), g.Hot)
		row.Bars = []meter{newMeter(g.Rows, full)}
		row.Cells = []cell{shareCell(g.Share, g.Rows), countCell(g.Rows), {Text: report.Size(g.Bytes.Estimate)}, {Text: strconv.Itoa(g.Partition)}}
		if salted {
			row.Cells = append(row.Cells, cell{Text: salt(g)})
		}
		return row
	}, heads...)
	t.Caption += caption
	return t
}

func newFindingView(id, subject string, f report.Finding, job report.Job) findingView {
	return findingView{ID: id, Subject: subject, Finding: f, Load: effectView(f.Advice[0], job.TargetSize)}
}

type joinView struct {
	document
	Finding findingView
}

func (h HTML) joinView(r *report.Join) joinView {
	v := newFindingView("join", joinSubject(r), r.Finding, r.Left.Job)
	v.Facts = joinFacts(r)
	v.Curve = newCurveView([]*report.Key{&r.Left.Keys[0], &r.Right.Keys[0]}, "left", "right")
	v.Remedies = h.Command.remedies(v.ID, r.Finding, subject{
		saltKnown: true, code: func(a report.Advice, o recipe.Options) (string, error) { return recipe.Join(r, a, o) },
	})

	most := fullBar(0, r.Left, r.Right)
	for _, k := range r.Keys {
		most = max(most, k.LeftRows.High, k.RightRows.High)
	}
	v.Keys = newKeyTable(len(r.Keys), func(i int) keyRow {
		k := r.Keys[i]
		row := newKeyRow(k.Value, kind(k.Kind, k.Hot, k.Explodes), k.Hot)
		row.Bars = []meter{newMeter(k.LeftRows, most), newMeter(k.RightRows, most)}
		row.Cells = []cell{countCell(k.LeftRows), countCell(k.RightRows), countCell(k.OutputRows), {Text: strconv.Itoa(k.Partition)}}
		return row
	}, "Key", "Kind", "Left rows", "Right rows", "Output rows", "Partition")
	v.Keys.Caption += "The upper bar is the left side, and the lower the right."
	title := fmt.Sprintf("Join of %s and %s", r.Left.Table.Path, r.Right.Table.Path)
	return joinView{h.document(title, []fact{{"Left", source(r.Left)}, {"Right", source(r.Right)}}), v}
}
