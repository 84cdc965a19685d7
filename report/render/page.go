package render

import (
	"fmt"
	"io"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/auron/auron/report"
)

const pageWidth = 100

// page collects lines for a terminal. Whatever goes in is made printable.
type page struct{ text strings.Builder }

func (p *page) line(format string, args ...any) {
	p.text.WriteString(strings.TrimRight(report.Printable(fmt.Sprintf(format, args...)), " ") + "\n")
}

// paragraph wraps text after a lead, and indents the later lines to match.
func (p *page) paragraph(lead, text string) {
	line, indent := lead, strings.Repeat(" ", runewidth.StringWidth(lead))
	for i, word := range strings.Split(report.Printable(text), " ") {
		switch {
		case i == 0:
			line += word
		case runewidth.StringWidth(line+" "+word) > pageWidth:
			p.line("%s", line)
			line = indent + word
		default:
			line += " " + word
		}
	}
	p.line("%s", line)
}

// table aligns rows. Each byte of align is 'l' or 'r', for its column.
func (p *page) table(align string, rows [][]string) {
	widths := make([]int, len(align))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], runewidth.StringWidth(cell))
		}
	}
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			if align[i] == 'r' {
				line.WriteString("  " + runewidth.FillLeft(cell, widths[i]))
			} else {
				line.WriteString("  " + runewidth.FillRight(cell, widths[i]))
			}
		}
		p.line("%s", line.String())
	}
}

func (p *page) writeTo(w io.Writer) error {
	_, err := io.WriteString(w, p.text.String())
	return err
}

// bar draws a fraction of the given width, in eighths of a column.
func bar(fraction float64, width int) string {
	eighths := max(1, int(fraction*float64(8*width)+0.5))
	return strings.Repeat("█", eighths/8) + []string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}[eighths%8]
}
