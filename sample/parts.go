package sample

import (
	"context"
	"slices"

	"github.com/auron/auron/sketch"
)

// keysAtOnce is the most keys whose sketches are held at one time.
const keysAtOnce = 4

// cut returns the indexes of the keys in each part. It depends on the footers
// alone, since a sample may depend on which keys are read together.
func (p *Plan) cut() (parts [][]int) {
	keys := make([]int, len(p.keyColumns))
	for k := range keys {
		keys[k] = k
	}
	return slices.Collect(slices.Chunk(keys, keysAtOnce))
}

// part returns the plan for some of p's keys.
func (p *Plan) part(keys []int) *Plan {
	part := *p
	part.keys, part.keyColumns = nil, nil
	for _, k := range keys {
		part.keys, part.keyColumns = append(part.keys, p.keys[k]), append(part.keyColumns, p.keyColumns[k])
	}
	return &part
}

// EachPart cuts a plan into parts that have few enough keys to profile at
// once. It calls work for each, perhaps concurrently, and gives the results to
// use one at a time, in the order of the keys. No column is in two parts
// unless two keys share it.
//
// A profile takes some MiB. To bound the memory for any number of keys, let
// work scan its part and return only what is wanted of the profiles.
func EachPart[T any](ctx context.Context, p *Plan, work func(context.Context, *Plan) (T, error), use func(T)) error {
	parts := p.cut()
	m := p.startMeter(ReadingRows, p.rows(), len(p.keyColumns))
	defer m.end()
	return inOrder(ctx, 1, len(parts), func(ctx context.Context, _, task int) (T, error) {
		part := p.part(parts[task])
		var complete func()
		part.Progress, complete = m.share(len(parts[task]))
		defer complete()
		return work(ctx, part)
	}, func(_ int, result T) error {
		use(result)
		return nil
	})
}

// isWhole reports whether the plan's keys can all be read at once.
func (p *Plan) isWhole() bool { return len(p.cut()) == 1 }

// rows returns how many the planned row groups have.
func (p *Plan) rows() (rows int64) {
	for i := range p.groups {
		rows += p.groups[i].rows
	}
	return rows
}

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
	t.BytesRead = p.bytesRead.Load()
	return t, nil
}
