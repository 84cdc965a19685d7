package render

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/auron/auron/report"
)

// fact is a line of a report that reads the same on a terminal and in HTML.
type fact struct{ Lead, Text string }

func keyFacts(k *report.Key) []fact {
	var types []string
	for _, t := range k.Types {
		types = append(types, t.String())
	}
	perKey := spread(k.RowsPerKey)
	if missed := overlooked(k); missed != "" {
		perKey += "; " + missed
	}
	return []fact{
		{"Keys", fmt.Sprintf("%s distinct, of type %s; %s", count(k.Distinct), strings.Join(types, ", "), nulls(k))},
		{"Per key", perKey},
		{"Per task", fmt.Sprintf("%s of %.0f bytes, over %s",
			spread(k.Shuffle.Spread), k.RecordBytes, report.Count(k.Shuffle.Partitions, "partition"))},
	}
}

func nulls(k *report.Key) string {
	if k.Nulls.High == 0 {
		return "no NULLs"
	}
	return "NULL in " + countOf(k.Nulls, "row")
}

func joinFacts(r *report.Join) []fact {
	side := func(k *report.Key) string {
		return fmt.Sprintf("%s; %s; %.0f bytes a row", countOf(k.Distinct, "key"), nulls(k), k.RecordBytes)
	}
	facts := []fact{
		{"Output", fmt.Sprintf("%s; %s of the left rows match, and %s of the right", countOf(r.OutputRows, "row"),
			shareOf(r.Matched.Left.Share, r.Matched.Left.Rows), shareOf(r.Matched.Right.Share, r.Matched.Right.Rows))},
		{"Left", side(&r.Left.Keys[0])},
		{"Right", side(&r.Right.Keys[0])},
	}
	if r.Verdict == report.Skewed && !r.AQE.Splits { // else the advice says so
		facts = append(facts, fact{"AQE", r.AQE.Reason})
	}
	return facts
}

func keySubject(r *report.Skew, k *report.Key) string {
	return strings.Join(k.Columns, ", ") + atScale(r.Job.Scale)
}

// atScale warns that a verdict is not on the size that the listed counts have.
func atScale(scale float64) string {
	if scale == 1 {
		return ""
	}
	return fmt.Sprintf(", at %gx the size", scale)
}

func joinSubject(r *report.Join) string {
	var conditions []string
	for _, c := range r.On {
		switch {
		case r.NullSafe:
			conditions = append(conditions, c.Left+" <=> "+c.Right)
		case c.Left != c.Right:
			conditions = append(conditions, c.Left+" = "+c.Right)
		default:
			conditions = append(conditions, c.Left)
		}
	}
	scale := atScale(r.Left.Job.Scale)
	if left, right := r.Left.Job.Scale, r.Right.Job.Scale; left != right {
		scale = fmt.Sprintf(", at %gx the left size and %gx the right", left, right)
	}
	return fmt.Sprintf("%s join on %s%s", r.How, strings.Join(conditions, ", "), scale)
}

// kind words what sort of key one is.
func kind(k report.Kind, hot, explodes bool) string {
	switch {
	case explodes:
		return "hot " + string(k) + ", explodes"
	case hot:
		return "hot " + string(k)
	}
	return string(k)
}

// fullBar returns the rows that fill a key's bar: the heaviest key's, but at least
// an average partition's, so that the keys of an even table look as small as they are.
func fullBar(heaviest int64, tables ...*report.Skew) int64 {
	var average int64
	for _, r := range tables {
		average += r.Table.Rows.Estimate / int64(max(1, r.Keys[0].Shuffle.Partitions))
	}
	return max(1, heaviest, average)
}

// showsSalts reports whether a list of keys has their salts, which only some operations can use.
func showsSalts(k *report.Key, job report.Job) bool {
	return (job.Op == report.Shuffle || job.Op == report.Write) && slices.ContainsFunc(k.Top, func(g report.Group) bool { return g.Hot })
}

func salt(g report.Group) string {
	if !g.Hot {
		return ""
	}
	return strconv.Itoa(g.Salt)
}

// remedy returns the heading of the i'th piece of advice: its place, and its action with any condition.
func remedy(i int, a report.Advice) fact {
	f := fact{"Or", string(a.Action)}
	if i == 0 {
		f.Lead = "Fix"
	}
	if a.FromScale > 0 {
		f = fact{"Later", f.Text + ", from " + report.Times(a.FromScale) + " the size"}
	}
	if a.ChangesResult {
		f.Text += " (changes the result)"
	}
	return f
}

// gains words what a remedy gains and costs, in whole sentences.
func gains(a report.Advice) []string {
	var sentences []string
	if a.Action != report.None {
		sentences = append(sentences, fmt.Sprintf("Heaviest task: %s → %s.", report.Size(a.Before.Bytes), report.Size(a.After.Bytes)))
	}
	if a.Before.OutputRows != a.After.OutputRows {
		sentences = append(sentences, fmt.Sprintf("Its output: %s → %s.", humanize.Comma(a.Before.OutputRows), report.Count(a.After.OutputRows, "row")))
	}
	if a.RowsCopied > 0 {
		sentences = append(sentences, "Copies "+report.Count(a.RowsCopied, "row")+".")
	}
	return sentences
}

// labels names the first of some keys in at most the given width, and counts the others.
func labels(keys []report.Value, width int) string {
	const more = len(" and 1,000 more")
	var text string
	for i, k := range keys {
		room := width
		if i < len(keys)-1 {
			room -= more
		}
		switch label := k.Label(); {
		case i == 0:
			text = report.Shorten(label, max(room, narrowest))
		case report.Width(text+", "+label) <= room:
			text += ", " + label
		default:
			return text + " and " + humanize.Comma(int64(len(keys)-i)) + " more"
		}
	}
	return text
}
