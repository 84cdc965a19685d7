package render

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/auron/auron/report"
)

// A plot is as wide as the page lets it be. Its places are fractions of its
// size, from the bottom left, and its text keeps its size in pixels.
const (
	plotHeight = 200
	// narrowPlot is the width, on a phone, at which labels must still not collide.
	narrowPlot = 264
	// letterWidth and lineHeight are the pixels that a label's text takes.
	letterWidth = 6.8
	lineHeight  = 14
	// labelWidth is the most letters in a label, and maxLabels the most labels in a plot.
	labelWidth = 20
	maxLabels  = 8
)

// plot is a chart, as the template draws it.
type plot struct {
	Title, Figure string
	// Description is for those who cannot see it.
	Description    string
	XTitle         string
	XTicks, YTicks []mark
	Paths          []path
	Dots, Labels   []mark
	// Rule is the target size.
	Rule *mark
	// Empty, if set, is said in place of the data.
	Empty string
	// Tips are the columns that have a tooltip.
	Tips []mark

	taken []box
}

// place is a fraction of a plot's width or height.
type place float64

// String returns the place as a length in SVG.
func (p place) String() string { return trimmed(100*float64(p)) + "%" }

// Down returns a height as SVG measures it, from the top.
func (p place) Down() place { return 1 - p }

func trimmed(f float64) string {
	return strings.TrimSuffix(strings.TrimRight(strconv.FormatFloat(f, 'f', 2, 64), "0"), ".")
}

// mark is a text or a dot at a place.
type mark struct {
	X, Y        place
	Text, Class string
}

// path is a shape in a square of 100 by 100, which is stretched over the plot.
type path struct{ Class, Data string }

func point(x, y place) string { return trimmed(100*float64(x)) + " " + trimmed(100*float64(y.Down())) }

// column returns the path of a rectangle.
func column(left, right, bottom, top place) string {
	return fmt.Sprintf("M%sV%sH%sV%sZ", point(left, bottom), trimmed(100*float64(top.Down())), trimmed(100*float64(right)), trimmed(100*float64(bottom.Down())))
}

// box is the room that something takes in a narrow plot.
type box struct{ left, right, bottom, top place }

func (b box) meets(o box) bool {
	return b.left < o.right && o.left < b.right && b.bottom < o.top && o.bottom < b.top
}

// textBox returns the room of a text that starts or ends beside a place.
func textBox(x, y place, text string, ends bool) box {
	width, half := place((float64(report.Width(text))*letterWidth+8)/narrowPlot), place(lineHeight/2.0/plotHeight)
	if ends {
		x -= width
	}
	return box{x, x + width, y - half, y + half}
}

// label puts a text beside or just above the top of something that spans from
// left to right. It leaves out one that would hide anything.
func (p *plot) label(left, right, top place, text string) {
	const half, indent = lineHeight / 2.0 / plotHeight, 9.0 / narrowPlot
	for _, m := range []mark{
		{right, top, text, "starts"}, {left, top, text, "ends"},
		{left - indent, top + 1.3*half, text, "starts"}, {right + indent, top + 1.3*half, text, "ends"},
		{right, top + 1.3*half, text, "starts"}, {right, top - 1.3*half, text, "starts"}, {left, top - 1.3*half, text, "ends"},
	} {
		b := textBox(m.X, m.Y, text, m.Class == "ends")
		if len(p.Labels) < maxLabels && b.left >= -indent && b.right <= 1+indent && b.bottom >= 0 && b.top <= 1.05 && !slices.ContainsFunc(p.taken, b.meets) {
			p.Labels, p.taken = append(p.Labels, m), append(p.taken, b)
			return
		}
	}
}

// edgeClass keeps the text of a tick at either end of the x axis within the plot.
func edgeClass(x place) string {
	switch {
	case x < 0.03:
		return "first"
	case x > 0.95:
		return "last"
	}
	return ""
}
