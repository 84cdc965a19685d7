package sample

import (
	"github.com/auron/auron/sample/parquet"
	"github.com/auron/auron/sketch"
	"github.com/auron/auron/sketch/kernel"
	"github.com/auron/auron/sketch/key"
)

// router is the sink that casts a key for the next sink, and counts the
// reducers' loads where the join's differ from the profile's.
type router struct {
	sketch.Sink
	join  *joining
	casts casts
	found sketch.JoinSide

	hasher   *key.Hasher
	nullSafe []nullSplitter // for each column
	cast     key.Batch
	expanded key.Batch
	hashes   []uint64
	index    []uint32
	weights  []uint32
}

func newLoads(columns, partitions int) sketch.JoinSide {
	return sketch.JoinSide{
		Uncastable: make([]int64, columns),
		Loads:      make([]int64, partitions), Missing: make([]int64, partitions), Failed: make([]int64, partitions),
	}
}

func (j *joining) newRouter(next sketch.Sink) *router {
	r := &router{Sink: next, join: j, found: newLoads(len(j.types), len(j.side.Loads)), hasher: key.NewHasher(j.types)}
	r.casts = newCasts(j.side.Stored, j.types, j.ANSI)
	if j.NullSafe {
		for _, t := range j.types {
			r.nullSafe = append(r.nullSafe, nullSplitter{t: t})
		}
		r.hasher = key.NewHasher(j.types.NullSafe())
	}
	return r
}

// nullSplitter makes of a column the two by which Spark shuffles it under <=>:
// its value, or its type's zero for NULL, and whether it is NULL.
type nullSplitter struct {
	t      key.Type
	source uint64 // the dictionary that orZero is for
	orZero key.Vector
	isNull []int64
}

func (s *nullSplitter) split(v *key.Vector) (orZero, isNull key.Vector) {
	s.isNull = kernel.Resize(s.isNull, v.Rows())
	clear(s.isNull)
	if isNull.Words = s.isNull; v.Index == nil {
		return *v, isNull
	}
	null := uint32(v.Len())
	for row, i := range v.Index {
		s.isNull[row] = int64((null - 1 - i) >> 31)
	}
	// The zero goes where NULL's place is: after the values.
	if z := &s.orZero; v.Dictionary == 0 || v.Dictionary != s.source {
		z.Words, z.Data, z.Spans = append(z.Words[:0], v.Words...), z.Data[:0], z.Spans[:0]
		for i := range v.Spans {
			z.Append(s.t, v.At(i))
		}
		z.Append(s.t, s.t.Zero())
		s.source, z.Dictionary = v.Dictionary, parquet.NewDictionary()
	}
	s.orZero.Index = v.Index
	return s.orZero, isNull
}

func weightAt(weights []uint32, row int) int64 {
	if weights == nil {
		return 1
	}
	return int64(weights[row])
}

// Add implements [sketch.Sink].
func (r *router) Add(stored key.Batch, weights []uint32) {
	if stored.Rows() == 0 {
		return
	}
	r.cast = append(r.cast[:0], stored...)
	r.casts.apply(r.cast)
	hasNulls := r.cast.HasNulls()
	if !r.join.routed && (hasNulls || r.join.NullSafe) {
		r.route(stored, weights, hasNulls)
	}
	if len(stored) == 1 && hasNulls {
		weights = r.setNullsApart(weights)
	}
	if r.cast.Rows() > 0 {
		r.Sink.Add(r.cast, weights)
	}
}

func (r *router) route(stored key.Batch, weights []uint32, hasNulls bool) {
	batch := r.cast
	if r.join.NullSafe {
		r.expanded = r.expanded[:0]
		for i := range r.nullSafe {
			orZero, isNull := r.nullSafe[i].split(&r.cast[i])
			r.expanded = append(r.expanded, orZero, isNull)
		}
		batch = r.expanded
	}
	r.hashes = kernel.Resize(r.hashes, batch.Rows())
	r.hasher.Hash(r.hashes, batch)
	reducers := r.hasher.SparkHash(batch)
	kernel.Pmod(reducers, len(r.found.Loads))
	if r.join.NullSafe {
		for row, at := range reducers {
			r.found.Loads[at] += weightAt(weights, row)
		}
	}
	for row := 0; hasNulls && row < len(reducers); row++ {
		if r.cast.HasNull(row) {
			r.countNull(stored, row, reducers[row], weightAt(weights, row))
		}
	}
}

// countNull counts a row that has a NULL after the cast.
func (r *router) countNull(stored key.Batch, row int, reducer uint32, rows int64) {
	switch {
	case r.join.NullSafe:
	case stored.HasNull(row):
		r.found.Missing[reducer] += rows
	default:
		r.found.Failed[reducer] += rows
	}
	for i, c := range r.casts {
		if c != nil && r.cast[i:i+1].HasNull(row) && !stored[i:i+1].HasNull(row) {
			r.found.Uncastable[i] += rows
		}
	}
}

// setNullsApart takes the NULLs out of a key of one column, as a sink
// requires. It returns the weights of the other rows.
func (r *router) setNullsApart(weights []uint32) []uint32 {
	v := &r.cast[0]
	r.index, r.weights = kernel.Resize(r.index, len(v.Index))[:0], r.weights[:0]
	var nulls int64
	for row, i := range v.Index {
		if int(i) == v.Len() {
			nulls += weightAt(weights, row)
		} else if r.index = append(r.index, i); weights != nil {
			r.weights = append(r.weights, weights[row])
		}
	}
	r.Sink.AddNulls(int(nulls))
	if v.Index = r.index; weights == nil {
		return nil
	}
	return r.weights
}

// AddNulls implements [sketch.Sink].
func (r *router) AddNulls(rows int) {
	r.Sink.AddNulls(rows)
	if rows == 0 {
		return
	}
	types, name, loads := r.join.types, key.Name{0}, r.found.Missing
	if r.join.NullSafe {
		types, name, loads = types.NullSafe(), types.NullSafeName(name), r.found.Loads
	}
	loads[types.Partition(name, len(loads))] += int64(rows)
}

// Close implements [sketch.Sink].
func (r *router) Close() {
	r.Sink.Close()
	if r.join.routed {
		return
	}
	r.join.mu.Lock()
	defer r.join.mu.Unlock()
	add := func(to, from []int64) {
		for i, n := range from {
			to[i] += n
		}
	}
	side := &r.join.side
	add(side.Uncastable, r.found.Uncastable)
	add(side.Loads, r.found.Loads)
	add(side.Missing, r.found.Missing)
	add(side.Failed, r.found.Failed)
}
