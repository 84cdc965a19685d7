package sample

import (
	"context"
	"slices"

	"github.com/auron/auron/sketch"
)

const (
	// lookedAt is how many of a key's heaviest values are looked at before a profile is saved.
	lookedAt = 3
	// A value must have 1/lookShare of the rows for that, or those of an average partition.
	lookShare = 1000
)

// Look runs [Plan.MeasureAlike] for the values that a salt is likeliest to be
// advised for, and keeps the results in the table's Looks.
func (p *Plan) Look(ctx context.Context, t *sketch.Table) error {
	t.Looks = nil
	for k, profile := range t.Keys {
		least := max(1, profile.Rows()/int64(max(lookShare, profile.Partitions())))
		for _, g := range profile.Top(lookedAt, profile.Rows()) {
			if g.Rows.Estimate <= least {
				break
			}
			if err := p.MeasureAlike(ctx, t, k, g.Name); err != nil {
				return err
			}
			look := sketch.Look{Key: profile.Name(), Name: slices.Clone(g.Name), RowGroup: profile.LastRowGroup(g.Name), Alike: -1}
			if alike, measured := profile.Alike[string(g.Name)]; measured {
				look.Alike = alike
			}
			t.Looks, profile.Alike = append(t.Looks, look), nil
		}
	}
	t.SortLooks()
	return nil
}

// LookArchive is [Plan.Look] for an archive that has the plan's keys.
func (p *Plan) LookArchive(ctx context.Context, a *sketch.Archive) error {
	a.Facts.Looks = nil
	for k := range p.keyColumns {
		t, err := a.Part(k)
		if err != nil {
			return err
		}
		part, err := p.Part(k)
		if err == nil {
			err = part.Look(ctx, t)
		}
		if err != nil {
			return err
		}
		a.Facts.Looks = append(a.Facts.Looks, t.Looks...)
	}
	a.Facts.SortLooks()
	return nil
}
