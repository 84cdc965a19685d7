package sketch

import (
	"math"
	"slices"

	"github.com/auron/auron/sketch/kernel"
	"github.com/auron/auron/sketch/key"
)

const (
	// blindStrata is how many strata's worth of rows can be unlike all that the
	// windows show. Rows that fill that many are all missed 3% of the time.
	blindStrata = 3.5
	// noiseSigmas is by how many standard errors a cell must stand out for that to be put down to its key.
	noiseSigmas = 6
	// doubt is the chance that an interval fails, and missChance that some key above the floor is in no window.
	doubt, missChance = 0.05, 0.01
)

// Weight returns for how many rows each row that was read stands.
func (s *Sampler) Weight() float64 { return float64(s.frame.Drawn) / float64(s.read) }

// blind returns how many rows may be unlike any that were read.
func (s *Sampler) blind() float64 { return blindStrata * float64(s.frame.Drawn) / float64(s.windows) }

// slack returns the most rows that a key has in a window that does not name it, or one.
func (s *Sampler) slack() int64 { return max(1, s.read/s.windows/windowShare) }

// sigmas returns how many standard errors make the intervals of so many figures hold all at once.
func sigmas(figures float64) float64 { return math.Sqrt(2 * math.Log(figures/doubt)) }

// scale turns a count in the windows into one in the frame. A report lists the
// keys that came out highest, partly by luck, so the interval is made to hold
// for as many keys as could have this count.
func (s *Sampler) scale(seen Estimate, variance float64) Estimate {
	share := float64(max(seen.Estimate, 1)) / float64(s.read)
	margin, weight := float64(sigmas(1/share)*math.Sqrt(max(variance, 0))), s.Weight()
	low := float64(weight*(float64(seen.Low)-margin)) - float64(share*s.blind())
	high := float64(weight*(float64(seen.High)+margin)) + float64((1-share)*s.blind())
	return Estimate{int64(math.Round(weight * float64(seen.Estimate))), int64(low), int64(math.Ceil(high))}.
		Within(seen.Low, seen.High+s.frame.Drawn-s.read)
}

// total scales a count of rows, within what the footers allow.
func (s *Sampler) total(seen series, allowed Range) Estimate {
	e := s.scale(Exactly(seen.sum), seen.variance)
	switch {
	case seen.sum > allowed.Most: // some writers have miscounted their NULLs
		return e
	case allowed.Least > e.High || allowed.Most < e.Low: // a rare sample
		e.Low, e.High = allowed.Least, allowed.Most
	}
	return e.Within(allowed.Least, allowed.Most)
}

// floor returns the rows above which every key is named, but for missChance. A
// key with a share f escapes n windows with a chance of at most exp(-nf),
// wherever its rows lie, and there are at most 1/f such keys.
func (s *Sampler) floor() int64 {
	n, share := float64(s.windows), 1/float64(s.windows)
	for range 8 {
		share = math.Log(1/(min(share, 1)*missChance)) / n
	}
	unnamed := s.profile.listed().floor()
	floor := int64(float64(share*float64(s.frame.Drawn)) + float64(s.Weight()*float64(unnamed)))
	return min(floor, unnamed+s.frame.Drawn-s.read) + s.known.Floor()
}

// Infer makes the profile describe the whole table, from the windows so far. The observers must be closed.
func (s *Sampler) Infer() {
	rows, nulls := s.total(s.rows, s.frame.Rows), s.total(s.nulls, s.frame.Nulls)
	nulls = Estimate{min(nulls.Estimate, rows.Estimate), min(nulls.Low, rows.Low), min(nulls.High, rows.High)}
	in := &inference{
		rows: rows.Plus(Exactly(s.known.rows)), nulls: nulls.Plus(Exactly(s.known.nulls)),
		floor: s.floor(), windows: s.windows, read: s.read, sampler: s,
	}
	reducers := s.inferKeys(in, nulls)
	in.loads, in.loadMargins = reducers.spread(s, rows.Estimate)
	in.distinct, in.percentiles = s.inferUnseen(in)
	s.profile.inferred = in
}

// counter counts keys in the windows.
type counter struct {
	*Profile
	row   *[cells]int64 // the first of the count-min
	noise int64         // what other keys usually add to a cell of the count-min
}

func (s *Sampler) counter() counter {
	counts := make([]uint64, cells)
	row := s.profile.firstRow()
	for i, n := range row {
		counts[i] = uint64(n)
	}
	return counter{s.profile, row, int64(nthSmallest(counts, cells/2))}
}

