package main

import (
	"fmt"
	"io"
	"os"

	"golang.org/x/term"

	"github.com/auron/auron/report"
)

// console is the command line that a run was given, and its streams.
type console struct {
	args           []string
	stdout, stderr io.Writer
}

func isTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// takesEscapes reports whether a stream is a terminal that can show colours and redraw a line.
func takesEscapes(w io.Writer) bool { return isTerminal(w) && os.Getenv("TERM") != "dumb" }

// warn tells the user something that is not part of the report.
func (c console) warn(text string) { _, _ = fmt.Fprintln(c.stderr, "auron:", report.Printable(text)) }

// confirm tells a person what a silent command has done. A log gets nothing.
func (c console) confirm(text string) {
	if isTerminal(c.stderr) {
		c.warn(text)
	}
}
