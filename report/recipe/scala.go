package recipe

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/auron/auron/sketch/key"
)

var scala = frames{
	str:      func(s string) string { return scalaPieces(lines(s)) },
	variable: func(name string) string { return name[:1] + camel(name)[1:] },
	tab:      "  ",
}

// A class file limits the length of a constant and of a method.
const (
	longestConstant = 8000
	keysPerMethod   = 200
)

// scalaPieces returns the expression for the concatenation of some strings.
func scalaPieces(pieces []string) string {
	var literals []string
	for _, piece := range pieces {
		for chunk := range slices.Chunk([]rune(piece), longestConstant) {
			literals = append(literals, `"`+escape(string(chunk), `"`)+`"`)
		}
	}
	switch {
	case literals == nil:
		return `""`
	case len(strings.Join(pieces, "")) > longestConstant: // the compiler would fold a sum into one constant
		return "Seq(" + indent("\n"+strings.Join(literals, ",\n"), "  ") + "\n).mkString"
	}
	return strings.Join(literals, " +\n")
}

func camel(text string) string {
	return strings.Join(each(words(text), func(w string) string { return strings.ToUpper(w[:1]) + w[1:] }), "")
}

// scala returns the program as an object with a main method.
func (p *program) scala() string {
	var out text
	name := camel(strings.Join(p.title, " "))
	name = name[:min(len(name), 80)]
	out.comment("// ", p.about...)
	out.line("\nimport org.apache.spark.sql.{DataFrame, SparkSession}")
	out.line("import org.apache.spark.sql.functions.{broadcast, expr}")
	out.line("\nobject %s {", name)
	out.line("  def apply(%s): DataFrame = {", strings.Join(each(p.inputs, func(in input) string { return in.name + ": DataFrame" }), ", "))
	write := func(code string) { out.indented("    ", strings.Split(indent(code, scala.tab), "\n")) }
	body, result := scala.body(p)
	for _, s := range body {
		if out.comment("    // ", s.about); s.name != "" {
			s.code = "val " + s.name + " = " + s.code
		}
		write(s.code)
	}
	write(result)
	out.line("  }\n\n  def main(args: Array[String]): Unit = {")
	out.line("    val spark = SparkSession.builder().getOrCreate()")
	for _, s := range p.settings {
		out.line("    spark.conf.set(%q, %q)", s.name, s.value)
	}
	for _, in := range p.inputs {
		out.line("    val %s = %s", in.name, scala.load(in.table, "%s"))
	}
	out.line("    apply(%s).show()\n  }\n}", strings.Join(each(p.inputs, func(in input) string { return in.name }), ", "))
	if p.partitioner != nil {
		out.WriteString(p.partitioner.scala(name + "Partitioner"))
	}
	return out.String()
}

// scalaPlain has, for some kinds, how a value becomes one that equals its like.
var scalaPlain = []struct {
	kinds []key.Kind
	rule  string
}{
	{[]key.Kind{key.Float}, `case f: Float if f.isNaN => "NaN"`},
	{[]key.Kind{key.Double}, `case d: Double if d.isNaN => "NaN"`},
	{[]key.Kind{key.Binary, key.UUID}, `case bytes: Array[Byte] => bytes.map("%02x".format(_)).mkString`},
	{[]key.Kind{key.Decimal}, `case d: java.math.BigDecimal => BigDecimal.exact(d)`},
	{[]key.Kind{key.Date}, `case d: java.sql.Date => d.toLocalDate`},
	{[]key.Kind{key.Timestamp}, `case t: java.sql.Timestamp => t.toInstant`},
}

func (p *partitioner) scala(name string) string {
	var out text
	out.line("\n// For an RDD of pairs: rdd.partitionBy(%s). Several columns are a tuple or a Row.", name)
	out.line("object %s extends org.apache.spark.Partitioner {", name)
	out.line("  override val numPartitions: Int = %d\n  private val ownPartitions = %d", p.count, p.own)
	var methods []string
	for keys := range slices.Chunk(p.keys, keysPerMethod) {
		var entries []string
		for _, k := range keys {
			values := make([]string, len(k.Key))
			for i, v := range k.Key {
				values[i] = scalaValue(p.types[i], v)
			}
			value := strings.Join(values, ", ")
			if len(values) > 1 {
				value = "List[Any](" + value + ")"
			}
			entries = append(entries, fmt.Sprintf("(%s, %d)", value, *k.Partition))
		}
		methods = append(methods, fmt.Sprint("keys", len(methods)+1))
		out.line("  private def %s = Seq[(Any, Int)](\n    %s\n  )", methods[len(methods)-1], strings.Join(entries, ",\n    "))
	}
	out.line("  private val places: Map[Any, Int] = Seq(%s).flatten.toMap", strings.Join(methods, ", "))
	out.line("\n  private def plain(key: Any): Any = key match {")
	if len(p.types) > 1 {
		out.line("    case row: org.apache.spark.sql.Row => row.toSeq.map(plain).toList")
		out.line("    case tuple: Product => tuple.productIterator.map(plain).toList")
	}
	for _, c := range scalaPlain {
		if p.has(c.kinds...) {
			out.line("    %s", c.rule)
		}
	}
	out.line(`    case other => other
  }

  override def getPartition(key: Any): Int = {
    val k = plain(key)
    places.getOrElse(k, ownPartitions + Math.floorMod(k.##, numPartitions - ownPartitions))
  }
}`)
	return out.String()
}

// scalaValue returns a value in the form that the partitioner's plain gives it.
func scalaValue(t key.Type, v key.Value) string {
	text := t.Format(v)
	switch {
	case v.Null:
		return "null"
	case t.IsFloat() && math.IsNaN(v.Float()):
		return `"NaN"`
	}
	switch t.Kind {
	case key.Boolean:
		return text
	case key.Float:
		return fmt.Sprintf("%q.toFloat", text)
	case key.Double:
		return fmt.Sprintf("%q.toDouble", text)
	case key.String:
		return scalaPieces([]string{text})
	case key.Binary, key.UUID:
		return scalaPieces([]string{fmt.Sprintf("%x", v.Bytes)})
	case key.Decimal:
		return fmt.Sprintf("BigDecimal.exact(%q)", text)
	case key.Date:
		at := instant(t, v)
		return fmt.Sprintf("java.time.LocalDate.of(%d, %d, %d)", at.Year(), at.Month(), at.Day())
	case key.Timestamp:
		at := instant(t, v)
		return fmt.Sprintf("java.time.Instant.ofEpochSecond(%dL, %dL)", at.Unix(), at.Nanosecond())
	case key.TimestampNTZ:
		at := instant(t, v)
		return fmt.Sprintf("java.time.LocalDateTime.of(%d, %d, %d, %d, %d, %d, %d)",
			at.Year(), at.Month(), at.Day(), at.Hour(), at.Minute(), at.Second(), at.Nanosecond())
	}
	return strconv.FormatInt(v.Word, 10) + "L" // which equals an Int, a Short or a Byte of that value
}
