package sample

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/auron/auron/sketch"
)

// Whole is the one shard that is all of a table.
var Whole = sketch.Shard{Index: 0, Count: 1}

// share is the part of a plan that one shard reads.
type share struct {
	from, to int // in Plan.groups
	// A file counts towards the share of its first row group, and towards the first share if it has none.
	files int
	bytes int64
}

// shares cuts the planned row groups into runs of about as many rows.
func (p *Plan) shares(count int) []share {
	shares := make([]share, count)
	shares[0].files, shares[0].bytes = p.fileCount, p.fileBytes
	all, before := p.rows(), int64(0)
	for i := range p.groups {
		g := &p.groups[i]
		s := &shares[fraction(int64(count), before, all)]
		if s.to == 0 {
			s.from = i
		}
		if s.to, before = i+1, before+g.rows; i == 0 || g.file != p.groups[i-1].file {
			shares[0].files, shares[0].bytes = shares[0].files-1, shares[0].bytes-g.file.Size
			s.files, s.bytes = s.files+1, s.bytes+g.file.Size
		}
	}
	return shares
}

// Sketch is [Plan.Scan] for a profile that is to be saved or merged, of one
// shard or of the [Whole] table. The shards of one table agree on all that
// the footers settle, such as the key's types, and merge into what one pass gives.
func (p *Plan) Sketch(ctx context.Context, shard sketch.Shard) (*sketch.Table, error) {
	if !shard.IsValid() {
		return nil, fmt.Errorf("there is no shard %s", shard)
	}
	if shard != Whole && p.Sample != 0 && p.Sample != 1 {
		return nil, errors.New("a shard cannot be sampled")
	}
	origin, err := p.origin(ctx)
	if err == nil {
		err = p.measureSizes(ctx)
	}
	if err != nil {
		return nil, err
	}
	s, all := p.shares(shard.Count)[shard.Index], p.groups
	p.groups = all[s.from:s.to]
	t, marks, err := p.scanMarked(ctx)
	if p.groups = all; err != nil {
		return nil, err
	}
	s.describe(t, origin, shard)
	t.Origin.Mark(marks)
	for _, profile := range t.Keys {
		profile.ShiftRowGroups(int64(s.from))
	}
	return t, p.Look(ctx, t)
}

// scanMarked is Scan, and also returns the mark of each row group.
func (p *Plan) scanMarked(ctx context.Context) (t *sketch.Table, marks []uint64, err error) {
	if marks, err = p.marks(ctx, p.groups); err == nil {
		t, err = p.Scan(ctx)
	}
	return t, marks, err
}

// describe turns the description of a whole table into that of a shard.
func (s share) describe(t *sketch.Table, origin sketch.Origin, shard sketch.Shard) {
	t.Files, t.Bytes, t.RowGroups, t.Origin = s.files, s.bytes, s.to-s.from, origin
	if shard.Index > 0 {
		t.Layout = sketch.Layout{}
	}
	if shard != Whole {
		t.Origin.Sources = slices.Clone(origin.Sources)
		t.Origin.Sources[0].Shards = []sketch.Shard{shard}
	}
}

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
