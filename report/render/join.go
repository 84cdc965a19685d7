package render

import (
	"encoding/csv"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/auron/auron/report"
)

// JoinText writes a join's report for a terminal.
func JoinText(w io.Writer, r *report.Join) error {
	var p page
	p.verdict(r.Finding, joinSubject(r))
	p.line("")
	if len(r.Keys) > 0 {
		p.joinKeys(r.Keys)
		p.line("")
	}
	p.paragraph("Output    ", fmt.Sprintf("%s rows; %s of the left rows have a match, and %s of the right",
		count(r.OutputRows), report.Percent(r.Matched.Left.Share), report.Percent(r.Matched.Right.Share)))
	p.joinSide("Left", &r.Left.Keys[0], r.Shuffle.Left)
	p.joinSide("Right", &r.Right.Keys[0], r.Shuffle.Right)
	if r.Verdict == report.Skewed && !r.AQE.Splits { // else the advice says so
		p.paragraph("AQE       ", r.AQE.Reason)
	}
	p.line("")
	p.advice(r.Finding)
	p.line("")
	p.source("Tables", r.Left)
	p.source("", r.Right)
	return p.writeTo(w)
}

func joinSubject(r *report.Join) string {
	var conditions []string
	for _, c := range r.On {
		switch {
		case r.NullSafe:
			conditions = append(conditions, c.Left+" <=> "+c.Right)
		case c.Left != c.Right:
			conditions = append(conditions, c.Left+" = "+c.Right)
		default:
			conditions = append(conditions, c.Left)
		}
	}
	return fmt.Sprintf("%s join on %s", r.How, strings.Join(conditions, ", "))
}

func (p *page) joinKeys(keys []report.JoinKey) {
	rows := [][]string{{"KEY", "LEFT ROWS", "RIGHT ROWS", "OUTPUT ROWS", "KIND"}}
	for _, k := range keys {
		kind := string(k.Kind)
		if k.Hot {
			kind = "hot " + kind
		}
		if k.Explodes {
			kind += ", explodes"
		}
		rows = append(rows, []string{k.Label(), span(k.LeftRows), span(k.RightRows), span(k.OutputRows), kind})
	}
	p.table("lrrrl", rows)
}

func (p *page) joinSide(lead string, k *report.Key, loads report.Loads) {
	p.paragraph(fmt.Sprintf("%-10s", lead), fmt.Sprintf("%s keys; NULL in %s; per task %s rows of %.0f bytes",
		count(k.Distinct), report.Count(k.Nulls.Estimate, "row"), spread(loads.Spread), k.RecordBytes))
}

// JoinCSV writes a join's listed keys, one to a row, with values as in [CSV].
func JoinCSV(w io.Writer, r *report.Join) error {
	rows := [][]string{{
		"key", "value", "kind", "hot", "explodes", "left_rows", "left_rows_low", "left_rows_high",
		"right_rows", "right_rows_low", "right_rows_high", "output_rows", "output_rows_low", "output_rows_high", "partition",
	}}
	for _, k := range r.Keys {
		rows = append(rows, []string{
			textCell(strings.Join(r.Left.Keys[0].Columns, ",")), valueCell(k.Value), string(k.Kind),
			strconv.FormatBool(k.Hot), strconv.FormatBool(k.Explodes),
			number(k.LeftRows.Estimate), number(k.LeftRows.Low), number(k.LeftRows.High),
			number(k.RightRows.Estimate), number(k.RightRows.Low), number(k.RightRows.High),
			number(k.OutputRows.Estimate), number(k.OutputRows.Low), number(k.OutputRows.High), strconv.Itoa(k.Partition),
		})
	}
	return csv.NewWriter(w).WriteAll(rows)
}
