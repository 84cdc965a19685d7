package sample

import (
	"math"
	"slices"
	"sync"

	"github.com/auron/auron/sketch"
	"github.com/auron/auron/sketch/key"
)

// joining is what a join does to the key of one side before it shuffles.
type joining struct {
	JoinOptions
	types key.Types // that the key is cast to
	// review matches a sample of this side with the other, and reports whether it will do.
	review func(*sketch.JoinSide) (bool, error)

	mu     sync.Mutex
	side   sketch.JoinSide // what the routers have counted
	routed bool            // whether a pass over every row has filled side
}

// finish makes a side of the routers' counts and the table's profile.
func (j *joining) finish(t *sketch.Table, side sketch.JoinSide) *sketch.JoinSide {
	if side.Table = t; !j.NullSafe {
		side.Loads = t.Keys[0].Loads()
	}
	return &side
}

// takeSide returns what the routers have counted, and starts them afresh.
func (j *joining) takeSide() sketch.JoinSide {
	side := j.side
	j.side = newLoads(len(j.types), len(side.Loads))
	j.side.Stored = side.Stored
	return side
}

// scaledSide is finish if the routers have counted a sample, each row of which
// stands for weight. Other rows were counted in full.
func (j *joining) scaledSide(t *sketch.Table, counted sketch.JoinSide, weight float64) *sketch.JoinSide {
	scale := func(sampled, counted []int64, weight float64) []int64 {
		sum := slices.Clone(counted)
		for i, n := range sampled {
			sum[i] += int64(math.Round(weight * float64(n)))
		}
		return sum
	}
	nulls := func(s sketch.JoinSide) (rows int64) {
		for i := range s.Missing {
			rows += s.Missing[i] + s.Failed[i]
		}
		return rows
	}
	// The profile may know its NULLs from the footers.
	perNull := float64(t.Keys[0].Nulls()-nulls(counted)) / float64(max(1, nulls(j.side)))
	side := j.finish(t, sketch.JoinSide{
		Stored: counted.Stored, Uncastable: scale(j.side.Uncastable, counted.Uncastable, weight),
		Loads:   scale(j.side.Loads, counted.Loads, weight),
		Missing: scale(j.side.Missing, counted.Missing, perNull), Failed: scale(j.side.Failed, counted.Failed, perNull),
	})
	for i, rows := range side.Loads {
		side.Loads[i] = max(rows, side.Missing[i]+side.Failed[i])
	}
	return side
}
