package main

import (
	"context"

	"github.com/auron/auron/report"
	"github.com/auron/auron/sample"
	"github.com/auron/auron/sketch"
)

// checkSalt measures how alike the rows are of the heaviest key that a finding
// would salt on one side. It reports whether the advice must then be made again.
func checkSalt(ctx context.Context, plan *sample.Plan, t *sketch.Table, k int, f report.Finding, side report.Side) (bool, error) {
	for _, a := range f.Advice {
		for _, p := range a.Keys {
			if len(p.Salts) > 1 && p.Heavy == side {
				err := plan.MeasureAlike(ctx, t, k, p.Types.Pack(p.Key))
				return t.Keys[k].Alike != nil, err
			}
		}
	}
	return false, nil
}
