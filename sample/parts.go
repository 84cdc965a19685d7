package sample

import (
	"context"
	"errors"
	"slices"

	"github.com/auron/auron/sample/parquet"
	"github.com/auron/auron/sketch"
	"github.com/auron/auron/sketch/key"
)

const (
	// keysAtOnce is the most keys whose sketches are held at one time, if they have many short values.
	keysAtOnce = 3
	// keyCost is about the memory of such a key, with two workers. One that has
	// few values takes leastKeyCost, and a longer one byteCost for each byte.
	keyCost      = 24 << 20
	leastKeyCost = 4 << 20
	byteCost     = 4 * sketch.ExactKeys
	// chunkCost is the memory of a chunk in a plan.
	chunkCost = 136

	// Opening a file again for each key costs little if there are at most
	// fewGroups row groups, or they have ampleRows rows on average.
	fewGroups = 256
	ampleRows = 1 << 15
)

// cut returns the indexes of the keys in each part. It depends on the footers
// alone, since a sample may depend on which keys are read together.
func (p *Plan) cut() (parts [][]int) {
	rows := p.rows()
	alone := !p.remote && int64(len(p.groups)) <= max(fewGroups, rows/ampleRows) && (rows <= maskRows || !p.isFiltered())
	var room int64
	for k := range p.keyColumns {
		cost := p.cost(k)
		if room -= cost; room < 0 || alone {
			parts, room = append(parts, nil), keysAtOnce*keyCost+keyCost/2-cost
		}
		parts[len(parts)-1] = append(parts[len(parts)-1], k)
	}
	return parts
}

// cost returns about the memory that it takes to profile a key.
func (p *Plan) cost(k int) int64 {
	cost := int64(keyCost)
	if c := p.columns[p.keyColumns[k][0]]; len(p.keyColumns[k]) == 1 && (c.partition >= 0 || c.typ.Kind == key.Boolean) {
		cost = leastKeyCost
	} else if p.survey != nil && c.typ.IsBytes() {
		cost += byteCost * p.survey.chosen[k].chunks.meanBytes()
	}
	if p.survey != nil {
		cost += chunkCost * int64(len(p.groups))
	}
	return cost
}

func (p *Plan) isFiltered() bool {
	return slices.ContainsFunc(p.groups, func(g rowGroup) bool { return g.filtered })
}

// part returns the plan for some of p's keys.
func (p *Plan) part(keys []int) *Plan {
	part := *p
	part.isPart, part.keys, part.keyColumns = true, nil, nil
	for _, k := range keys {
		part.keys, part.keyColumns = append(part.keys, p.keys[k]), append(part.keyColumns, p.keyColumns[k])
	}
	if p.survey != nil {
		p.survey.unpack(&part, keys)
	}
	return &part
}

// lanes returns how many parts to work on at once. Workers that each have a
// key of their own need not wait for one another, except for the last.
func (p *Plan) lanes(parts int) int {
	lanes := min(p.Workers, keysAtOnce+1)
	if parts < len(p.keyColumns) || parts < 16*lanes && p.rows() > pieceRows {
		return 1
	}
	return lanes
}

// EachPart cuts a plan into parts that have few enough keys to profile at
// once. It calls work for each, perhaps concurrently, and gives the results to
// use one at a time, in the order of the keys.
//
// A profile takes some MiB. To bound the memory for any number of keys, let
// work scan its part and return only what is wanted of the profiles.
//
// If the plan chose its keys, one whose pages turn out not to be supported is
// left out of it, and named in [Plan.Survey].
func EachPart[T any](ctx context.Context, p *Plan, work func(context.Context, *Plan) (T, error), use func(T)) error {
	if p.isWhole() {
		result, err := work(ctx, p)
		if err == nil {
			use(result)
		}
		return err
	}
	shared := *p
	if err := shared.measureSizes(ctx); err != nil {
		return err
	}
	parts := p.cut()
	if len(parts) > 1 {
		shared.masks = &masks{bits: map[piece][]byte{}}
	}
	lanes := p.lanes(len(parts))
	shared.Workers = (p.Workers + lanes - 1) / lanes
	m := p.startMeter(ReadingRows, p.rows(), len(p.keyColumns))
	defer m.end()

	type outcome struct {
		result  T
		key     int
		refusal error // of that key, in place of a result
	}
	var run func(ctx context.Context, keys []int, progress func(Progress)) ([]outcome, error)
	run = func(ctx context.Context, keys []int, progress func(Progress)) (outcomes []outcome, err error) {
		part := shared.part(keys)
		part.Progress = progress
		result, err := work(ctx, part)
		switch {
		case p.survey == nil || !errors.Is(err, parquet.ErrUnsupported):
			return []outcome{{result: result}}, err
		case len(keys) == 1:
			return []outcome{{key: keys[0], refusal: err}}, nil
		}
		for one := range slices.Chunk(keys, 1) {
			more, err := run(ctx, one, progress)
			if outcomes = append(outcomes, more...); err != nil {
				return nil, err
			}
		}
		return outcomes, nil
	}
	refusals := map[int]error{}
	err := inOrder(ctx, lanes, len(parts), func(ctx context.Context, _, task int) ([]outcome, error) {
		progress, complete := m.share(len(parts[task]))
		defer complete()
		return run(ctx, parts[task], progress)
	}, func(_ int, outcomes []outcome) error {
		for _, o := range outcomes {
			if o.refusal != nil {
				refusals[o.key] = o.refusal
			} else {
				use(o.result)
			}
		}
		return nil
	})
	if err != nil || len(refusals) == 0 {
		return err
	}
	return p.leaveOut(refusals)
}

// isWhole reports whether the plan's keys are all read at once.
func (p *Plan) isWhole() bool { return p.isPart || p.survey == nil && len(p.keyColumns) <= keysAtOnce }

// rows returns how many the planned row groups have.
func (p *Plan) rows() (rows int64) {
	for i := range p.groups {
		rows += p.groups[i].rows
	}
	return rows
}

// BytesRead returns how many the plan and its parts have read so far.
func (p *Plan) BytesRead() int64 { return p.bytesRead.Load() }

// scanParts is Scan for a plan of several parts.
func (p *Plan) scanParts(ctx context.Context) (*sketch.Table, error) {
	var t *sketch.Table
	err := EachPart(ctx, p, func(ctx context.Context, part *Plan) (*sketch.Table, error) { return part.scanWhole(ctx) },
		func(more *sketch.Table) {
			if t == nil {
				t = more
				return
			}
			t.Keys, t.RowsRead = append(t.Keys, more.Keys...), max(t.RowsRead, more.RowsRead)
		})
	if err != nil {
		return nil, err
	}
	t.BytesRead, t.Survey = p.BytesRead(), p.Survey()
	return t, nil
}
