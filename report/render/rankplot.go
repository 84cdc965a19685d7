package render

import (
	"fmt"
	"math"
	"slices"

	"github.com/auron/auron/report"
)

// curveView is the rows per key against the key's rank, for one table or both sides of a join.
type curveView struct {
	Plot    *plot
	Legend  []mark
	Caption string
}

// newCurveView returns nil if there is no curve. Each key has a name for the legend, unless it is the only one.
func newCurveView(keys []*report.Key, names ...string) *curveView {
	var ranks, rows int64
	estimated := false
	for _, k := range keys {
		for _, r := range k.Ranks {
			ranks, rows, estimated = max(ranks, r.Rank), max(rows, r.Rows), estimated || r.Estimated
		}
	}
	if ranks < 2 {
		return nil
	}
	x, y := logAxis(max(1, 1.02*math.Log10(float64(ranks)))), logAxis(max(1, 1.12*math.Log10(float64(rows))))
	p := &plot{
		XTitle:      "rank of the key, heaviest first",
		Description: fmt.Sprintf("Rows per key against rank, from at most %s down to rank %d.", report.Count(rows, "row"), ranks),
	}
	for at, text := range x.ticks {
		p.XTicks = append(p.XTicks, mark{X: at, Text: text, Class: edgeClass(at)})
	}
	for at, text := range y.ticks {
		p.YTicks = append(p.YTicks, mark{Y: at, Text: text})
	}
	v := &curveView{Plot: p, Caption: "Both axes are logarithmic: a flat line is an even key, a slope is a long tail, and a cliff is a few giants."}
	if estimated {
		v.Caption += " The dashed part is estimated from a sample."
	}
	for i, k := range keys {
		class := fmt.Sprintf("series%d", i)
		p.curve(k.Ranks, x, y, class)
		if i < len(names) {
			v.Legend = append(v.Legend, mark{Text: names[i], Class: class})
		}
	}
	for _, k := range keys {
		p.hotDots(k.Top, x, y)
	}
	return v
}

// hotDots marks the first hot keys, and names them together: they often lie too close for a label each.
func (p *plot) hotDots(top []report.Group, x, y logAxis) {
	var hot []report.Value
	var last mark
	for i, g := range top {
		if g.Hot {
			if hot = append(hot, g.Value); i < maxLabels {
				last = mark{X: x.at(int64(i + 1)), Y: y.at(g.Rows.Estimate), Text: g.Label()}
				p.Dots = append(p.Dots, last)
			}
		}
	}
	if len(hot) > 0 {
		p.label(last.X, last.X, last.Y+lineHeight/1.5/plotHeight, labels(hot, int(float64(1-last.X)*narrowPlot/letterWidth)-1))
	}
}

// curve draws the counted points as a solid line, and from the last of them a dashed one.
func (p *plot) curve(ranks []report.Rank, x, y logAxis, class string) {
	line := func(ranks []report.Rank) (data string) {
		for i, r := range ranks {
			data += []string{"M", "L"}[min(i, 1)] + point(x.at(r.Rank), y.at(r.Rows))
		}
		return data
	}
	counted := slices.IndexFunc(ranks, func(r report.Rank) bool { return r.Estimated })
	if counted < 0 {
		counted = len(ranks)
	} else {
		p.Paths = append(p.Paths, path{"curve estimated " + class, line(ranks[max(0, counted-1):])})
	}
	p.Paths = append(p.Paths, path{"curve " + class, line(ranks[:counted])})
}

// logAxis runs from 1 over so many powers of ten.
type logAxis float64

func (a logAxis) at(n int64) place { return place(math.Log10(float64(max(n, 1))) / float64(a)) }

// ticks yields the places and texts of the powers of ten, or of as many as there is room for.
func (a logAxis) ticks(yield func(place, string) bool) {
	for power := 0; float64(power) <= float64(a); power += 1 + int(a)/8 {
		text := []string{"1", "10", "100"}[power%3] + []string{"", "k", "M", "B", "T", "e15", "e18"}[power/3]
		if !yield(place(float64(power)/float64(a)), text) {
			return
		}
	}
}
