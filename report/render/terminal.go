package render

import "github.com/auron/auron/report"

// Terminal writes reports as text of at most 100 columns. Its zero value writes no colour.
type Terminal struct {
	// Colour allows ANSI escape codes.
	Colour bool
	// AllKeys lists every key of a report. Otherwise the list is cut to fit a screen.
	AllKeys bool
	// Command is the one that made the report. If it is set, the text ends with what to run next.
	Command Command
}

// style is the parameters of an ANSI escape code.
type style string

const (
	plain  style = ""
	bold   style = "1"
	faint  style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
	cyan   style = "36"
)

var verdictStyles = map[report.Verdict]style{report.Skewed: red, report.Harmless: yellow, report.Even: green}

// paint makes text printable, and gives it a style if colour is allowed.
func (t Terminal) paint(s style, text string) string {
	if text = report.Printable(text); !t.Colour || s == plain || text == "" {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}
