// Package recipe writes a piece of advice as code that applies it: Spark SQL,
// PySpark or Scala, Spark's settings, or another engine's hint.
//
// The profile decides only which keys are treated apart. Unless the advice is
// marked as changing the result, the code returns the plain query's rows
// whatever the tables hold when it runs.
package recipe

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/auron/auron/report"
)

// Format is a kind of recipe.
type Format string

// The formats.
const (
	SQL        Format = "sql"
	PySpark    Format = "pyspark"
	Scala      Format = "scala"
	SparkConf  Format = "spark-conf"
	Hive       Format = "hive"
	StarRocks  Format = "starrocks"
	Doris      Format = "doris"
	MaxCompute Format = "maxcompute"
	Databricks Format = "databricks"
)

// Formats lists every format.
var Formats = []Format{SQL, PySpark, Scala, SparkConf, Hive, StarRocks, Doris, MaxCompute, Databricks}

// IsHint reports whether the format lists the hot keys for another engine, and so applies no advice.
func (f Format) IsHint() bool { return !slices.Contains([]Format{SQL, PySpark, Scala, SparkConf}, f) }

// Options says how to write a recipe.
type Options struct {
	Format Format
	// LeftName and RightName are what SQL calls the tables, by default the last
	// elements of their paths. A table that is not joined has the LeftName.
	LeftName, RightName string
	// Aggregates are what a grouping or a window computes; nil picks a typical one.
	Aggregates []Aggregate
	// OrderBy is the SQL of a window's order.
	OrderBy string
}

// Skew returns the recipe for some advice on a table's one key.
func Skew(r *report.Skew, a report.Advice, o Options) (string, error) {
	if len(r.Keys) != 1 {
		return "", errors.New("a recipe is for one key: give --key once")
	}
	o.LeftName = cmp.Or(o.LeftName, viewName(r.Table))
	switch {
	case o.Format == SparkConf:
		return skewConf(r, a), nil
	case o.Format.IsHint():
		return skewHint(r, o)
	}
	p, err := planSkew(r, a, o)
	if err != nil {
		return "", err
	}
	return p.write(a, o.Format), nil
}

// Join returns the recipe for some advice on a join. Its code returns the
// columns of the left table and, unless it is a semi or an anti join, then
// those of the right.
func Join(r *report.Join, a report.Advice, o Options) (string, error) {
	clash := NamesClash(r, o)
	o.LeftName, o.RightName = cmp.Or(o.LeftName, viewName(r.Left.Table)), cmp.Or(o.RightName, viewName(r.Right.Table))
	if clash && (o.Format == SQL || o.Format.IsHint()) {
		return "", fmt.Errorf("both tables would be called %s: name one with --left-name or --right-name", o.LeftName)
	}
	switch {
	case o.Format == SparkConf:
		return joinConf(r, a), nil
	case o.Format.IsHint():
		return joinHint(r, o)
	}
	p, err := planJoin(r, a, o)
	if err != nil {
		return "", err
	}
	return p.write(a, o.Format), nil
}

// NamesClash reports whether a join's two tables would get one name, for which SQL and hints are refused.
func NamesClash(r *report.Join, o Options) bool {
	left, right := cmp.Or(o.LeftName, viewName(r.Left.Table)), cmp.Or(o.RightName, viewName(r.Right.Table))
	return (o.LeftName == "" || o.RightName == "") && strings.EqualFold(left, right) && !sameTable(r.Left.Table, r.Right.Table)
}

func (p *program) write(a report.Advice, format Format) string {
	p.about = slices.Insert(p.about, 0, fmt.Sprintf("Written by auron for the remedy %q.", a.Action))
	if a.ChangesResult {
		p.say("THIS CHANGES THE RESULT: it drops the rows of " + report.Count(len(a.Keys), "key") + ".")
	}
	switch format {
	case SQL:
		return p.sql()
	case PySpark:
		return p.pyspark()
	}
	return p.scala()
}
