package sketch

import (
	"math"
	"sync/atomic"

	"github.com/auron/auron/sketch/kernel"
)

const (
	// windowShare takes the place of blockShare in a window, which is so short that every key would pass that.
	windowShare = 4000
	// tracedKeys bounds the keys whose every window is counted.
	tracedKeys = 1 << 14
)

// Range is the least and the most that a figure can be.
type Range struct{ Least, Most int64 }

// Plus returns the Range of the sum of two figures.
func (r Range) Plus(o Range) Range { return Range{r.Least + o.Least, r.Most + o.Most} }

// Frame is what is known of a table without reading its rows.
type Frame struct {
	// Drawn is the number of rows, before any filter, from which windows are drawn.
	Drawn int64
	// Rows is how many of those pass the filter, and Nulls how many of these have a NULL.
	Rows, Nulls Range
	// MostKeys bounds the distinct keys among them.
	MostKeys int64
}

// Sampler fills a [Profile] from a sample of a table: windows, which are runs
// of rows. The table is cut into equal strata, and a window drawn at random
// from each. Further rounds of windows may follow, but no row is read twice.
//
// The rows of a window may be all alike, so every error is judged by how much
// neighbouring windows differ, and never as if the rows were independent.
type Sampler struct {
	size    atomic.Int64 // its footprint, for Observers to read
	profile *Profile     // of the windows' rows
	known   *Profile     // of the rows outside the frame
	frame   Frame

	windows, read int64
	rows, nulls   series
	named         tally[namedKey] // the profile's candidates
	traced        tally[series]   // the keys whose hashes are at most limit
	limit         atomic.Uint64
}

// series follows a count from window to window.
type series struct {
	window       int64 // the latest in which it was not zero
	windows      int64 // in how many it was not
	before, last float64
	sum          int64
	// variance is that of sum: half the squared differences between neighbours.
	// That overstates it wherever neighbouring strata are unlike.
	variance float64
}

// add counts rows in a window. Windows are numbered from 1, and come in order.
func (s *series) add(window, rows int64) {
	if window != s.window {
		if s.before = 0; window == s.window+1 {
			s.before = s.last
		}
		s.window, s.last = window, 0
		s.windows++
	}
	n := float64(rows)
	s.variance += float64(n * (s.last + s.last + n - s.before))
	s.sum, s.last = s.sum+rows, s.last+n
}

type namedKey struct {
	series
	peak int64 // the most rows that a row group would have, if it were all like a window in it
}

// NewSampler returns a Sampler that fills p, which is empty. The profile known
// is of the table's rows that are not in the frame, all counted.
func (p *Profile) NewSampler(frame Frame, known *Profile) *Sampler {
	s := &Sampler{profile: p, known: known, frame: frame}
	s.limit.Store(math.MaxUint64)
	return s
}

// Observer is the [Sink] of a [Sampler]. Each goroutine needs its own.
type Observer struct {
	*Builder
	sampler *Sampler
	found   Observation
	picked  []uint32
	// The Builder's counts, when last seen.
	rowsThen, nullsThen int64
}

// Observation is what a part of a window showed.
type Observation struct {
	heavy       *Heavy
	rows, nulls int64
	traced      []uint64
}

// NewObserver returns an Observer of s.
func (s *Sampler) NewObserver() *Observer {
	o := &Observer{Builder: s.profile.NewBuilder(), sampler: s}
	o.watch = o.trace
	return o
}

// Begin implements [Sink].
func (o *Observer) Begin(rows int) {
	o.Builder.Begin(rows)
	o.block.Slack = uint32(max(rows/windowShare, bit(rows >= windowShare/4)))
	o.rowsThen, o.nullsThen = o.rows, o.nulls
}

// trace keeps those hashes that the Sampler follows.
func (o *Observer) trace(hashes []uint64) {
	o.picked = kernel.Resize(o.picked, len(hashes))
	for _, row := range kernel.Below(o.picked, hashes, o.sampler.limit.Load()) {
		o.found.traced = append(o.found.traced, hashes[row])
	}
}

// End implements [Sink].
func (o *Observer) End() {
	o.found.rows += o.rows - o.rowsThen + o.blockNulls
	o.found.nulls += o.nulls - o.nullsThen + o.blockNulls
	o.Builder.End()
}

// Take returns what was found since the last call, for [Sampler.Add].
func (o *Observer) Take() Observation {
	found := o.found
	found.heavy, o.found = o.TakeHeavy(), Observation{}
	return found
}

// Part is the part of a window that lies in one row group.
type Part struct {
	// Window counts from 1 in the order of the strata, and on through the rounds.
	Window int64
	// Group is the row group's number, as for [Profile.AddHeavy].
	Group int64
	// Rows and GroupRows are those of the part and of its row group, before any filter.
	Rows, GroupRows int64
}

// Add takes in a part of a window, and uses the observation up. Make the calls in the order of the windows.
func (s *Sampler) Add(part Part, o Observation) error {
	s.windows, s.read = part.Window, s.read+part.Rows
	s.rows.add(part.Window, o.rows)
	s.nulls.add(part.Window, o.nulls)
	length := float64(max(part.Rows, s.read/s.windows/2)) // the stub of a window says little of its row group
	for i := range o.heavy.entries {
		e := &o.heavy.entries[i]
		k := s.named.upsert(e.hash, nil)
		k.add(part.Window, int64(e.value.rows))
		k.peak = max(k.peak, int64(float64(e.value.rows)/length*float64(part.GroupRows)))
	}
	s.trace(part.Window, o.traced)
	s.profile.listed().listsAll = true // the list decides whose windows are remembered
	err := s.profile.AddHeavy(o.heavy, part.Group)
	if len(s.named.entries) > 2*maxCandidates {
		listed := s.profile.listed()
		s.named.keep(func(e *entry[namedKey]) bool { return listed.find(e.hash) != nil })
	}
	s.size.Store(int64(s.named.footprint() + s.traced.footprint()))
	return err
}

func (s *Sampler) trace(window int64, hashes []uint64) {
	limit := s.limit.Load()
	for _, hash := range hashes {
		if hash <= limit {
			s.traced.upsert(hash, nil).add(window, 0)
		}
	}
	for len(s.traced.entries) > tracedKeys {
		limit /= 2
		s.traced.keep(func(e *entry[series]) bool { return e.hash <= limit })
	}
	s.limit.Store(limit)
}
