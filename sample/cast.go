package sample

import (
	"slices"

	"github.com/auron/auron/sample/parquet"
	"github.com/auron/auron/sketch/kernel"
	"github.com/auron/auron/sketch/key"
)

// converter rewrites the vectors of one column. It converts a dictionary once.
type converter struct {
	to key.Type
	// convert gives the new value of each value, NULL included.
	convert func(key.Value) key.Value

	source  uint64 // the dictionary that out and places are for
	out     key.Vector
	places  []uint32 // in out of each of the source's values, and then of NULL
	index   []uint32
	hasNull bool
}

func (c *converter) apply(v *key.Vector) key.Vector {
	if v.Dictionary == 0 || v.Dictionary != c.source {
		c.load(v)
	}
	out := c.out
	switch {
	case v.Index != nil:
		c.index = kernel.Resize(c.index, len(v.Index)+1)[:len(v.Index)] // never nil
		for row, i := range v.Index {
			c.index[row] = c.places[i]
		}
		out.Index = c.index
	case c.hasNull || out.Len() > v.Len():
		out.Index = c.places[:v.Len()]
	}
	return out
}

func (c *converter) load(v *key.Vector) {
	const null = ^uint32(0)
	c.out.Reset()
	if c.source, c.out.Dictionary = v.Dictionary, 0; v.Dictionary != 0 {
		c.out.Dictionary = parquet.NewDictionary()
	}
	c.places = kernel.Resize(c.places, v.Len()+1)
	for i := range c.places {
		value := key.Null
		if i < v.Len() {
			value = v.At(i)
		}
		if value, c.places[i] = c.convert(value), null; !value.Null {
			c.places[i] = uint32(c.out.Len())
			c.out.Append(c.to, value)
		}
	}
	c.hasNull = slices.Contains(c.places[:v.Len()], null)
	for i, place := range c.places {
		c.places[i] = min(place, uint32(c.out.Len()))
	}
}

// casts has a converter for each column of a key, or nil for one that keeps its form.
type casts []*converter

func newCasts(from, to key.Types, ansi bool) casts {
	c := make(casts, len(to))
	for i := range to {
		if !key.CastKeepsForm(from[i], to[i]) {
			c[i] = &converter{to: to[i], convert: func(v key.Value) key.Value { return key.Cast(v, from[i], to[i], ansi) }}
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
