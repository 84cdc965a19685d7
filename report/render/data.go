// Package render writes reports for people and for programs.
package render

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"io"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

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

// YAML writes the same data as [JSON]. Every string is quoted, so that no
// parser takes "no" for a boolean or "007" for a number.
func YAML(w io.Writer, r any) error {
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	d := json.NewDecoder(bytes.NewReader(data))
	d.UseNumber()
	root, err := yamlNode(d)
	if err != nil {
		return err
	}
	e := yaml.NewEncoder(w)
	e.SetIndent(2)
	if err := e.Encode(root); err != nil {
		return err
	}
	return e.Close()
}

// yamlNode converts the next JSON value, keeping the order of its fields.
func yamlNode(d *json.Decoder) (*yaml.Node, error) {
	token, err := d.Token()
	if err != nil {
		return nil, err
	}
	n := &yaml.Node{Kind: yaml.ScalarNode, Value: "null"}
	switch t := token.(type) {
	case string:
		n.Value, n.Style = t, yaml.DoubleQuotedStyle
	case bool:
		n.Value = strconv.FormatBool(t)
	case json.Number:
		if n.Value = t.String(); strings.Contains(n.Value, "e") { // YAML 1.1 reads 1e-7 as a string
			f, _ := t.Float64()
			n.Value = strconv.FormatFloat(f, 'f', -1, 64)
		}
	case json.Delim:
		n = &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
		if t == '{' {
			n.Kind = yaml.MappingNode
		}
		for d.More() {
			child, err := yamlNode(d)
			if err != nil {
				return nil, err
			}
			if child.Kind != yaml.ScalarNode || n.Kind == yaml.MappingNode && len(n.Content) >= 6 {
				n.Style = 0
			}
			if n.Kind == yaml.MappingNode && len(n.Content)%2 == 0 && child.Value != "on" { // which YAML 1.1 reads as true
				child.Style = 0
			}
			n.Content = append(n.Content, child)
		}
		_, err = d.Token()
	}
	return n, err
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
