package sample

import (
	"cmp"
	"context"

	"github.com/auron/auron/sketch"
)

// ScanArchive is [Plan.Scan] for any number of keys.
func (p *Plan) ScanArchive(ctx context.Context) (*sketch.Archive, error) {
	return p.archive(ctx, func(context.Context, *Plan, *sketch.Table) error { return nil })
}

// archive scans each part of the plan, lets a function finish its profile, and packs that away.
func (p *Plan) archive(ctx context.Context, finish func(context.Context, *Plan, *sketch.Table) error) (*sketch.Archive, error) {
	scan := func(ctx context.Context, part *Plan) (*sketch.Table, error) {
		t, err := part.Scan(ctx)
		if err == nil {
			err = finish(ctx, part, t)
		}
		return t, err
	}
	if p.isWhole() {
		t, err := scan(ctx, p)
		if err != nil {
			return nil, err
		}
		return sketch.ArchiveOf(t), nil
	}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	a := sketch.ArchiveOf(p.facts())
	err := EachPart(ctx, p, func(ctx context.Context, part *Plan) (packedPart, error) {
		t, err := scan(ctx, part)
		if err != nil {
			return packedPart{}, err
		}
		return pack(t)
	}, func(part packedPart) {
		a.Facts.RowsRead, a.Facts.Looks = max(a.Facts.RowsRead, part.rowsRead), append(a.Facts.Looks, part.looks...)
		for _, key := range part.keys {
			if err := a.Add(key); err != nil {
				fail(err)
			}
		}
	})
	if err = cmp.Or(context.Cause(ctx), err); err != nil {
		a.Close()
		return nil, err
	}
	a.Facts.BytesRead, a.Facts.Survey = p.BytesRead(), p.Survey()
	a.Facts.SortLooks()
	return a, nil
}

// packedPart is a part's profile in a size that may wait for its turn.
type packedPart struct {
	keys     []sketch.Packed
	looks    []sketch.Look
	rowsRead int64
}

func pack(t *sketch.Table) (part packedPart, err error) {
	part = packedPart{make([]sketch.Packed, len(t.Keys)), t.Looks, t.RowsRead}
	for k := 0; k < len(t.Keys) && err == nil; k++ {
		part.keys[k], err = t.Keys[k].Pack()
	}
	return part, err
}

// facts returns what the footers say of the table, without any key.
func (p *Plan) facts() *sketch.Table { return p.part(nil).newTable() }

// Part returns the plan for the k'th key alone, which goes with [sketch.Archive.Part].
func (p *Plan) Part(k int) (*Plan, error) { return p.load([]int{k}) }

// whole unpacks the archive that a call returned, unless that failed.
func whole(a *sketch.Archive, err error) (*sketch.Table, error) {
	if err != nil {
		return nil, err
	}
	return a.Whole()
}
