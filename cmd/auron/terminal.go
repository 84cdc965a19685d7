package main

import (
	"fmt"
	"os"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/spf13/pflag"

	"github.com/auron/auron/report/render"
)

// unrepeated are the flags that a suggested command leaves out. The report
// names its own key, and must be the same for any number of workers.
var unrepeated = []string{"key", "workers", "top", "format", "output", "remedy", "drop-rows", "fail-on-skew", "fail-on-growth", "save"}

// terminal returns how to write text: in colour only on a terminal, and never if NO_COLOR is set.
func (o *output) terminal() render.Terminal {
	return render.Terminal{
		Colour:  o.path == "" && takesEscapes(o.stdout) && os.Getenv("NO_COLOR") == "",
		AllKeys: o.flags.Changed("top"),
		Command: o.command(),
	}
}

// forStdout escapes the control characters that CSV and JSON may hold, if a terminal would obey them.
func (o *output) forStdout(data []byte) []byte {
	if o.format != "csv" && o.format != "json" || !isTerminal(o.stdout) {
		return data
	}
	var escaped []byte
	for _, r := range string(data) {
		if unicode.IsControl(r) && r != '\n' {
			escaped = fmt.Appendf(escaped, `\u%04x`, r)
		} else {
			escaped = utf8.AppendRune(escaped, r)
		}
	}
	return escaped
}

// command returns the command line, as a report repeats it: the tables, and then the flags as they were typed.
func (o *output) command() render.Command {
	again := pflag.NewFlagSet("", pflag.ContinueOnError)
	again.SetNormalizeFunc(o.flags.GetNormalizeFunc())
	again.AddFlagSet(o.flags)
	var flags [][]string
	err := again.ParseAll(o.args, func(f *pflag.Flag, value string) error { // which sets nothing
		switch name := "--" + f.Name; {
		case slices.Contains(unrepeated, f.Name):
		case f.NoOptDefVal == "":
			flags = append(flags, []string{name, value})
		case value == f.NoOptDefVal:
			flags = append(flags, []string{name})
		default:
			flags = append(flags, []string{name + "=" + value})
		}
		return nil
	})
	words := again.Args()
	if err != nil || len(words) == 0 { // no command is better than another job's
		return render.Command{Recipe: o.recipe}
	}
	c := render.Command{Name: "auron " + words[0], Recipe: o.recipe}
	if dash := again.ArgsLenAtDash(); words[0] == "spark" && dash > 0 {
		words, c.Tail = words[:dash], "-- SPARK_ARGS" // those may hold credentials
	}
	for _, table := range words[1:] {
		if len(table) > 1 && table[0] == '-' {
			table = "./" + table
		}
		c.Args = append(c.Args, []string{table})
	}
	c.Args = append(c.Args, flags...)
	return c
}
