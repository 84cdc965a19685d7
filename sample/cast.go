package sample

import (
	"github.com/auron/auron/sample/parquet"
	"github.com/auron/auron/sketch/kernel"
	"github.com/auron/auron/sketch/key"
)

// converter casts the vectors of one column. It casts a dictionary once.
type converter struct {
	from, to key.Type
	ansi     bool

	source uint64 // the dictionary that out and places are for
	out    key.Vector
	failed []uint32 // the source's values that became NULL
	places []uint32 // if there are any, the place in out of each value, and then of NULL
	index  []uint32
}

func (c *converter) apply(v *key.Vector) key.Vector {
	if v.Dictionary == 0 || v.Dictionary != c.source {
		c.load(v)
	}
	out := c.out
	switch {
	case len(c.failed) == 0:
		out.Index = v.Index
	case v.Index == nil:
		out.Index = c.places[:v.Len()]
	default:
		c.index = kernel.Resize(c.index, len(v.Index)+1) // never nil
		out.Index = c.index[:len(v.Index)]
		kernel.Gather(out.Index, c.places, v.Index)
	}
	return out
}

func (c *converter) load(v *key.Vector) {
	if c.source, c.out.Dictionary = v.Dictionary, 0; v.Dictionary != 0 {
		c.out.Dictionary = parquet.NewDictionary()
	}
	if c.failed = key.CastValues(&c.out.Values, &v.Values, c.from, c.to, c.ansi, c.failed[:0]); len(c.failed) == 0 {
		return
	}
	c.places = kernel.Resize(c.places, v.Len()+1)
	failed, next := c.failed, uint32(0)
	for i := range c.places {
		if len(failed) > 0 && int(failed[0]) == i {
			c.places[i], failed = uint32(c.out.Len()), failed[1:]
		} else {
			c.places[i], next = next, next+1
		}
	}
}

// casts has a converter for each column of a key, or nil for one that keeps its form.
type casts []*converter

func newCasts(from, to key.Types, ansi bool) casts {
	c := make(casts, len(to))
	for i := range to {
		if !key.CastKeepsForm(from[i], to[i]) {
			c[i] = &converter{from: from[i], to: to[i], ansi: ansi}
		}
	}
	return c
}

// apply replaces the batch's vectors.
func (c casts) apply(batch key.Batch) {
	for i, column := range c {
		if column != nil {
			batch[i] = column.apply(&batch[i])
		}
	}
}

// storedTypes returns the types of the k'th key, before any cast.
func (p *Plan) storedTypes(k int) key.Types {
	var types key.Types
	for _, i := range p.keyColumns[k] {
		types = append(types, p.columns[i].typ)
	}
	return types
}
