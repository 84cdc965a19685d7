package render

import (
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/auron/auron/report"
)

// figure is one line of a diff.
type figure struct {
	name, title string // for programs, and for people
	report.Growth
	word func(float64) string
}

func wholeNumber(n float64) string { return humanize.Comma(int64(math.Round(n))) }

func tableFigures(d *report.Diff) []figure {
	return []figure{{"rows", "Rows", d.Rows, wholeNumber}, {"files", "Files", d.Files, wholeNumber}}
}

func keyFigures(k *report.KeyDiff) []figure {
	return []figure{
		{"heaviest_task_rows", "Heaviest task, rows", k.TaskRows, wholeNumber},
		{"heaviest_task_bytes", "Heaviest task, bytes", k.TaskBytes, report.Size[float64]},
		{"null_share", "NULL share", k.NullShare, report.Percent},
		{"distinct", "Distinct keys", k.Distinct, wholeNumber},
	}
}

// cells words the old figure, the new one and the change.
func (f figure) cells() []string {
	amount := func(a report.Amount) string {
		if f.word(a.Low) != f.word(a.High) {
			return "~" + f.word(a.Estimate)
		}
		return f.word(a.Estimate)
	}
	change := f.Words()
	if !f.Certain && f.Old.Estimate != f.New.Estimate {
		change = "(" + change + ")"
	}
	return []string{amount(f.Old), amount(f.New), change}
}

// changeWords says what became of a key.
func changeWords(g report.GroupDiff) string {
	words := strings.ReplaceAll(string(g.Change), "_", " ")
	if !g.Certain && g.Change != report.StillHot {
		words += "?"
	}
	return words
}

// saltWords gives a key's salt in each table in which it is hot.
func saltWords(g report.GroupDiff) string {
	if g.OldSalt != g.NewSalt {
		return fmt.Sprintf("%d → %d", g.OldSalt, g.NewSalt)
	}
	return strconv.Itoa(g.NewSalt)
}

// doubtLegend explains the marks on the figures that are not exact.
const doubtLegend = "~ marks an estimate. A change in brackets, or with a question mark, is within the intervals and raises no alarm."

// Diff writes what changed: for each key the hot keys and the figures, then the table's.
func (t Terminal) Diff(w io.Writer, d *report.Diff) error {
	p, estimated := page{Terminal: t}, false
	figures := func(all []figure) {
		rows := [][]string{{"", "OLD", "NEW", "CHANGE"}}
		for _, f := range all {
			rows = append(rows, append([]string{f.title}, f.cells()...))
			estimated = estimated || strings.ContainsAny(strings.Join(f.cells(), ""), "~(")
		}
		p.table("lrrr", rows)
		p.blank()
	}
	for i := range d.Keys {
		k := &d.Keys[i]
		p.verdict(report.Finding{Verdict: k.NewVerdict, Summary: k.Summary}, strings.Join(k.Columns, ", "))
		p.blank()
		if len(k.Changes) > 0 {
			p.changes(k)
			p.blank()
		}
		if all := keyFigures(k); i < len(d.Keys)-1 {
			figures(all)
		} else {
			figures(append(all, tableFigures(d)...))
		}
	}
	if d.Gate != nil && len(d.Gate.Alarms) > 0 {
		p.styledParagraph(bold+";"+red, lead("Failed"), d.Gate.String())
	} else if d.Gate != nil {
		p.styledParagraph(bold+";"+green, lead("Passed"), d.Gate.String())
	}
	if estimated {
		p.paragraph(lead("Note"), doubtLegend)
	}
	for _, note := range d.Notes {
		p.paragraph(lead("Note"), note)
	}
	p.source("Old", d.Old)
	p.source("New", d.New)
	return p.writeTo(w)
}

func (p *page) changes(k *report.KeyDiff) {
	const screen = 20
	shown := len(k.Changes)
	if !p.AllKeys {
		shown = min(shown, screen)
	}
	rows := [][]string{{"KEY", "OLD ROWS", "NEW ROWS", "CHANGE", "SHARE", "SALT", ""}}
	for _, g := range k.Changes[:shown] {
		row := append([]string{g.Label()}, figure{Growth: g.Rows, word: wholeNumber}.cells()...)
		rows = append(rows, append(row, report.Percent(g.NewShare), saltWords(g), changeWords(g)))
	}
	styles := map[report.Change]style{report.BecameHot: red, report.Cooled: green, report.SaltChanged: yellow}
	p.styledTable("lrrrrrl", rows, func(row, column int) style {
		if column == len(rows[0])-1 {
			return styles[k.Changes[row].Change]
		}
		return plain
	})
	if shown < len(k.Changes) {
		p.painted("  " + p.paint(faint, fmt.Sprintf("… and %d more with --top %d", len(k.Changes)-shown, len(k.Changes))))
	}
}

// DiffCSV writes one row for each figure, and for each key that is hot in either table.
func DiffCSV(w io.Writer, d *report.Diff) error {
	decimal := func(f float64) string { return strconv.FormatFloat(f, 'f', -1, 64) }
	rows := [][]string{{
		"key", "figure", "value", "kind", "old", "old_low", "old_high", "new", "new_low", "new_high", "change", "certain", "old_salt", "new_salt",
	}}
	add := func(key, name, value string, kind report.Kind, g report.Growth, certain bool, oldSalt, newSalt string) {
		change := ""
		if g.Change != nil {
			change = decimal(*g.Change)
		}
		rows = append(rows, []string{
			textCell(key), name, value, string(kind), decimal(g.Old.Estimate), decimal(g.Old.Low), decimal(g.Old.High),
			decimal(g.New.Estimate), decimal(g.New.Low), decimal(g.New.High), change, strconv.FormatBool(certain), oldSalt, newSalt,
		})
	}
	figures := func(key string, all []figure) {
		for _, f := range all {
			add(key, f.name, "", "", f.Growth, f.Certain, "", "")
		}
	}
	figures("", tableFigures(d))
	for i := range d.Keys {
		k := &d.Keys[i]
		name := strings.Join(k.Columns, ",")
		figures(name, keyFigures(k))
		for _, g := range k.Changes {
			add(name, string(g.Change), valueCell(g.Value), g.Kind, g.Rows, g.Certain, strconv.Itoa(g.OldSalt), strconv.Itoa(g.NewSalt))
		}
	}
	return csv.NewWriter(w).WriteAll(rows)
}
