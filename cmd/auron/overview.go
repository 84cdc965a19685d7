package main

import (
	"context"
	"slices"

	"github.com/auron/auron/report"
	"github.com/auron/auron/report/advice"
	"github.com/auron/auron/sample"
	"github.com/auron/auron/sketch"
)

// advise scans a plan and reports on it.
func (c *skewCommand) advise(ctx context.Context, plan *sample.Plan) (*sketch.Table, *report.Skew, error) {
	profile, err := plan.Scan(ctx)
	if err == nil && c.exact {
		err = plan.Recount(ctx, profile, advice.Unsettled(profile, c.job))
	}
	if err != nil {
		return nil, nil, err
	}
	r := advice.Skew(profile, c.job)
	if len(c.scan.Keys) == 0 && advice.IsWide(r.Table) {
		return profile, r, nil
	}
	stale := false
	for _, judged := range r.Keys { // which may be ranked
		k := slices.IndexFunc(profile.Keys, func(p *sketch.Profile) bool { return slices.Equal(p.Columns, judged.Columns) })
		again, err := checkSalt(ctx, plan, profile, k, judged.Finding, "")
		if stale = stale || again; err != nil {
			return nil, nil, err
		}
	}
	if stale {
		r = advice.Skew(profile, c.job)
	}
	return profile, r, nil
}

// adviseInParts is advise for any number of keys. It keeps no profile once its key has been reported on.
func (c *skewCommand) adviseInParts(ctx context.Context, plan *sample.Plan) (*report.Skew, error) {
	var all *report.Skew
	err := sample.EachPart(ctx, plan, func(ctx context.Context, part *sample.Plan) (*report.Skew, error) {
		_, r, err := c.advise(ctx, part)
		return r, err
	}, func(r *report.Skew) {
		if all = advice.Gather(all, r); plan.IsSurvey() {
			advice.Trim(all)
		}
	})
	if err != nil {
		return nil, err
	}
	if all.Scan.BytesRead = plan.BytesRead(); plan.IsSurvey() {
		advice.Rank(all, plan.Survey())
	}
	return all, nil
}
