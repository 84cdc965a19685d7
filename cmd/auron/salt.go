package main

import (
	"context"
	"fmt"

	"github.com/auron/auron/report"
	"github.com/auron/auron/sample"
	"github.com/auron/auron/sketch"
)

// saltedKey returns the heaviest key that a finding would salt on one side, or nil.
func saltedKey(f report.Finding, side report.Side) *report.Placement {
	for _, a := range f.Advice {
		for i, p := range a.Keys {
			if len(p.Salts) > 1 && p.Heavy == side {
				return &a.Keys[i]
			}
		}
	}
	return nil
}

// checkSalt measures how alike the rows of the saltedKey are, and reports
// whether the advice must then be made again. Without a plan it has only the
// looks that were saved with the profile, and returns a note if none was at that key.
func checkSalt(ctx context.Context, plan *sample.Plan, t *sketch.Table, k int, f report.Finding, side report.Side) (again bool, notes []string, err error) {
	switch p := saltedKey(f, side); {
	case p == nil:
		return false, nil, nil
	case plan != nil:
		err = plan.MeasureAlike(ctx, t, k, p.Types.Pack(p.Key))
	case !t.Recall(t.Keys[k], p.Types.Pack(p.Key)):
		notes = []string{fmt.Sprintf("The saved profile cannot tell whether the rows of the key %s differ in their other columns, as a salt needs.", p.Label())}
	}
	return t.Keys[k].Alike != nil, notes, err
}
