package advice

import (
	"cmp"
	"math"
	"slices"

	"github.com/auron/auron/report"
	"github.com/auron/auron/sketch"
	"github.com/auron/auron/sketch/column"
	"github.com/auron/auron/sketch/key"
)

const (
	// identifierValues is the most values that count towards a risk. More would
	// fill no more of the tasks that Spark has by default.
	identifierValues = 200
	// categoryDiscount divides a category's values beyond the first few: what it is joined to can be broadcast.
	categoryDiscount = 10
	// wideTable is the most columns for which an overview goes into each key's salt columns.
	wideTable = 100
)

// IsWide reports whether an overview of a table leaves the salt columns alone.
// Each key has nearly all others as those, so their number grows as a square.
func IsWide(t report.Table) bool { return len(t.Columns) > wideTable }

// Rank makes an overview of a report whose keys are single columns: it orders
// them by risk, ties as they were, and names the columns that were left out.
func Rank(r *report.Skew, survey *sketch.Survey) {
	r.Overview = &report.Overview{LeftOut: append([]sketch.LeftOut{}, survey.LeftOut...)}
	for i := range r.Keys {
		r.Keys[i].Risk = risk(&r.Keys[i], r.Table.Rows.Estimate)
	}
	slices.SortStableFunc(r.Keys, func(a, b report.Key) int { return byRisk(a.Risk, b.Risk) })
	Trim(r)
}

func byRisk(a, b *report.Risk) int {
	return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(b.Share, a.Share))
}

// Trim drops what an overview of a wide table does not show: the salt columns,
// and the drawings of all keys but the [report.DrawnKeys] of the highest risk.
// It may be called again and again as the keys are gathered.
func Trim(r *report.Skew) {
	if !IsWide(r.Table) {
		return
	}
	var drawn []*report.Key
	for i := range r.Keys {
		k := &r.Keys[i]
		if k.SaltColumns = nil; k.Advice[0].Effect != nil || k.Ranks != nil {
			k.Risk, drawn = risk(k, r.Table.Rows.Estimate), append(drawn, k)
		}
	}
	slices.SortStableFunc(drawn, func(a, b *report.Key) int { return byRisk(a.Risk, b.Risk) })
	for _, k := range drawn[min(len(drawn), report.DrawnKeys):] {
		k.Ranks = nil
		for i := range k.Advice {
			k.Advice[i].Effect = nil
		}
	}
}

// risk goes by surprise, and not by size. Nobody expects three statuses to
// fill a cluster, so the worst that they can score is 3; a default on 12% of
// the rows of an id scores 24.
func risk(k *report.Key, rows int64) *report.Risk {
	r := &report.Risk{Role: role(k), Share: min(1, share(max(k.RowsPerKey.Max, k.Nulls.Estimate), rows))}
	groups := float64(k.Distinct.Estimate + min(k.Nulls.Estimate, 1))
	most := map[report.Role]float64{
		report.Identifier: identifierValues, report.Category: max(categoryDiscount, groups/categoryDiscount), report.Payload: 2,
	}[r.Role]
	r.Score = math.Round(100*r.Share*min(groups, most)) / 100
	return r
}

func role(k *report.Key) report.Role {
	t, name := k.Types[0], column.Path{k.Columns[0]}
	switch {
	case t.IsInstant() && t.Kind != key.Date, t.Kind == key.Time, name.LooksLikePayload():
		return report.Payload
	case name.LooksLikeID(), k.Distinct.Estimate >= categoryDiscount*identifierValues:
		return report.Identifier
	}
	return report.Category
}
