package render

import (
	"fmt"

	"github.com/auron/auron/report"
)

// source words a table and what was read of it, for every form of report.
func source(r *report.Skew) string {
	text := fmt.Sprintf("%s: %s", r.Table.Path, countOf(r.Table.Rows, "row"))
	if r.Table.Where != "" {
		text += " where " + r.Table.Where + ","
	}
	text += fmt.Sprintf(" in %s (%s); %s", report.Count(r.Table.Files, "file"), report.Size(r.Table.Bytes), reading(r))
	if r.Job.Scale != 1 {
		text += fmt.Sprintf("; advice is for %g times this size", r.Job.Scale)
	}
	return text
}

// reading words how much of a table was read.
func reading(r *report.Skew) string {
	if r.Scan.Mode != report.SampleScan {
		return "full scan"
	}
	var most report.Sample
	for _, k := range r.Keys {
		if k.Sample != nil {
			most.Rows, most.Floor = max(most.Rows, k.Sample.Rows), max(most.Floor, k.Sample.Floor)
		}
	}
	return fmt.Sprintf("a sample of %s (%s read), which finds every key of %s or more",
		report.Count(most.Rows, "row"), report.Size(r.Scan.BytesRead), report.Percent(most.Floor))
}

// overlooked words the keys that may be missing from a list, or returns "" if none can be.
func overlooked(k *report.Key) string {
	if k.Floor == 0 {
		return ""
	}
	return "keys of up to " + report.Count(k.Floor, "row") + " may be overlooked"
}
