package advice

import (
	"fmt"
	"slices"

	"github.com/auron/auron/report"
	"github.com/auron/auron/sketch/key"
)

// looksSmall reports whether Spark's planner, which goes by file sizes, would broadcast a side.
func (j *join) looksSmall(i int) bool {
	return j.splits[1-i] && float64(j.sides[i].table.Bytes)*j.sides[i].job.Scale <= report.AutoBroadcast
}

// castFailure says why Spark would fail the join, if it would.
func (j *join) castFailure() string {
	for _, c := range j.conditions() {
		// Only a string's cast can fail in ANSI mode, where no decimal is cut short.
		if c.Uncastable > 0 && j.spec.ANSI() {
			return fmt.Sprintf("Spark 4 would fail this join: the key types differ (%s and %s), and %s cannot be cast to %s.",
				c.LeftType, c.RightType, report.Count(c.Uncastable, "value"), c.Type)
		}
	}
	return ""
}

// notes returns what the reader should know about the join whatever the verdict.
func (m *joinModel) notes(f report.Finding) []string {
	var notes []string
	for _, c := range m.conditions() {
		if c.LeftType != c.RightType {
			notes = append(notes, m.castNote(c))
		}
	}
	for i, s := range m.sides {
		var missing int64
		for _, rows := range m.Sides[i].Missing {
			missing += rows
		}
		if !m.keeps[i] && missing > s.hotAbove() {
			notes = append(notes, fmt.Sprintf("Spark drops the %s side's %s with a NULL key before the shuffle, so they cause no skew.",
				sideNames[i], report.Count(missing, "row")))
		}
	}
	larger := m.sides[left]
	if total(m.sideLoads[right]).bytes > total(m.sideLoads[left]).bytes {
		larger = m.sides[right]
	}
	notes = append(notes, larger.caveats()...)
	if !m.settled() {
		notes = append(notes, unsettledNote)
	}
	if _, advised := find(f.Advice, report.Broadcast); !advised {
		notes = append(notes, m.broadcastTrap()...)
	}
	if a, advised := find(f.Advice, report.Salt); advised {
		for i, s := range m.sides {
			if slices.ContainsFunc(a.Keys, func(p report.Placement) bool { return p.Heavy == sideNames[i] }) {
				notes = append(notes, s.saltNotes(a)...)
			}
		}
	}
	return notes
}

func (j *join) castNote(c report.Condition) string {
	note := fmt.Sprintf("The key types differ: %s is %s on the left and %s is %s on the right. Spark casts to %s, and so does this report.",
		c.Left, c.LeftType, c.Right, c.RightType, c.Type)
	if c.Uncastable > 0 && !j.spec.ANSI() {
		note += fmt.Sprintf(" The cast silently turns %s into NULL.", report.Count(c.Uncastable, "value"))
	}
	long := func(t key.Type) bool { return t.Kind == key.Long || t.Kind == key.String || t.Precision > 15 }
	if c.Type.IsFloat() && (long(c.LeftType) || long(c.RightType)) {
		note += " It rounds long numbers, so different ids may match."
	}
	if c.Type.Kind == key.Timestamp {
		note += " The session's time zone is taken to be UTC."
	}
	return note
}

// broadcastTrap warns of a side that is small in its files and too large decoded.
func (m *joinModel) broadcastTrap() []string {
	i := left // of two that qualify, Spark takes the one with smaller files
	if m.looksSmall(right) && (!m.looksSmall(left) || m.sides[right].table.Bytes <= m.sides[left].table.Bytes) {
		i = right
	}
	decoded := total(m.sideLoads[i]).bytes
	if !m.looksSmall(i) || decoded <= m.broadcastLimit() {
		return nil
	}
	return []string{fmt.Sprintf("Spark would broadcast the %s side by its file size of %s, though it is %s decoded. "+
		"Prevent that with spark.sql.autoBroadcastJoinThreshold=-1 or a MERGE hint.",
		sideNames[i], report.Size(float64(m.sides[i].table.Bytes)*m.sides[i].job.Scale), report.Size(decoded))}
}
