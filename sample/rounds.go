package sample

import (
	"context"
	"iter"

	"github.com/auron/auron/sketch"
	"github.com/auron/auron/sketch/key"
	"github.com/auron/auron/sketch/spill"
)

// AutoSample is the [Options.Sample] that reads a table of up to [FullScanRows]
// in full. A larger one is sampled in rounds until [Options.Settled] is
// content, and read in full if that takes too many.
const AutoSample = -1

// FullScanRows is the most rows that [AutoSample] reads without trying a sample.
const FullScanRows = 100_000_000

// fullScanRows is a variable so that tests can sample small tables.
var fullScanRows int64 = FullScanRows

// ReadsShare reports whether the options ask for a given share of the rows, short of all.
func (o Options) ReadsShare() bool { return o.Sample > 0 && o.Sample < 1 }

// maySample reports whether the options and the table's size call for a sample.
func (p *Plan) maySample() bool {
	if p.Sample == AutoSample {
		return p.rows() > fullScanRows
	}
	return p.ReadsShare()
}

// fillOrSample fills the table's profiles. Each key has a sample of its own,
// and those for which none will do are then read in full, together.
func (p *Plan) fillOrSample(ctx context.Context, t *sketch.Table) error {
	if !p.maySample() {
		return p.fill(ctx, t)
	}
	var keys []int
	var rest sketch.Table
	for k, profile := range t.Keys {
		if done, err := p.part([]int{k}).sample(ctx, t, k); err != nil {
			return err
		} else if !done {
			t.Keys[k], keys, rest.Keys = profile, append(keys, k), append(rest.Keys, profile)
		}
	}
	if len(keys) == 0 {
		return nil
	}
	rest.Path, t.RowsRead = t.Path, p.rows()
	return p.part(keys).fill(ctx, &rest)
}

// sample puts a sampled profile of the plan's one key in the place of the k'th
// of a table, which is empty. It reports whether that profile will do.
func (p *Plan) sample(ctx context.Context, t *sketch.Table, k int) (bool, error) {
	f, err := p.newFrame()
	if err != nil {
		return false, err
	}
	rounds := p.rounds(f)
	if rounds == nil {
		return false, nil
	}
	known, profile := p.newProfile(0), p.newProfile(0)
	if err := p.fillPlain(known, &f.plain); err != nil {
		return false, keyFailure(t, known, err)
	}
	profile.Record, t.Keys[k] = t.Keys[k].Record, profile
	sampler := profile.NewSampler(f.Frame, known)
	var counted sketch.JoinSide
	if p.join != nil {
		counted = p.join.takeSide()
	}
	settled := func() (bool, error) {
		if p.join != nil {
			return p.join.review(p.join.scaledSide(t, counted, sampler.Weight()))
		}
		return p.Settled == nil || p.Settled(profile), nil
	}
	observe := pass[*sketch.Observer, sketch.Observation]{
		newSink: func(int) *sketch.Observer { return sampler.NewObserver() },
		take:    func(observers []*sketch.Observer) sketch.Observation { return observers[0].Take() },
		commit: func(pc piece, o sketch.Observation) error {
			part := sketch.Part{Window: pc.window, Group: int64(pc.group.place) + 1, Rows: int64(pc.rows), GroupRows: pc.group.rows}
			return keyFailure(t, profile, sampler.Add(part, o))
		},
	}
	for windows := range rounds {
		before, _ := profile.Sample()
		if err := observe.read(ctx, p, f.reading(windows, before)); err != nil {
			return false, err
		}
		sampler.Infer()
		_, rows := profile.Sample()
		t.RowsRead = max(t.RowsRead, rows)
		if done, err := settled(); done || err != nil || p.Sample != AutoSample {
			return true, err
		}
	}
	if p.join != nil {
		p.join.takeSide() // a full scan starts afresh
	}
	return false, nil
}

// rounds returns nil if the frame is as well read in full.
func (p *Plan) rounds(f *frame) iter.Seq[[]window] {
	l := lottery{f.Drawn, uint64(p.Seed)}
	switch {
	case p.Sample == AutoSample && f.Drawn > fullScanRows:
		return l.inRounds()
	case p.Sample != AutoSample && (1-p.Sample)*float64(f.Drawn) > 1:
		return l.ofShare(p.Sample)
	}
	return nil
}

// fillPlain counts row groups from their statistics alone.
func (p *Plan) fillPlain(profile *sketch.Profile, groups *spill.List[rowGroup]) error {
	builder, columns := profile.NewBuilder(), p.keyColumns[0]
	sink := p.adapt(builder)
	defer sink.Close()
	batch := make(key.Batch, len(columns))
	return groups.Each(func(g *rowGroup) error {
		var nulls int64
		for j, column := range columns {
			c := &g.chunks[column]
			batch[j].Reset()
			batch[j].Index = []uint32{0}
			n, _ := c.nulls(g.rows)
			if n < g.rows {
				batch[j].Append(p.columns[column].typ, c.stats.Low)
			}
			if len(columns) == 1 {
				nulls = n
			}
		}
		for rows := g.rows; rows > 0; rows -= pieceRows {
			n := min(rows, pieceRows)
			null := min(n, nulls)
			nulls -= null
			sink.Begin(0) // with no slack, as every key is named
			sink.AddNulls(int(null))
			if n > null {
				sink.Add(batch, []uint32{uint32(n - null)})
			}
			sink.End()
		}
		return profile.AddHeavy(builder.TakeHeavy(), int64(g.place)+1)
	})
}
