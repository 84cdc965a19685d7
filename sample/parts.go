package sample

import (
	"context"
	"errors"
	"slices"

	"github.com/auron/auron/sample/parquet"
	"github.com/auron/auron/sketch"
)

// part returns the plan for some of p's keys. A survey's has no chunks for them: see load.
func (p *Plan) part(keys []int) *Plan {
	part := *p
	part.isPart, part.keys, part.keyColumns = true, nil, nil
	for _, k := range keys {
		part.keys, part.keyColumns = append(part.keys, p.keys[k]), append(part.keyColumns, p.keyColumns[k])
	}
	return &part
}

// load is part for a plan that may be a survey, whose chunks are then read back.
func (p *Plan) load(keys []int) (*Plan, error) {
	part := p.part(keys)
	if p.survey == nil {
		return part, nil
	}
	return part, p.survey.unpack(part, keys)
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
	m := p.startMeter(ReadingRows, p.rows(), len(p.keyColumns))
	defer m.end()

	refusals := map[int]error{}
	run := func(parts [][]int) error {
		lanes, workers := p.crew(parts)
		shared.Workers = workers
		return inOrder(ctx, lanes, len(parts), func(ctx context.Context, _, task int) ([]partResult[T], error) {
			plan := shared
			var complete func()
			plan.Progress, complete = m.share(len(parts[task]))
			defer complete()
			return workOn(ctx, &plan, parts[task], work)
		}, func(_ int, results []partResult[T]) error {
			for _, r := range results {
				if r.refusal != nil {
					refusals[r.key] = r.refusal
				} else {
					use(r.value)
				}
			}
			return nil
		})
	}
	if len(parts) > 1 && p.groups.filtered {
		// The first part goes alone, so that what the others read does not depend on timing.
		var err error
		if shared.masks, err = newMasks(p.groups); err != nil {
			return err
		}
		if err := run(parts[:1]); err != nil {
			return err
		}
		parts, shared.masks.complete = parts[1:], true
	}
	err := run(parts)
	if err != nil || len(refusals) == 0 {
		return err
	}
	return p.leaveOut(refusals)
}

// partResult is what work made of a part, or why one key of a survey cannot be read.
type partResult[T any] struct {
	value   T
	key     int
	refusal error
}

// workOn calls work for the part that has some keys. If a survey meets a
// column that is not supported, it takes the keys one by one to see which.
func workOn[T any](ctx context.Context, p *Plan, keys []int, work func(context.Context, *Plan) (T, error)) (results []partResult[T], err error) {
	part, err := p.load(keys)
	if err != nil {
		return nil, err
	}
	value, err := work(ctx, part)
	switch {
	case p.survey == nil || !errors.Is(err, parquet.ErrUnsupported):
		return []partResult[T]{{value: value}}, err
	case len(keys) == 1:
		return []partResult[T]{{key: keys[0], refusal: err}}, nil
	}
	for one := range slices.Chunk(keys, 1) {
		more, err := workOn(ctx, p, one, work)
		if results = append(results, more...); err != nil {
			return nil, err
		}
	}
	return results, nil
}

// isWhole reports whether the plan's keys are all read at once.
func (p *Plan) isWhole() bool { return p.isPart || p.survey == nil && len(p.keyColumns) <= keysAtOnce }

// rows returns how many the planned row groups have.
func (p *Plan) rows() int64 { return p.groups.rows }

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
