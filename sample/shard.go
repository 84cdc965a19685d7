package sample

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/auron/auron/sketch"
	"github.com/auron/auron/sketch/key"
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
func (p *Plan) shares(count int) ([]share, error) {
	shares := make([]share, count)
	shares[0].files, shares[0].bytes = p.fileCount, p.fileBytes
	before, lastFile := int64(0), -1
	return shares, p.groups.Each(func(g *rowGroup) error {
		s := &shares[fraction(int64(count), before, p.rows())]
		if s.to == 0 {
			s.from = g.place
		}
		if s.to, before = g.place+1, before+g.rows; g.inFile != lastFile {
			shares[0].files, shares[0].bytes = shares[0].files-1, shares[0].bytes-g.file.Size
			s.files, s.bytes, lastFile = s.files+1, s.bytes+g.file.Size, g.inFile
		}
		return nil
	})
}

// Sketch is [Plan.Scan] for a profile that is to be saved or merged, of one
// shard or of the [Whole] table. The shards of one table agree on all that
// the footers settle, such as the key's types, and merge into what one pass gives.
func (p *Plan) Sketch(ctx context.Context, shard sketch.Shard) (*sketch.Table, error) {
	return whole(p.SketchArchive(ctx, shard, nil))
}

// SketchArchive is [Plan.Sketch] for any number of keys. If recount is not nil,
// it picks from a profile of some of them the values for a [Plan.Recount].
func (p *Plan) SketchArchive(ctx context.Context, shard sketch.Shard, recount func(*sketch.Table) [][]key.Name) (*sketch.Archive, error) {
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
	shares, err := p.shares(shard.Count)
	if err != nil {
		return nil, err
	}
	s, all := shares[shard.Index], p.groups
	defer func() { p.groups = all }()
	if p.groups, err = all.between(s.from, s.to); err != nil {
		return nil, err
	}
	a, err := p.scanMarked(ctx, &origin, func(ctx context.Context, part *Plan, t *sketch.Table) error {
		for _, profile := range t.Keys {
			profile.ShiftRowGroups(int64(s.from))
		}
		// Every shard looks at the whole table, which is not counted as its reading.
		looker := *part
		looker.groups, looker.bytesRead = all, new(atomic.Int64)
		if err := looker.Look(ctx, t); err != nil || recount == nil {
			return err
		}
		return part.Recount(ctx, t, recount(t))
	})
	if err != nil {
		return nil, err
	}
	s.describe(&a.Facts, origin, shard)
	return a, nil
}

// scanMarked is archive, and also gives an origin the mark of each row group.
func (p *Plan) scanMarked(ctx context.Context, origin *sketch.Origin, finish func(context.Context, *Plan, *sketch.Table) error) (*sketch.Archive, error) {
	if err := p.eachMarks(ctx, p.groups, origin.Mark); err != nil {
		return nil, err
	}
	return p.archive(ctx, finish)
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
