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

// checkSalt measures how alike the rows of the saltedKey are. It reports whether the advice must then be made again.
func checkSalt(ctx context.Context, plan *sample.Plan, t *sketch.Table, k int, f report.Finding, side report.Side) (bool, error) {
	p := saltedKey(f, side)
	if p == nil {
		return false, nil
	}
	err := plan.MeasureAlike(ctx, t, k, p.Types.Pack(p.Key))
	return t.Keys[k].Alike != nil, err
}

// recallSalt is checkSalt for a saved profile, which has looked only at its heaviest values. For any other it has a note.
func recallSalt(t *sketch.Table, k int, f report.Finding, side report.Side) (again bool, notes []string) {
	if p := saltedKey(f, side); p != nil && !t.Recall(t.Keys[k], p.Types.Pack(p.Key)) {
		notes = append(notes, fmt.Sprintf("The saved profile cannot tell whether the rows of the key %s differ in their other columns, as a salt needs.", p.Label()))
	}
	return t.Keys[k].Alike != nil, notes
}
