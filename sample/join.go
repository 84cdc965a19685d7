package sample

import (
	"context"
	"errors"
	"fmt"

	"github.com/auron/auron/sketch"
	"github.com/auron/auron/sketch/key"
)

// JoinOptions says how a join compares its keys.
type JoinOptions struct {
	// NullSafe is set for <=>, under which NULL matches NULL.
	NullSafe bool
	// ANSI picks the casts of Spark 4. Otherwise they are those of Spark 3.5.
	ANSI bool
}

// JoinPlan is the plans of both sides of a join, left then right.
type JoinPlan [2]*Plan

// NewJoinPlan takes over two plans that have one key each, and has them cast
// it as Spark would to compare the two.
func NewJoinPlan(left, right *Plan, opts JoinOptions) (JoinPlan, error) {
	plans := JoinPlan{left, right}
	switch {
	case len(left.keyColumns) != 1 || len(right.keyColumns) != 1 || len(left.keyColumns[0]) != len(right.keyColumns[0]):
		return plans, errors.New("a join needs one key on each side, of as many columns")
	case left.Partitions != right.Partitions:
		return plans, errors.New("the sides of a join must have as many partitions")
	}
	var types key.Types
	for i := range left.keyColumns[0] {
		l, r := left.columns[left.keyColumns[0][i]], right.columns[right.keyColumns[0][i]]
		t, ok := key.Common(l.typ, r.typ, opts.ANSI)
		if !ok {
			return plans, fmt.Errorf("%s is %s in %s but %s is %s in %s, and Spark does not compare those types",
				l.spelled, l.typ, left.table.Path, r.spelled, r.typ, right.table.Path)
		}
		types = append(types, t)
	}
	for _, p := range plans {
		p.join = &joining{types: types, ansi: opts.ANSI, nullSafe: opts.NullSafe, side: newLoads(len(types), p.Partitions)}
		p.join.side.Stored = p.storedTypes(0)
	}
	return plans, nil
}

// Scan profiles both sides, and counts on each the keys that matter on the
// other. If more is not nil, it names further keys to count exactly.
func (plans JoinPlan) Scan(ctx context.Context, more func(*sketch.Join) [2][]key.Name) (*sketch.Join, error) {
	var sides [2]*sketch.JoinSide
	for i, p := range plans {
		t, err := p.Scan(ctx)
		if err != nil {
			return nil, err
		}
		sides[i], p.join.routed = &p.join.side, true
		if sides[i].Table = t; !p.join.nullSafe {
			sides[i].Loads = t.Keys[0].Loads()
		}
	}
	j := sketch.NewJoin(sides[0], sides[1], plans[0].join.nullSafe)
	names := j.Unsettled()
	if more != nil {
		for i, wanted := range more(j) {
			names[i] = append(names[i], wanted...)
		}
	}
	for i, p := range plans {
		if err := p.Recount(ctx, sides[i].Table, names[i:i+1]); err != nil {
			return nil, err
		}
	}
	return j, nil
}

// adapt returns the sink that takes a key as it is stored, for one that takes it as it is profiled.
func (p *Plan) adapt(sink sketch.Sink) sketch.Sink {
	if p.join == nil {
		return sink
	}
	return p.join.newRouter(sink)
}
