package render

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/auron/auron/report"
	"github.com/auron/auron/sketch"
)

const (
	// To fit a screen, an overview ranks screenColumns, and names as many that were left out for each of screenReasons.
	screenColumns = 15
	screenReasons = 8
	// heaviestWidth is the room for a column's heaviest value in the ranking.
	heaviestWidth = 18
	riskBarWidth  = 6
)

// overview writes a whole table's ranking and layout, and then the first key in full.
func (p *page) overview(r *report.Skew) {
	p.ranking(r)
	p.blank()
	p.paragraph(lead("Risk"), riskMeaning)
	p.facts(leftOutFacts(r.Overview.LeftOut, p.AllKeys))
	p.facts(layoutFacts(&r.Table))
	p.blank()
	p.key(r, &r.Keys[0])
}

const riskMeaning = "How far the heaviest value stands out: its share times the number of values, with less weight on categories and payloads. The verdict is for a shuffle by that column."

func (p *page) ranking(r *report.Skew) {
	const barColumn, verdictColumn = 2, 7
	keys := r.Keys
	if !p.AllKeys {
		keys = keys[:min(len(keys), screenColumns)]
	}
	rows := [][]string{{"COLUMN", "RISK", "", "ROLE", "VALUES", "HEAVIEST", "SHARE", "VERDICT"}}
	for _, k := range keys {
		values, heaviest, share := humanize.Comma(k.Distinct.Estimate), "", report.Percent(k.Risk.Share)
		if !k.Distinct.IsExact() {
			values = roughly(k.Distinct.Estimate)
		}
		if len(k.Top) > 0 {
			heaviest, share = report.Shorten(k.Top[0].Label(), heaviestWidth), shareOf(k.Top[0].Share, k.Top[0].Rows)
		}
		rows = append(rows, []string{
			k.Columns[0], fmt.Sprintf("%.1f", k.Risk.Score), bar(k.Risk.Score/max(1, keys[0].Risk.Score), riskBarWidth),
			string(k.Risk.Role), values, heaviest, share, string(k.Verdict),
		})
	}
	p.styledTable("lrllrlrl", rows, func(row, column int) style {
		if column == barColumn || column == verdictColumn {
			return verdictStyles[keys[row].Verdict]
		}
		return plain
	})
	if more := len(r.Keys) - len(keys); more > 0 {
		p.painted("  " + p.paint(faint, fmt.Sprintf("… and %s more; giving --top lists them all", humanize.Comma(int64(more)))))
	}
}

// roughly words an estimate in two or three digits, as "~550k".
func roughly(n int64) string {
	figure, prefix := humanize.ComputeSI(float64(n))
	digits := 0
	if figure < 9.95 && prefix != "" {
		digits = 1
	}
	return fmt.Sprintf("~%.*f%s", digits, figure, strings.Replace(prefix, "G", "B", 1))
}

// leftOutFacts names the columns that were left out, a line for each reason.
func leftOutFacts(leftOut []sketch.LeftOut, all bool) (facts []fact) {
	var reasons []string
	columns := map[string][]string{}
	for _, c := range leftOut {
		if columns[c.Reason] == nil {
			reasons = append(reasons, c.Reason)
		}
		columns[c.Reason] = append(columns[c.Reason], c.Column)
	}
	unnamed, heading := len(leftOut), "Left out"
	for i, reason := range reasons {
		if !all && i == screenReasons {
			return append(facts, fact{"", "and " + report.Count(unnamed, "other column")})
		}
		names := columns[reason]
		text := strings.Join(names, ", ")
		if !all && len(names) > screenColumns {
			text = fmt.Sprintf("%s and %d more", strings.Join(names[:screenColumns], ", "), len(names)-screenColumns)
		}
		if len(names) > 1 {
			text += ": each"
		}
		facts, heading, unnamed = append(facts, fact{heading, text + " " + reason}), "", unnamed-len(names)
	}
	return facts
}

// layoutFacts words how a table lies in its files.
func layoutFacts(t *report.Table) []fact {
	l := t.Layout
	files := fmt.Sprintf("p50 %s, p99 %s, max %s", report.Size(l.FileBytes.P50), report.Size(l.FileBytes.P99), report.Size(l.FileBytes.Max))
	if l.SmallFiles > 0 {
		files += fmt.Sprintf("; %s under %s", report.Count(l.SmallFiles, "file"), report.Size[int64](sketch.SmallFile))
	}
	switch {
	case l.CompactedFiles < l.SmallFiles:
		files += fmt.Sprintf(", which would compact to %s of up to %s", humanize.Comma(int64(l.CompactedFiles)), report.Size[int64](sketch.GoodFile))
	case l.SmallFiles > 1:
		files += ", each in a partition of its own, which compaction cannot cross"
	}
	facts := []fact{{"Files", files}}
	if l.OversizedRowGroups > 0 {
		facts = append(facts, fact{"Oversized", fmt.Sprintf("%s over %s, the largest %s; Spark cannot split one between tasks",
			report.Count(l.OversizedRowGroups, "row group"), report.Size[int64](sketch.LargeRowGroup), report.Size(l.LargestRowGroup))})
	}
	if parts := l.Partitions; parts != nil {
		largest := parts.Largest[0]
		text := fmt.Sprintf("%s, p50 %s; the largest is %s, with %s",
			report.Count(parts.Count, "partition"), report.Size(parts.Bytes.P50), largest.Name, report.Size(largest.Bytes))
		if parts.Skewed {
			text += fmt.Sprintf(": skewed, at %s the median", report.Times(float64(largest.Bytes)/float64(parts.Bytes.P50)))
		}
		facts = append(facts, fact{"Folders", text})
	}
	return facts
}
