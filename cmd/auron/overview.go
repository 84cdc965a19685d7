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
	r, err := c.adviseOn(ctx, plan, profile)
	return profile, r, err
}

// adviseOn reports on a plan's profile, and checks each salt: in the table, or in the saved looks if the plan is nil.
func (c *skewCommand) adviseOn(ctx context.Context, plan *sample.Plan, profile *sketch.Table) (*report.Skew, error) {
	r := advice.Skew(profile, c.job)
	if len(c.scan.Keys) == 0 && advice.IsWide(r.Table) && (plan != nil || profile.Survey != nil) {
		return r, nil
	}
	indexOf := func(judged report.Key) int { // the keys may be ranked
		return slices.IndexFunc(profile.Keys, func(p *sketch.Profile) bool { return slices.Equal(p.Columns, judged.Columns) })
	}
	stale, notes := false, make([][]string, len(profile.Keys))
	for _, judged := range r.Keys {
		k := indexOf(judged)
		again, more, err := checkSalt(ctx, plan, profile, k, judged.Finding, "")
		if stale, notes[k] = stale || again, more; err != nil {
			return nil, err
		}
	}
	if stale {
		r = advice.Skew(profile, c.job)
	}
	for i := range r.Keys {
		r.Keys[i].Notes = append(r.Keys[i].Notes, notes[indexOf(r.Keys[i])]...)
	}
	return r, nil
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
