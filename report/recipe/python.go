package recipe

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/auron/auron/sketch/key"
)

var python = frames{
	// Python reads all of Go's escapes.
	str:      func(s string) string { return strings.Join(each(lines(s), strconv.Quote), "\n") },
	variable: func(name string) string { return name },
	tab:      "    ", functions: "F.",
}

// pyspark returns the program as a module that is also a script.
func (p *program) pyspark() string {
	var out text
	out.comment("# ", p.about...)
	out.line("")
	if p.partitioner != nil {
		out.WriteString(p.partitioner.pythonImports())
	}
	out.line("from pyspark.sql import DataFrame, SparkSession")
	out.line("from pyspark.sql import functions as F")
	if p.partitioner != nil {
		out.WriteString(p.partitioner.python())
	}
	out.line("\n\ndef apply(%s) -> DataFrame:", strings.Join(each(p.inputs, func(in input) string { return in.name + ": DataFrame" }), ", "))
	write := func(start, code string) {
		if strings.Contains(code, "\n") {
			code = "(" + indent("\n"+code, python.tab) + "\n)"
		}
		out.indented(python.tab, strings.Split(start+code, "\n"))
	}
	body, result := python.body(p)
	for _, s := range body {
		if out.comment("    # ", s.about); s.name != "" {
			s.name += " = "
		}
		write(s.name, s.code)
	}
	write("return ", result)
	out.line("\n\nif __name__ == \"__main__\":")
	out.line("    spark = SparkSession.builder.getOrCreate()")
	for _, s := range p.settings {
		out.line("    spark.conf.set(%q, %q)", s.name, s.value)
	}
	for _, in := range p.inputs {
		out.line("    %s = %s", in.name, python.load(in.table, "[%s]"))
	}
	out.line("    result = apply(%s)", strings.Join(each(p.inputs, func(in input) string { return in.name }), ", "))
	out.line("    result.show()")
	return out.String()
}

func (p *partitioner) pythonImports() string {
	imports := ""
	if slices.ContainsFunc(p.types, key.Type.IsInstant) {
		imports += "import datetime\n"
	}
	if p.has(key.Decimal) {
		imports += "import decimal\n"
	}
	if imports != "" {
		imports += "\n"
	}
	return imports + "from pyspark.rdd import portable_hash\n"
}

func (p *partitioner) python() string {
	var out text
	out.line("\nPARTITIONS = %d\nOWN_PARTITIONS = %d\nPLACES = {", p.count, p.own)
	for _, k := range p.keys {
		values := make([]string, len(k.Key))
		for i, v := range k.Key {
			values[i] = pythonValue(p.types[i], v)
		}
		switch {
		case slices.Contains(values, ""):
		case len(values) == 1:
			out.line("    %s: %d,", values[0], *k.Partition)
		default:
			out.line("    (%s): %d,", strings.Join(values, ", "), *k.Partition)
		}
	}
	out.line("}")
	plain := ""
	if p.has(key.Float, key.Double, key.Binary, key.UUID) {
		plain = "    key = plain(key)\n"
		out.WriteString(`

def plain(value: object) -> object:
    """Returns a key in a form that can be looked up."""
    if isinstance(value, tuple):
        return tuple(map(plain, value))
    if isinstance(value, bytearray):
        return bytes(value)
    return "NaN" if value != value else value
`)
	}
	out.line(`

def partition_of(key: object) -> int:
    """For an RDD of pairs: rdd.partitionBy(PARTITIONS, partition_of). Several columns are a tuple."""
%s    if key in PLACES:
        return PLACES[key]
    return OWN_PARTITIONS + portable_hash(key) %% (PARTITIONS - OWN_PARTITIONS)`, plain)
	return out.String()
}

// pythonValue returns a value as PySpark presents it, or "" if Python has no such value.
func pythonValue(t key.Type, v key.Value) string {
	text := t.Format(v)
	switch {
	case v.Null:
		return "None"
	case t.IsFloat() && math.IsNaN(v.Float()):
		return `"NaN"`
	case t.IsFloat():
		return fmt.Sprintf("float(%q)", key.Type{Kind: key.Double}.Format(v))
	}
	switch t.Kind {
	case key.Boolean:
		return strings.ToUpper(text[:1]) + text[1:]
	case key.String:
		return strconv.Quote(string([]rune(text)))
	case key.Binary, key.UUID:
		return fmt.Sprintf(`bytes.fromhex("%x")`, v.Bytes)
	case key.Decimal:
		return fmt.Sprintf("decimal.Decimal(%q)", text)
	case key.Date, key.Timestamp, key.TimestampNTZ:
		return pythonInstant(t, v)
	}
	return strconv.FormatInt(v.Word, 10)
}

func pythonInstant(t key.Type, v key.Value) string {
	at := instant(t, v)
	// A timestamp is presented in local time, which must be within the range too.
	if margin := 48 * time.Hour; at.Year() < 1 || at.Year() > 9999 ||
		t.Kind == key.Timestamp && (at.Add(-margin).Year() < 1 || at.Add(margin).Year() > 9999) {
		return ""
	}
	day := fmt.Sprintf("%d, %d, %d", at.Year(), at.Month(), at.Day())
	moment := fmt.Sprintf("datetime.datetime(%s, %d, %d, %d, %d", day, at.Hour(), at.Minute(), at.Second(), at.Nanosecond()/1000)
	switch t.Kind {
	case key.Date:
		return "datetime.date(" + day + ")"
	case key.Timestamp:
		return moment + ", datetime.timezone.utc).astimezone().replace(tzinfo=None)"
	}
	return moment + ")"
}
