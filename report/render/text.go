package render

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/auron/auron/report"
	"github.com/auron/auron/sketch"
)

const barWidth = 12

// Text writes a table's report for a terminal: for each key the verdict, the
// heaviest keys, the figures and the advice.
func Text(w io.Writer, r *report.Skew) error {
	var p page
	for _, k := range r.Keys {
		p.verdict(k.Finding, strings.Join(k.Columns, ", "))
		p.line("")
		if len(k.Top) > 0 {
			p.groups(&k)
			p.line("")
			p.figures(&k, r)
			p.line("")
		}
		p.advice(k.Finding)
		p.line("")
	}
	p.source("Table", r)
	return p.writeTo(w)
}

func (p *page) verdict(f report.Finding, subject string) {
	p.paragraph(strings.ToUpper(string(f.Verdict))+"  ", subject+": "+f.Summary)
}

// count words a figure, with its interval unless it is exact.
func count(e sketch.Estimate) string {
	if e.IsExact() {
		return humanize.Comma(e.Estimate)
	}
	return fmt.Sprintf("about %s (%s to %s)", humanize.Comma(e.Estimate), humanize.Comma(e.Low), humanize.Comma(e.High))
}

// span is count for a table's cell.
func span(e sketch.Estimate) string {
	if e.IsExact() {
		return humanize.Comma(e.Estimate)
	}
	return humanize.Comma(e.Low) + ".." + humanize.Comma(e.High)
}

func (p *page) groups(k *report.Key) {
	rows := [][]string{{"KEY", "ROWS", "SHARE", "", "BYTES", "KIND", "SALT"}}
	for _, g := range k.Top {
		kind, salt := string(g.Kind), ""
		if g.Hot {
			kind, salt = "hot "+kind, strconv.Itoa(g.Salt)
		}
		rows = append(rows, []string{
			g.Label(), span(g.Rows), report.Percent(g.Share),
			bar(float64(g.Rows.Estimate)/float64(k.Top[0].Rows.Estimate), barWidth), report.Size(g.Bytes.Estimate), kind, salt,
		})
	}
	p.table("lrrlrlr", rows)
}

func spread(s report.Spread) string {
	return fmt.Sprintf("p50 %s, p99 %s, max %s", humanize.Comma(s.P50), humanize.Comma(s.P99), humanize.Comma(s.Max))
}

func (p *page) figures(k *report.Key, r *report.Skew) {
	var types []string
	for _, t := range k.Types {
		types = append(types, t.String())
	}
	p.paragraph("Keys      ", fmt.Sprintf("%s distinct, of type %s; NULL in %s",
		count(k.Distinct), strings.Join(types, ", "), report.Count(k.Nulls.Estimate, "row")))
	perKey := spread(k.RowsPerKey) + " rows"
	if k.Floor > 0 {
		perKey += "; keys of up to " + report.Count(k.Floor, "row") + " may be overlooked"
	}
	p.paragraph("Per key   ", perKey)
	p.paragraph("Per task  ", fmt.Sprintf("%s rows of %.0f bytes, over %s; target %s",
		spread(k.Shuffle.Spread), k.RecordBytes, report.Count(k.Shuffle.Partitions, "partition"), report.Size(r.Job.TargetSize)))
}

func (p *page) advice(f report.Finding) {
	for i, a := range f.Advice {
		lead, text := "Or        ", string(a.Action)
		if i == 0 {
			lead = "Fix       "
		}
		if a.FromScale > 0 {
			lead, text = "Later     ", text+", from "+report.Times(a.FromScale)+" the size"
		}
		if a.ChangesResult {
			text += " (changes the result)"
		}
		if text += ": " + a.Reason; a.Action != report.None {
			text += fmt.Sprintf(" Heaviest task: %s → %s.", report.Size(a.Before.Bytes), report.Size(a.After.Bytes))
		}
		if a.Before.OutputRows != a.After.OutputRows {
			text += fmt.Sprintf(" Its output: %s → %s.", humanize.Comma(a.Before.OutputRows), report.Count(a.After.OutputRows, "row"))
		}
		if a.RowsCopied > 0 {
			text += " Copies " + report.Count(a.RowsCopied, "row") + "."
		}
		p.paragraph(lead, text)
	}
	for _, note := range f.Notes {
		p.paragraph("Note      ", note)
	}
}

func (p *page) source(lead string, r *report.Skew) {
	text := fmt.Sprintf("%s: %s", r.Table.Path, report.Count(r.Table.Rows.Estimate, "row"))
	if r.Table.Where != "" {
		text += " where " + r.Table.Where + ","
	}
	text += fmt.Sprintf(" in %s (%s); full scan", report.Count(r.Table.Files, "file"), report.Size(r.Table.Bytes))
	if r.Job.Scale != 1 {
		text += fmt.Sprintf("; advice is for %g times this size", r.Job.Scale)
	}
	p.paragraph(fmt.Sprintf("%-10s", lead), text)
}
