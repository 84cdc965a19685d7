package render

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/auron/auron/report"
)

const (
	barWidth = 12
	// To fit a screen, a list has screenKeys, or up to screenHotKeys if that takes in all the hot ones.
	screenKeys    = 8
	screenHotKeys = 12
)

// Text is [Terminal.Skew] without colour.
func Text(w io.Writer, r *report.Skew) error { return Terminal{}.Skew(w, r) }

// Skew writes a table's report: for each key the verdict, the heaviest keys,
// the load on the tasks and the advice.
func (t Terminal) Skew(w io.Writer, r *report.Skew) error {
	p := page{Terminal: t}
	if r.Overview != nil {
		p.overview(r)
	} else {
		for i := range r.Keys {
			p.key(r, &r.Keys[i])
		}
	}
	p.source("Table", r)
	return p.writeTo(w)
}

// key writes all that a report says of one key.
func (p *page) key(r *report.Skew, k *report.Key) {
	p.verdict(k.Finding, keySubject(r, k))
	p.blank()
	if len(k.Top) > 0 {
		p.groups(k, r)
		p.blank()
	}
	if r.Table.Rows.High > 0 {
		p.figures(k, r)
		p.blank()
	}
	p.advice(k.Finding)
	p.suggest(p.Command.next(r, k))
	p.blank()
}

func lead(word string) string { return fmt.Sprintf("%-*s", leadWidth, word) }

func (p *page) verdict(f report.Finding, subject string) {
	p.styledParagraph(bold+";"+verdictStyles[f.Verdict], strings.ToUpper(string(f.Verdict))+"  ", subject+": "+f.Summary)
}

// fitScreen returns how many of a list's keys to show at first, given which are hot.
func fitScreen(hot []bool) int {
	shown := len(hot)
	for shown > screenKeys && !hot[shown-1] {
		shown--
	}
	if shown > screenHotKeys {
		return screenKeys
	}
	return shown
}

// keyTable writes a list of keys, cut to fit a screen. hot has an element for
// each row below the heading, and the hot rows' bars get the verdict's colour.
func (p *page) keyTable(align string, rows [][]string, hot []bool, v report.Verdict) {
	shown := len(hot)
	if !p.AllKeys {
		shown = fitScreen(hot)
	}
	bars := slices.Index(rows[0], "")
	p.styledTable(align, rows[:1+shown], func(row, column int) style {
		switch {
		case column == bars && hot[row]:
			return verdictStyles[v]
		case column == bars:
			return faint
		case column == 0 && hot[row]:
			return bold
		}
		return plain
	})
	if shown < len(hot) {
		more := fmt.Sprintf("%d more", len(hot)-shown)
		if !slices.Contains(hot[shown:], false) {
			more += ", all hot,"
		} else if slices.Contains(hot[shown:], true) {
			more += ", some hot,"
		}
		p.painted("  " + p.paint(faint, fmt.Sprintf("… and %s with --top %d", more, len(hot))))
	}
}

func (p *page) groups(k *report.Key, r *report.Skew) {
	rows, full := [][]string{{"KEY", "ROWS", "SHARE", "", "BYTES", "KIND", "SALT"}}, fullBar(k.Top[0].Rows.Estimate, r)
	var hot []bool
	for _, g := range k.Top {
		rows, hot = append(rows, []string{
			g.Label(), span(g.Rows), shareOf(g.Share, g.Rows), bar(float64(g.Rows.Estimate)/float64(full), barWidth),
			report.Size(g.Bytes.Estimate), kind(g.Kind, g.Hot, false), salt(g),
		}), append(hot, g.Hot)
	}
	if !showsSalts(k, r.Job) {
		for i, row := range rows {
			rows[i] = row[:len(row)-1]
		}
	}
	p.keyTable("lrrlrlr", rows, hot, k.Verdict)
}

func (p *page) figures(k *report.Key, r *report.Skew) {
	p.facts(keyFacts(k))
	p.histogram(k.Finding, r.Job.TargetSize)
}

func (p *page) facts(facts []fact) {
	for _, f := range facts {
		p.paragraph(lead(f.Lead), f.Text)
	}
}

// histogram writes how many tasks read how much, with a rule at the target size.
func (p *page) histogram(f report.Finding, target int64) {
	effect := f.Advice[0].Effect
	if effect == nil {
		return
	}
	var rows [][]string
	for _, b := range effect.Before.Bins {
		number, noun, _ := strings.Cut(report.Count(b.Tasks, "task"), " ")
		rows = append(rows, []string{sizes(b.Least, b.Most), number, noun})
	}
	mark := report.Size(target)
	widths := columnWidths(append(rows, []string{mark}))
	first, ruled := "Load", false
	add := func(size, rest string, s style) {
		p.painted(p.padded(bold, first, leadWidth, 'l') + p.padded(s, size, widths[0], 'r') + "  " + rest)
		first = ""
	}
	rule := func() {
		add(mark, p.paint(faint, strings.Repeat("╌", 2*barWidth)+"  target"), faint)
		ruled = true
	}
	for i, b := range effect.Before.Bins {
		s := faint
		if b.Most > target {
			if s = verdictStyles[f.Verdict]; !ruled {
				rule()
			}
		}
		room := pageWidth - leadWidth - widths[0] - 2*barWidth - widths[1] - len("     tasks  ")
		add(rows[i][0], p.padded(s, bar(float64(b.Tasks)/float64(effect.Before.Count), 2*barWidth), 2*barWidth, 'l')+"  "+
			p.padded(plain, rows[i][1], widths[1], 'r')+" "+p.padded(plain, rows[i][2], widths[2], 'l')+"  "+p.paint(plain, labels(b.Keys, room)), plain)
	}
	if !ruled {
		rule()
	}
}

func (p *page) advice(f report.Finding) {
	for i, a := range f.Advice {
		heading := remedy(i, a)
		p.paragraph(lead(heading.Lead), strings.Join(append([]string{heading.Text + ":", a.Reason}, gains(a)...), " "))
	}
	for _, note := range f.Notes {
		p.paragraph(lead("Note"), note)
	}
}

func (p *page) source(word string, r *report.Skew) { p.paragraph(lead(word), source(r)) }
