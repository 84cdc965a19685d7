package render

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/auron/auron/report"
	"github.com/auron/auron/report/recipe"
)

// Command is the command line that made a report, from which the report derives those that it suggests.
type Command struct {
	// Name is the program and its subcommand, as "auron skew".
	Name string
	// Args are the arguments, a flag together with its value, without --key and whatever shapes only the output.
	Args [][]string
	// Tail is text to put at the very end.
	Tail string
	// Recipe has what the command line says about recipes. Its Format is not used.
	Recipe recipe.Options
}

// with returns the command in shell words, for a key if one is given, and with
// more flags. A flag and its value are one element, so that no line ends between them.
func (c Command) with(key []string, flags ...string) []string {
	words, args := []string{c.Name}, c.Args
	if key != nil {
		args = slices.Concat([][]string{{"--key", strings.Join(key, ",")}}, args)
	}
	for _, arg := range args {
		quoted := make([]string, len(arg))
		for i, word := range arg {
			quoted[i] = shellWord(word)
		}
		words = append(words, strings.Join(quoted, " "))
	}
	if words = append(words, flags...); c.Tail != "" {
		words = append(words, c.Tail)
	}
	return words
}

func shellWord(word string) string {
	// The library quotes any "=", which matters only in the first word of a command.
	if bare := strings.ReplaceAll(word, "=", "_"); !strings.HasPrefix(word, "=") {
		if quoted, _ := syntax.Quote(bare, syntax.LangBash); quoted == bare {
			return word
		}
	}
	quoted, _ := syntax.Quote(word, syntax.LangBash) // it fails only for a NUL, which no argument can hold
	return quoted
}

// lacking returns the flags without which a job's recipe would have to guess, each with a word to replace.
func (c Command) lacking(job report.Job) []string {
	var flags []string
	if c.Recipe.Aggregates == nil && slices.Contains([]report.Op{report.Agg, report.Distinct, report.Collect, report.Window}, job.Op) {
		flags = append(flags, "--agg CALLS")
	}
	if job.Ordered && c.Recipe.OrderBy == "" {
		flags = append(flags, "--order-by ORDER")
	}
	return flags
}

// lackingExample shows how some of the flags that lacking returns are filled in.
func lackingExample(flags []string) string {
	return "as in " + strings.NewReplacer("CALLS", "'sum(amount)'", "ORDER", "'ts DESC'").Replace(strings.Join(flags, " "))
}

// suggestion is a command to run next.
type suggestion struct {
	why   string
	words []string
}

// next suggests what to do about a table's key.
func (c Command) next(r *report.Skew, k *report.Key) suggestion {
	lacking := c.lacking(r.Job)
	s := c.apply(k.Finding, k.Columns, lacking)
	if a := k.Advice[0]; a.Action != report.None && len(lacking) > 0 {
		s.why = "Write the fix as code, " + lackingExample(lacking) + ":"
	} else if a.Action == report.Salt && r.Job.Op == report.Shuffle {
		s.why = "Write the fix as code; for a join, use auron join, which treats both sides:"
	}
	return s
}

// nextForJoin suggests what to do about a join.
func (c Command) nextForJoin(r *report.Join) suggestion {
	var lacking []string
	if recipe.NamesClash(r, c.Recipe) {
		lacking = []string{"--left-name left_table", "--right-name right_table"}
	}
	return c.apply(r.Finding, nil, lacking)
}

func (c Command) apply(f report.Finding, key, lacking []string) suggestion {
	switch action := f.Advice[0].Action; {
	case action == report.None && f.Verdict == report.Skewed:
		return suggestion{"Draw the load on each task:", c.with(key, "-o report.html")}
	case action == report.None:
		return suggestion{"To have a scheduled run fail once this is skewed:", c.with(key, "--fail-on-skew")}
	case action == report.AQE:
		return suggestion{"Write the settings that this relies on:", c.with(key, append(lacking, "--format spark-conf")...)}
	}
	return suggestion{"Write the fix as code (sql, pyspark or scala):", c.with(key, append(lacking, "--format sql")...)}
}

// suggest writes a command so that it can be pasted, however long it is.
func (p *page) suggest(s suggestion) {
	if p.Command.Name == "" {
		return
	}
	p.paragraph(lead("Next"), s.why)
	indent := strings.Repeat(" ", leadWidth)
	lines := wrap(s.words, pageWidth-leadWidth-len(`   \`))
	if whole := strings.Join(s.words, " "); report.Width(whole) <= pageWidth-leadWidth {
		lines = []string{whole}
	}
	for i, line := range lines {
		if i > 0 {
			line = "  " + line
		}
		if i < len(lines)-1 {
			line += ` \`
		}
		p.painted(indent + p.paint(cyan, line))
	}
}
