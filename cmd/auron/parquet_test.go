package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/rogpeppe/go-internal/testscript"
)

var (
	scriptTypes = map[string]parquet.Node{
		"boolean": parquet.Leaf(parquet.BooleanType), "int": parquet.Int(32), "bigint": parquet.Int(64),
		"double": parquet.Leaf(parquet.DoubleType), "date": parquet.Date(),
		"string": parquet.String(), "dict": parquet.Encoded(parquet.String(), &parquet.RLEDictionary),
		"list": parquet.List(parquet.Int(32)), "map": parquet.Map(parquet.String(), parquet.Int(32)),
		"struct": parquet.Group{"f": parquet.Optional(parquet.Int(64))},
	}
	repeatSyntax = regexp.MustCompile(`^(\d+)\*`)
	rangeSyntax  = regexp.MustCompile(`(\d+)\.\.(\d+)`)
)

// writeParquet writes a file, as in:
//
//	parquet t/a.parquet k:bigint,v:string 900*NULL,x 1..100,u@ 3*7,"a\tb"
//
// N* repeats a row. A..B makes a row for each number. @ is the row's number in
// the file. A value in double quotes is read as Go reads it. The type "dict" is
// a dictionary-encoded string, a struct has the one bigint field f, and lists
// and maps are always NULL.
func writeParquet(ts *testscript.TestScript, _ bool, args []string) {
	var options []parquet.WriterOption
	if rows, ok := strings.CutPrefix(args[0], "-group="); ok {
		options, args = append(options, parquet.MaxRowsPerRowGroup(int64(number(ts, rows)))), args[1:]
	}
	group := parquet.Group{}
	var names, types []string
	for column := range strings.SplitSeq(args[1], ",") {
		at := strings.LastIndex(column, ":")
		name, kind := column[:at], column[at+1:]
		group[name], names, types = parquet.Optional(scriptTypes[kind]), append(names, name), append(types, kind)
	}
	var rows []any
	for _, spec := range args[2:] {
		for _, line := range expandRows(ts, spec) {
			row := map[string]any{}
			for i, text := range strings.Split(strings.ReplaceAll(line, "@", strconv.Itoa(len(rows))), ",") {
				row[names[i]] = scriptValue(ts, types[i], text)
			}
			rows = append(rows, row)
		}
	}
	path := ts.MkAbs(args[0])
	ts.Check(os.MkdirAll(filepath.Dir(path), 0o777))
	f, err := os.Create(path)
	ts.Check(err)
	w := parquet.NewWriter(f, append(options, parquet.NewSchema("row", group))...)
	for _, row := range rows {
		ts.Check(w.Write(row))
	}
	ts.Check(w.Close())
	ts.Check(f.Close())
}

func expandRows(ts *testscript.TestScript, spec string) []string {
	times, first, last := 1, 0, 0
	if m := repeatSyntax.FindStringSubmatch(spec); m != nil {
		times, spec = number(ts, m[1]), spec[len(m[0]):]
	}
	if m := rangeSyntax.FindStringSubmatch(spec); m != nil {
		first, last = number(ts, m[1]), number(ts, m[2])
	}
	var lines []string
	for n := first; n <= last; n++ {
		for range times {
			lines = append(lines, rangeSyntax.ReplaceAllString(spec, fmt.Sprint(n)))
		}
	}
	return lines
}

func number(ts *testscript.TestScript, text string) int {
	n, err := strconv.Atoi(text)
	ts.Check(err)
	return n
}

func scriptValue(ts *testscript.TestScript, kind, text string) any {
	switch {
	case text == "NULL":
		return nil
	case kind == "boolean":
		return text == "true"
	case kind == "int":
		return int32(number(ts, text))
	case kind == "bigint":
		return int64(number(ts, text))
	case kind == "struct":
		return map[string]any{"f": scriptValue(ts, "bigint", text)}
	case kind == "double":
		f, err := strconv.ParseFloat(text, 64)
		ts.Check(err)
		return f
	case kind == "date":
		day, err := time.Parse(time.DateOnly, text)
		ts.Check(err)
		return int32(day.Unix() / 86400)
	}
	if unquoted, err := strconv.Unquote(text); err == nil {
		text = unquoted
	}
	return text
}
