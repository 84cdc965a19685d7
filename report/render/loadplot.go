package render

import (
	"fmt"
	"math"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/auron/auron/report"
)

const (
	// farTarget is how many times the heaviest task the target may be, and still be drawn.
	farTarget = 5
	// spacedBars is the most bars that have gaps between them.
	spacedBars = 64
	// leastSpike is the height from which a bar is labelled.
	leastSpike = 0.1
)

// loadView is the load on each task, in plots side by side.
type loadView struct {
	Plots []*plot
	// Target is empty if it lies above the plots.
	Target, Caption string
}

// shuffle is one plot of a loadView.
type shuffle struct {
	title    string
	tasks    report.Tasks
	heaviest report.Task
}

// newLoadView draws shuffles to one scale. It returns nil if they are all empty.
func newLoadView(target int64, shuffles ...shuffle) *loadView {
	var top int64
	var partitions int
	for _, s := range shuffles {
		top, partitions = max(top, s.heaviest.Bytes), max(partitions, s.tasks.Count)
	}
	if top == 0 {
		return nil
	}
	v := &loadView{Caption: "Bytes that each reducer reads, uncompressed, by Spark's own hash of the key."}
	if target/farTarget <= top {
		top, v.Target = max(top, target), report.Size(target)
	} else {
		v.Caption += fmt.Sprintf(" The target of %s is far above the chart.", report.Size(target))
	}
	if partitions > report.MaxBars {
		v.Caption += fmt.Sprintf(" Beyond %d partitions, a bar is the heaviest of its neighbours.", report.MaxBars)
	}
	for _, s := range shuffles {
		v.Plots = append(v.Plots, loadScale{1.12 * float64(top), target}.plot(s))
	}
	return v
}

// effectView draws a shuffle without a remedy and with it, or returns nil if there is nothing to draw.
func effectView(a report.Advice, target int64) *loadView {
	if a.Effect == nil {
		return nil
	}
	shuffles := []shuffle{{"As it is", a.Effect.Before, a.Before}}
	if a.Action != report.None {
		shuffles = append(shuffles, shuffle{"With " + string(a.Action), a.Effect.After, a.After})
	}
	v := newLoadView(target, shuffles...)
	switch {
	case v == nil:
	case a.Action == report.AQE || a.Action == report.Repartition && a.Partitions == 0:
		v.Caption += " A reducer that AQE splits is drawn as its largest piece."
	case a.Action == report.Salt || a.Action == report.Partitioner || a.Action == report.Repartition:
		v.Caption += " The fix moves every key; the light ones are taken to spread evenly."
	}
	return v
}

// loadScale is the axis of bytes that two plots share.
type loadScale struct {
	top    float64
	target int64
}

func (s loadScale) height(bytes int64) place { return place(float64(bytes) / s.top) }

func (s loadScale) plot(of shuffle) *plot {
	title, t, heaviest := of.title, of.tasks, of.heaviest
	p := &plot{Title: title, Figure: "heaviest task " + report.Size(heaviest.Bytes), XTitle: "partition"}
	if heaviest.OutputRows > 0 {
		p.Figure += ", making " + report.Count(heaviest.OutputRows, "row")
	}
	p.Description = fmt.Sprintf("%s: the load on %s; %s.", title, report.Count(t.Count, "task"), p.Figure)
	step := int64(max(1, math.Exp2(math.Ceil(math.Log2(s.top/5)))))
	for bytes := int64(0); float64(bytes) <= s.top && bytes >= 0; bytes += step {
		p.YTicks = append(p.YTicks, mark{Y: s.height(bytes), Text: report.Size(bytes)})
	}
	if t.Count == 0 {
		p.Empty, p.Figure, p.XTitle = "Nothing is shuffled", "no shuffle", ""
		p.Description = title + ": nothing is shuffled."
		return p
	}
	for _, at := range slices.Compact([]int{0, t.Count / 2, t.Count - 1}) {
		x := place((float64(at) + 0.5) / float64(t.Count))
		p.XTicks = append(p.XTicks, mark{X: x, Text: humanize.Comma(int64(at)), Class: edgeClass(x)})
	}
	s.draw(p, t)
	s.annotate(p, t)
	return p
}

func (s loadScale) draw(p *plot, t report.Tasks) {
	var calm, hot, over string
	for i, bytes := range t.Bars {
		left, right := edges(i, len(t.Bars))
		shape := column(left, right, 0, max(s.height(min(bytes, s.target)), 1.0/plotHeight))
		switch {
		case slices.ContainsFunc(t.Spikes, func(spike report.Spike) bool { return spike.Bar == i && spike.Keys != nil }):
			hot += shape
		case bytes > 0:
			calm += shape
		}
		if bytes > s.target {
			over += column(left, right, s.height(s.target), s.height(bytes))
		}
		p.taken = append(p.taken, box{left, right, 0, s.height(bytes)})
	}
	p.Paths = []path{{"calm", calm}, {"hot", hot}, {"over", over}}
	if y := s.height(s.target); y <= 1 {
		p.Rule, p.taken = &mark{Y: y}, append(p.taken, box{0, 1, y, y})
	}
}

// annotate names the keys of the heaviest bars.
func (s loadScale) annotate(p *plot, t report.Tasks) {
	for _, spike := range t.Spikes {
		left, right := edges(spike.Bar, len(t.Bars))
		tip := mark{X: (left + right) / 2, Y: s.height(t.Bars[spike.Bar])}
		tip.Text = fmt.Sprintf("Partition %s: %s", humanize.Comma(int64(spike.Partition)), report.Size(t.Bars[spike.Bar]))
		if spike.Keys != nil {
			tip.Text += ", with " + labels(spike.Keys, pageWidth)
		}
		if p.Tips = append(p.Tips, tip); spike.Keys != nil && tip.Y > leastSpike {
			p.label(left, right, tip.Y, labels(spike.Keys[:1], labelWidth)+plus(len(spike.Keys)-1))
		}
	}
}

// edges returns where the i'th of some bars starts and ends.
func edges(i, bars int) (left, right place) {
	gap := 0.0
	if bars <= spacedBars {
		gap = 0.12
	}
	return place((float64(i) + gap) / float64(bars)), place((float64(i+1) - gap) / float64(bars))
}

func plus(more int) string {
	if more == 0 {
		return ""
	}
	return fmt.Sprintf(" +%d", more)
}
