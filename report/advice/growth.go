package advice

import (
	"slices"
	"strings"

	"github.com/auron/auron/report"
)

// LimitGrowth returns the gate that a diff makes of a limit, such as 0.2 for
// 20%, on some measures. Growth that the intervals leave in doubt raises no alarm.
func LimitGrowth(d *report.Diff, limit float64, measures []report.Measure) *report.Gate {
	gate := &report.Gate{Limit: limit, Measures: measures, Alarms: []report.Alarm{}}
	check := func(m report.Measure, columns []string, subject string, g report.Growth) bool {
		raised := slices.Contains(measures, m) && g.Exceeds(limit)
		if raised {
			gate.Alarms = append(gate.Alarms, report.Alarm{Measure: m, Columns: columns, Subject: subject, Growth: g})
		}
		return raised
	}
	check(report.OfRows, nil, "the rows", d.Rows)
	check(report.OfFiles, nil, "the files", d.Files)
	for i, k := range d.Keys {
		of := " of " + strings.Join(k.Columns, ",")
		if !check(report.OfTask, k.Columns, "the heaviest task"+of, k.TaskRows) {
			check(report.OfTask, k.Columns, "the bytes of the heaviest task"+of, k.TaskBytes)
		}
		// A few NULLs more are a large growth, and harm nothing until they would fill a task.
		if k.NullShare.New.Low*float64(d.New.Keys[i].Shuffle.Partitions) >= 1 {
			check(report.OfNulls, k.Columns, "the NULL share"+of, k.NullShare)
		}
		check(report.OfDistinct, k.Columns, "the distinct keys"+of, k.Distinct)
		for _, g := range k.Changes {
			if g.Change != report.Cooled {
				check(report.OfHotKeys, k.Columns, "the hot key "+g.Label()+of, g.Rows)
			}
		}
	}
	return gate
}
