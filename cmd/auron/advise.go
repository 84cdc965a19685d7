package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/auron/auron/report"
	"github.com/auron/auron/report/advice"
	"github.com/auron/auron/sample"
	"github.com/auron/auron/sketch"
	"github.com/auron/auron/sketch/key"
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
// A profile whose keys were chosen by a survey must have just one of them.
func (c *skewCommand) adviseOn(ctx context.Context, plan *sample.Plan, profile *sketch.Table) (*report.Skew, error) {
	r := advice.Skew(profile, c.job)
	if len(c.scan.Keys) == 0 && advice.IsWide(r.Table) && (plan != nil || profile.Survey != nil) {
		return r, nil
	}
	stale, notes := false, make([][]string, len(profile.Keys))
	for k, judged := range r.Keys {
		again, more, err := checkSalt(ctx, plan, profile, k, judged.Finding, "")
		if stale, notes[k] = stale || again, more; err != nil {
			return nil, err
		}
	}
	if stale {
		r = advice.Skew(profile, c.job)
	}
	for k := range r.Keys {
		r.Keys[k].Notes = append(r.Keys[k].Notes, notes[k]...)
	}
	return r, nil
}

// gather adds the report on some keys to that on the earlier ones. Of a survey it keeps only what an overview shows.
func gather(all, more *report.Skew, isSurvey bool) *report.Skew {
	if all = advice.Gather(all, more); isSurvey {
		advice.Trim(all)
	}
	return all
}

// adviseInParts is advise for any number of keys. It keeps no profile once its key has been reported on.
func (c *skewCommand) adviseInParts(ctx context.Context, plan *sample.Plan) (*report.Skew, error) {
	var all *report.Skew
	err := sample.EachPart(ctx, plan, func(ctx context.Context, part *sample.Plan) (*report.Skew, error) {
		_, r, err := c.advise(ctx, part)
		return r, err
	}, func(r *report.Skew) { all = gather(all, r, plan.IsSurvey()) })
	if err != nil {
		return nil, err
	}
	if all.Scan.BytesRead = plan.BytesRead(); plan.IsSurvey() {
		advice.Rank(all, plan.Survey())
	}
	return all, nil
}

// adviseByKey is adviseOn for any number of keys. It returns the profile of the last, which is all that a recipe has.
func (c *skewCommand) adviseByKey(ctx context.Context, plan *sample.Plan, profiles advice.Profiles) (t *sketch.Table, all *report.Skew, err error) {
	for k := range profiles.KeyNames() {
		var part *sample.Plan
		if t, err = profiles.Part(k); err == nil && plan != nil {
			part, err = plan.Part(k)
		} else if err == nil && c.exact && (t.Keys[0].IsSampled() || len(advice.Unsettled(t, c.job)[0]) > 0) {
			err = errors.New("the profile's counts have intervals, and --exact needs the table: give that, or sketch it with --exact")
		}
		var r *report.Skew
		if err == nil {
			r, err = c.adviseOn(ctx, part, t)
		}
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, nil, err
		}
		all = gather(all, r, t.Survey != nil)
	}
	if t.Survey != nil {
		advice.Rank(all, t.Survey)
	}
	return t, all, nil
}

// adviseSaved is advise for a saved profile.
func (c *skewCommand) adviseSaved(ctx context.Context, s *saved) (*sketch.Table, *report.Skew, error) {
	switch err := s.fit(c.scan, c.output.flags); {
	case err != nil:
		return nil, nil, err
	case c.recipe.Format != "" && len(s.KeyNames()) > 1:
		return nil, nil, failure{fmt.Errorf("a recipe is for one key: pick one of %s with --key", strings.Join(s.KeyNames(), "; ")), exitUsage}
	case c.scan.ReadsShare():
		return nil, nil, failure{errors.New("a saved profile cannot be sampled"), exitUsage}
	case c.recipe.Format != "":
		s.Facts.Survey = nil // an overview leaves out what a recipe needs
	}
	return c.adviseByKey(ctx, nil, s)
}

// unsettled returns what picks the keys to recount for a job, or nil unless they are to be exact.
func unsettled(exact bool, job report.Job) func(*sketch.Table) [][]key.Name {
	if !exact {
		return nil
	}
	return func(t *sketch.Table) [][]key.Name { return advice.Unsettled(t, job) }
}
