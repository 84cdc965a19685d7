package sample

import (
	"fmt"

	"github.com/auron/auron/sample/filter"
	"github.com/auron/auron/sample/parquet"
	"github.com/auron/auron/sketch/column"
	"github.com/auron/auron/sketch/key"
	"github.com/auron/auron/sketch/spill"
)

// chunk is one column of a row group. One without a Leaf is a constant.
type chunk struct {
	parquet.Chunk
	stats filter.Stats // in the column's type, once the plan is made
}

// constant returns the value of a chunk that has no Leaf.
func (c *chunk) constant() key.Value { return c.stats.Low }

func readChunk(footer *parquet.Footer, group int, leaf *parquet.Leaf) (chunk, error) {
	stored, err := footer.Chunk(group, leaf)
	if err != nil {
		return chunk{}, err
	}
	c := chunk{stored, filter.Stats{NoNulls: stored.Nulls == 0, OnlyNulls: stored.Nulls == stored.Values}}
	c.stats.Low, c.stats.High, c.stats.Bounded = footer.Bounds(group, leaf)
	return c, nil
}

func chunkFailure(g *rowGroup, name column.Path, err error) error {
	return fmt.Errorf("%s: row group %d: column %s: %w", g.file.Name(), g.index, name, err)
}

func (c *chunk) pack(p *spill.Packer) {
	c.Pack(p)
	s := &c.stats
	if p.PutFlags(s.NoNulls, s.OnlyNulls, s.Bounded); s.Bounded {
		p.PutValues(s.Low, s.High)
	}
}

func unpackChunk(p *spill.Packer) chunk {
	c := chunk{parquet.UnpackChunk(p), filter.Stats{NoNulls: p.TakeFlag(), OnlyNulls: p.TakeFlag(), Bounded: p.TakeFlag()}}
	if s := &c.stats; s.Bounded {
		s.Low, s.High = p.TakeValue(), p.TakeValue()
	} else if c.Leaf == nil {
		*s = filter.StatsOf(key.Null)
	}
	return c
}
