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
	// Settled is [Options.Settled] for a join.
	Settled func(*sketch.Join) bool
}

// JoinPlan is the plans of both sides of a join, left then right.
type JoinPlan [2]*Plan

// NewJoinPlan takes over two plans that have one key each, and has them cast
// it as Spark would to compare the two. The side with fewer rows is read in
// full whatever its options say: the other's sample is matched against it.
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
		p.join = &joining{JoinOptions: opts, types: types, side: newLoads(len(types), p.Partitions)}
		p.join.side.Stored = p.storedTypes(0)
		// One value that fails its cast fails the job, and a sample may miss it.
		if p != plans[plans.larger()] || p.Sample == AutoSample && opts.ANSI && p.castMayFail() {
			p.Sample = 0
		}
	}
	return plans, nil
}

func (plans JoinPlan) larger() int {
	if plans[1].rows() > plans[0].rows() {
		return 1
	}
	return 0
}

// castMayFail reports whether the plan is of a join, which may turn some keys into NULL.
func (p *Plan) castMayFail() bool {
	if p.join != nil {
		for i, t := range p.join.side.Stored {
			if to := p.join.types[i]; t != to && (t.Kind == key.String || to.Precision == key.MaxPrecision) {
				return true
			}
		}
	}
	return false
}

// Scan profiles both sides, and counts on each the keys that matter on the
// other. If more is not nil, it names further keys to count exactly.
func (plans JoinPlan) Scan(ctx context.Context, more func(*sketch.Join) [2][]key.Name) (j *sketch.Join, err error) {
	var sides [2]*sketch.JoinSide
	larger := plans.larger()
	opts := plans[larger].join
	opts.review = func(sampled *sketch.JoinSide) (bool, error) {
		sides[larger] = sampled
		j, err = plans.match(ctx, sides, more)
		return err == nil && (opts.Settled == nil || opts.Settled(j)), err
	}
	for _, i := range []int{1 - larger, larger} {
		side, err := plans[i].scanSide(ctx)
		if err != nil {
			return nil, err
		} else if side == nil {
			return j, nil
		}
		sides[i] = side
	}
	return plans.match(ctx, sides, more)
}

// match joins two profiles, and recounts what is in doubt on the sides that were read in full.
func (plans JoinPlan) match(ctx context.Context, sides [2]*sketch.JoinSide, more func(*sketch.Join) [2][]key.Name) (*sketch.Join, error) {
	j := sketch.NewJoin(sides[0], sides[1], plans[0].join.NullSafe)
	names := j.Unsettled()
	if more != nil {
		for i, wanted := range more(j) {
			names[i] = append(names[i], wanted...)
		}
	}
	for i, p := range plans {
		if sides[i].Saved {
			continue
		}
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
