package advice

import (
	"fmt"

	"github.com/auron/auron/report"
)

// savedNotes says what is not known of some tables because their profiles were
// saved: the shards that they lack, and whether any loads are only estimated.
func savedNotes(estimated bool, tables ...*report.Skew) (notes []string) {
	for _, r := range tables {
		if r.Table.Partial != "" {
			notes = append(notes, "The figures leave out "+r.Table.Partial+".")
		}
	}
	if estimated {
		notes = append(notes, "The tasks' loads are estimates, since the profile was saved for another shuffle: "+
			"each listed key is on its true task, and the light ones are spread evenly.")
	}
	return notes
}

// noteSaved marks in a join's report what is not known of the sides that were saved.
func (j *join) noteSaved(r *report.Join) {
	for i, s := range j.Sides {
		if s.Saved && !s.Profile().IsExact() {
			r.Notes = append(r.Notes, fmt.Sprintf("The %s side is a saved profile, which cannot count the other side's heavy keys. "+
				"Its rows of them are estimates, and widen the output's interval: give the table to settle them.", sideNames[i]))
		}
	}
	r.Shuffle.Left.Estimated, r.Shuffle.Right.Estimated = j.Sides[left].Estimated, j.Sides[right].Estimated
	r.Notes = append(r.Notes, savedNotes(r.Shuffle.Left.Estimated || r.Shuffle.Right.Estimated, r.Left, r.Right)...)
}
