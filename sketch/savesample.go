package sketch

import "slices"

var inferredFields = []func(*inferredKey) *int64{
	func(k *inferredKey) *int64 { return &k.rows.Estimate },
	func(k *inferredKey) *int64 { return &k.rows.Low },
	func(k *inferredKey) *int64 { return &k.rows.High },
	func(k *inferredKey) *int64 { return &k.peak },
	func(k *inferredKey) *int64 { return &k.lastGroup },
}

// figures returns the single numbers of an inference, in the order in which they are saved.
func (in *inference) figures() []*int64 {
	figures := []*int64{&in.windows, &in.read, &in.floor}
	for _, e := range []*Estimate{&in.rows, &in.nulls, &in.distinct} {
		figures = append(figures, &e.Estimate, &e.Low, &e.High)
	}
	return figures
}

func (p *Profile) writeInference(w *writer) {
	in := p.inferred
	for _, n := range in.figures() {
		w.number(*n)
	}
	w.numbers(slices.Concat(in.percentiles, in.loads, in.loadMargins))
	writeList(w, in.keys.list, inferredFields...)
}

func (p *Profile) readInference(r *reader) {
	in := &inference{percentiles: make([]int64, percentileCount), loads: make([]int64, p.partitions), loadMargins: make([]int64, p.partitions)}
	for _, n := range in.figures() {
		*n = r.number(maxRows)
	}
	r.numbers(in.percentiles, maxRows)
	r.numbers(in.loads, maxRows)
	r.numbers(in.loadMargins, maxRows)
	in.keys.index(readList(r, p.Types, 2*(maxCandidates+ExactKeys)+1, inferredFields...))
	isValid := func(e Estimate) bool { return e.Low <= e.Estimate && e.Estimate <= e.High }
	r.require(in.windows > 0 && isValid(in.rows) && isValid(in.nulls) && isValid(in.distinct))
	r.require(!slices.ContainsFunc(in.keys.entries, func(e entry[inferredKey]) bool { return !isValid(e.value.rows) }))
	p.inferred = in
}
