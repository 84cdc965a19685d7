package render

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/auron/auron/report"
	"github.com/auron/auron/sketch"
)

// maxRows bounds a table in HTML, and tipWidth a key's text in its tooltip.
const (
	maxRows  = 200
	tipWidth = 400
)

// keyTable is a list of keys or columns, of which the later ones are folded away.
type keyTable struct {
	// Heads are those of the label, of the kind, and of the cells, which follow the bars.
	Heads      []string
	Rows, More []keyRow
	Caption    string
}

type keyRow struct {
	Label, Tip, Kind string
	Hot              bool
	// Link, if set, is the id of what the label leads to. Tone is the class that colours the kind.
	Link, Tone string
	Bars       []meter
	Cells      []cell
}

// cell is a figure, with its interval if it has one.
type cell struct{ Text, Interval string }

// meter is a bar in a table, with the interval of its end.
type meter struct{ Length, Low, High place }

func newMeter(e sketch.Estimate, most int64) meter {
	of := func(n int64) place { return place(float64(n) / float64(max(1, most))) }
	return meter{max(of(e.Estimate), 0.004*place(min(e.Estimate, 1))), of(e.Low), of(e.High)}
}

func countCell(e sketch.Estimate) cell {
	estimate, low, high, _ := rounded(e)
	if e.IsExact() {
		return cell{Text: estimate}
	}
	return cell{estimate, low + "–" + high}
}

func shareCell(share float64, rows sketch.Estimate) cell {
	text, margin, _ := strings.Cut(shareOf(share, rows), " ")
	return cell{text, margin}
}

func newKeyRow(v report.Value, kind string, hot bool) keyRow {
	row := keyRow{Label: v.Label(), Kind: kind, Hot: hot}
	if long := v.LabelWithin(tipWidth); long != row.Label {
		row.Tip = long
	}
	return row
}

// newKeyTable makes the table of so many keys.
func newKeyTable(n int, row func(int) keyRow, heads ...string) keyTable {
	t := keyTable{Heads: heads}
	var hot []bool
	for i := range min(n, maxRows) {
		t.Rows = append(t.Rows, row(i))
		hot = append(hot, t.Rows[i].Hot)
	}
	shown := fitScreen(hot)
	t.Rows, t.More = t.Rows[:shown], t.Rows[shown:]
	if n > maxRows {
		t.Caption = fmt.Sprintf("These are the first %s of %s; --format json lists them all. ", humanize.Comma(maxRows), humanize.Comma(int64(n)))
	}
	return t
}
