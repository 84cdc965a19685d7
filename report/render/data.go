// Package render writes reports for people and for programs.
package render

import (
	"encoding/csv"
	"encoding/json"
	"io"
	"strconv"
	"strings"

	"github.com/auron/auron/report"
	"github.com/auron/auron/sketch/key"
)

// JSON writes a report as indented JSON.
func JSON(w io.Writer, r any) error {
	e := json.NewEncoder(w)
	e.SetIndent("", "  ")
	e.SetEscapeHTML(false)
	return e.Encode(r)
}

// CSV writes the listed keys, one to a row. A composite key's value is a JSON
// array, and a NULL is an empty cell of kind "null".
func CSV(w io.Writer, r *report.Skew) error {
	rows := [][]string{{"key", "value", "kind", "hot", "rows", "rows_low", "rows_high", "share", "bytes", "salt", "partition"}}
	for _, k := range r.Keys {
		for _, g := range k.Top {
			rows = append(rows, []string{
				textCell(strings.Join(k.Columns, ",")), valueCell(g.Value), string(g.Kind), strconv.FormatBool(g.Hot),
				number(g.Rows.Estimate), number(g.Rows.Low), number(g.Rows.High), strconv.FormatFloat(g.Share, 'f', -1, 64),
				number(g.Bytes.Estimate), strconv.Itoa(g.Salt), strconv.Itoa(g.Partition),
			})
		}
	}
	return csv.NewWriter(w).WriteAll(rows)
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

func number(n int64) string { return strconv.FormatInt(n, 10) }

func valueCell(v report.Value) string {
	switch {
	case len(v.Text) > 1:
		cell, _ := json.Marshal(v.Text) // strings always encode
		return string(cell)
	case v.Text[0] == nil:
		return ""
	}
	return textCell(*v.Text[0])
}

// textCell puts an apostrophe before text that a spreadsheet would run as a
// formula. Numbers stay as they are.
func textCell(text string) string {
	_, isNumber := key.Type{Kind: key.Decimal}.ParseRat(text)
	if start := strings.TrimLeft(text, " "); start != "" && strings.ContainsRune("=+-@＝＋－＠\t\r\n", []rune(start)[0]) && !isNumber {
		return "'" + text
	}
	return text
}
