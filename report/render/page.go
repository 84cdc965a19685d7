package render

import (
	"io"
	"slices"
	"strings"

	"github.com/auron/auron/report"
)

const (
	pageWidth = 100
	// leadWidth is that of the word before a paragraph, with its gap.
	leadWidth = 10
	// narrowest is the least that a table's first column is cut to.
	narrowest = 12
)

// page collects lines for a terminal. Whatever goes in is made printable.
type page struct {
	Terminal
	text strings.Builder
}

// painted adds a line that is printable already.
func (p *page) painted(line string) { p.text.WriteString(strings.TrimRight(line, " ") + "\n") }

func (p *page) blank() { p.painted("") }

// paragraph wraps text after a lead, and indents the later lines to match.
func (p *page) paragraph(lead, text string) { p.styledParagraph(bold, lead, text) }

func (p *page) styledParagraph(s style, lead, text string) {
	indent := strings.Repeat(" ", report.Width(lead))
	for _, line := range wrap(words(report.Printable(text)), pageWidth-len(indent)) {
		p.painted(p.padded(s, lead, len(indent), 'l') + line)
		lead = ""
	}
}

// words splits text at the spaces where a line may end, which is not between a size and its unit.
func words(text string) []string {
	var all []string
	for word := range strings.SplitSeq(text, " ") {
		if unit := strings.TrimRight(word, ".,;:)"); len(all) > 0 && (unit == "B" || len(unit) == 3 && unit[1:] == "iB") {
			all[len(all)-1] += " " + word
		} else {
			all = append(all, word)
		}
	}
	return all
}

// wrap joins words into lines. Only a word that is too long by itself passes the width.
func wrap(words []string, width int) []string {
	var lines []string
	for _, word := range words {
		if last := len(lines) - 1; last >= 0 && report.Width(lines[last])+1+report.Width(word) <= width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}

// padded paints text, and fills it up to a width on the side that align, 'l' or 'r', leaves free.
func (p *page) padded(s style, text string, width int, align byte) string {
	text = strings.TrimRight(report.Printable(text), " ")
	gap := strings.Repeat(" ", max(0, width-report.Width(text)))
	if align == 'r' {
		return gap + p.paint(s, text)
	}
	return p.paint(s, text) + gap
}

// table aligns rows, of which the first is the heading. Each byte of align is
// 'l' or 'r', for its column. The first column is shortened to fit the page.
func (p *page) table(align string, rows [][]string) {
	p.styledTable(align, rows, func(int, int) style { return plain })
}

// styledTable takes the style of each cell, with rows counted from below the heading.
func (p *page) styledTable(align string, rows [][]string, styleOf func(row, column int) style) {
	widths, others := columnWidths(rows), 0
	for _, width := range widths[1:] {
		others += 2 + width
	}
	widths[0] = min(widths[0], max(narrowest, pageWidth-2-others))
	for i, row := range rows {
		var line strings.Builder
		for column, cell := range row {
			s := faint
			if i > 0 {
				s = styleOf(i-1, column)
			}
			line.WriteString("  " + p.padded(s, report.Shorten(report.Printable(cell), widths[column]), widths[column], align[column]))
		}
		p.painted(line.String())
	}
}

func columnWidths(rows [][]string) []int {
	widths := make([]int, len(slices.MaxFunc(rows, func(a, b []string) int { return len(a) - len(b) })))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], report.Width(report.Printable(cell)))
		}
	}
	return widths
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
