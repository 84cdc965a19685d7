package recipe

import (
	"fmt"
	"strings"
)

// text collects lines of code.
type text struct{ strings.Builder }

func (t *text) line(format string, args ...any) { fmt.Fprintf(t, format+"\n", args...) }

func (t *text) indented(indent string, lines []string) {
	for _, line := range lines {
		t.WriteString(strings.TrimRight(indent+line, " ") + "\n")
	}
}

// comment writes each sentence on a line. They must hold nothing that a user wrote.
func (t *text) comment(mark string, sentences ...string) {
	for _, sentence := range sentences {
		if sentence != "" {
			t.line("%s%s", mark, sentence)
		}
	}
}

// indent indents all lines of some code but the first.
func indent(code, by string) string { return strings.ReplaceAll(code, "\n", "\n"+by) }