// seen is [Profile.count] with an estimate that is fit to be scaled up: not its low end.
func (c counter) seen(hash uint64, name key.Name) Estimate {
	e := c.count(hash, name)
	if excess := c.row[kernel.Cell(hash)] - c.noise; float64(excess) > noiseSigmas*math.Sqrt(float64(c.noise)) {
		e.Estimate = max(e.Low, min(excess, e.High))
	}
	return e
}

// inferKeys estimates the keys worth listing, and returns what they tell of the reducers.
func (s *Sampler) inferKeys(in *inference, nulls Estimate) *reducerSample {
	p, counter, reducers := s.profile, s.counter(), newReducerSample(s.profile)
	listed := p.listed()
	add := func(hash uint64, name key.Name) {
		if in.keys.find(hash) != nil {
			return
		}
		var named namedKey
		if k := s.named.find(hash); k != nil {
			named = *k
		}
		seen, rows, at := Exactly(p.nulls), nulls, p.Partition(name)
		if p.isLoneNull(name) {
			reducers.add(at, seen.Estimate, rows.Estimate, named.variance*float64(bit(!nulls.IsExact())))
		} else {
			seen = counter.seen(hash, name)
			variance := named.variance + float64((seen.High-named.sum)*s.slack())
			rows = s.scale(seen, variance).Within(0, in.rows.High)
			// A key in one window may well have no other rows. It stands for other keys, which no window met.
			if named.windows <= 1 && seen.Estimate <= max(2*named.sum, s.slack()) {
				rows.Estimate, rows.Low, variance = seen.Estimate, seen.Low, 0
				reducers.strays += seen.Estimate
			}
			reducers.add(at, seen.Estimate, rows.Estimate, variance)
		}
		k := inferredKey{rows.Plus(s.known.Count(name)), s.known.whereabouts(name)}
		k.peak = max(k.peak, min(named.peak, rows.Estimate))
		if c := listed.find(hash); c != nil {
			k.lastGroup = c.lastGroup
		}
		*in.keys.upsert(hash, name) = k
	}
	if name := p.nullName(); len(p.Types) == 1 && in.nulls.Estimate > 0 {
		add(p.Types.Hash(name), name)
	}
	for i := range listed.entries {
		add(listed.entries[i].hash, listed.name(&listed.entries[i]))
	}
	for i := range p.sample.entries {
		if e := &p.sample.entries[i]; p.sample.complete() || e.hash <= s.limit.Load() {
			add(e.hash, p.sample.name(e))
		}
	}
	for g := range s.known.groups() {
		add(p.Types.Hash(g.Name), g.Name)
	}
	return reducers
}

// reducerSample splits what the windows sent to each reducer into the keys that are estimated and the rest.
type reducerSample struct {
	keyed, rest []int64 // rest is as seen
	variances   []float64
	strays      int64 // rows of the keys that were in one window
}

func newReducerSample(p *Profile) *reducerSample {
	return &reducerSample{make([]int64, p.partitions), p.counters.loads(p.partitions), make([]float64, p.partitions), 0}
}

func (r *reducerSample) add(at int, seen, estimate int64, variance float64) {
	r.keyed[at], r.rest[at], r.variances[at] = r.keyed[at]+estimate, max(0, r.rest[at]-seen), r.variances[at]+variance
}

// spread returns the reducers' loads, given the frame's rows, and how far each may be off.
// The keys that the strays stand for are unknown, and so fall on all reducers alike.
func (r *reducerSample) spread(s *Sampler, rows int64) (loads, margins []int64) {
	weight, partitions := s.Weight(), float64(len(r.rest))
	even := (weight - 1) * float64(r.strays) / partitions
	var parts, done float64
	for at, rest := range r.rest {
		parts, rows = parts+float64(weight*float64(rest))+even, rows-r.keyed[at]
	}
	loads, margins = s.known.Loads(), slices.Clone(r.rest)
	for at, rest := range r.rest {
		before := done
		if parts > 0 && rows > 0 {
			done += float64((float64(weight*float64(rest)) + even) / parts * float64(rows))
		}
		loads[at] += r.keyed[at] + int64(math.Round(done)-math.Round(before))
		spread := math.Sqrt(r.variances[at] + float64(rest*s.slack()))
		margins[at] = int64(float64(sigmas(partitions)*weight*spread) + s.blind())
	}
	return loads, margins
}
