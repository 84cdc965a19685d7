package sample

import (
	"context"

	"github.com/auron/auron/sample/table"
	"github.com/auron/auron/sketch"
	"github.com/auron/auron/sketch/column"
	"github.com/auron/auron/sketch/key"
)

// Input is a table that is yet to be read, or else a saved profile.
type Input struct {
	Plan  *Plan
	Saved *sketch.Table
}

// Join takes over two inputs that have one key each, and profiles their join
// as [JoinPlan.Scan] does. Beside a saved profile, a table is read in full.
//
// A saved profile cannot be read again for the keys that matter on the other
// side. Unless it is exact, their counts have intervals, and so has any sum of them.
func Join(ctx context.Context, inputs [2]Input, opts JoinOptions, more func(*sketch.Join) [2][]key.Name) (*sketch.Join, error) {
	plans, err := NewJoinPlan(inputs[0].asPlan(), inputs[1].asPlan(), opts)
	if err != nil {
		return nil, err
	}
	if inputs[0].Saved == nil && inputs[1].Saved == nil {
		return plans.Scan(ctx, more)
	}
	var sides [2]*sketch.JoinSide
	for i, in := range inputs { // first, since it may refuse
		if in.Saved != nil {
			if sides[i], err = in.Saved.JoinSide(sketch.Cast{Types: plans[i].join.types, ANSI: opts.ANSI, NullSafe: opts.NullSafe}); err != nil {
				return nil, err
			}
		}
	}
	for i, p := range plans {
		if sides[i] == nil {
			p.Sample = 0
			if sides[i], err = p.scanSide(ctx); err != nil {
				return nil, err
			}
		}
	}
	return plans.match(ctx, sides, more)
}

// scanSide profiles a side of a join. It returns nil if a sample would do, which the join's review has then taken.
func (p *Plan) scanSide(ctx context.Context) (*sketch.JoinSide, error) {
	t, err := p.Scan(ctx)
	if err != nil || t.Keys[0].IsSampled() {
		return nil, err
	}
	p.join.routed = true
	return p.join.finish(t, p.join.side), nil
}

// asPlan returns the input's plan. That of a saved profile has its columns, and nothing to read.
func (in Input) asPlan() *Plan {
	if in.Saved == nil {
		return in.Plan
	}
	p := &Plan{groups: new(groupList), schema: schema{table: &table.Table{Path: in.Saved.Path}}}
	for _, profile := range in.Saved.Keys {
		var indexes []int
		for i, name := range profile.Columns {
			paths, _ := column.ParseList(name) // a profile's names are valid
			indexes, p.columns = append(indexes, len(p.columns)), append(p.columns, &scanColumn{spelled: paths[0], typ: profile.Types[i]})
		}
		p.keyColumns, p.Partitions = append(p.keyColumns, indexes), profile.Partitions()
	}
	return p
}
