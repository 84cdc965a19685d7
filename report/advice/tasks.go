package advice

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/auron/auron/report"
)

const (
	// maxBins bounds the bins of a histogram, besides that of the idle tasks.
	maxBins = 4
	// maxSpikes bounds the tasks whose keys are named.
	maxSpikes = 40
	// namedShare is the part of a task that a hot key must make to be named as its cause.
	namedShare = 0.2
)

// outcome is a shuffle as a remedy leaves it. Its zero value shuffles nothing.
type outcome struct {
	loads []weight
	// each, if set, is how many tasks a load stands for: it is the heaviest of them.
	each  float64
	parts []part
}

// part is the rows of a hot key that one task gets.
type part struct {
	key *heavyKey
	at  int
	weight
}

func (o *outcome) heaviest() weight {
	if len(o.loads) == 0 {
		return weight{}
	}
	return heaviest(o.loads)
}

// note records that a task's load includes some of a key.
func (o *outcome) note(k *heavyKey, at int, w weight) {
	if k.hot {
		o.parts = append(o.parts, part{k, at, w})
	}
}

// put adds some of a key to a task.
func (o *outcome) put(k *heavyKey, at int, w weight) {
	o.loads[at] = o.loads[at].plus(w)
	o.note(k, at, w)
}

// withLoads returns the outcome of a remedy that changes the reducers' loads,
// and leaves all keys but some where they are.
func (m *model) withLoads(loads []weight, gone []*heavyKey) outcome {
	o := outcome{loads: loads}
	for _, k := range m.pick(isHot) {
		if !slices.Contains(gone, k) {
			o.note(k, k.partition, k.weight)
		}
	}
	return o
}

// unchanged returns the shuffle as it is.
func (m *model) unchanged() outcome { return m.withLoads(m.loads, nil) }

// withoutKeys returns the shuffle that some keys stay out of.
func (m *model) withoutKeys(keys []*heavyKey) outcome { return m.withLoads(m.without(keys), keys) }

// tasks sums up an outcome for the report.
func (o *outcome) tasks(target float64) report.Tasks {
	if len(o.loads) == 0 {
		return report.Tasks{}
	}
	causes := slices.DeleteFunc(slices.Clone(o.parts), func(p part) bool { return p.bytes < max(1, namedShare*o.loads[p.at].bytes) })
	slices.SortStableFunc(causes, func(a, b part) int { return byBytes(b.key.weight, a.key.weight) })
	each := max(1, o.each)
	t := report.Tasks{Count: int(whole(each * float64(len(o.loads)))), Bins: o.bins(causes, each, target)}
	t.Bars, t.Spikes = o.bars(causes, each)
	return t
}

func (o *outcome) bars(causes []part, each float64) ([]int64, []report.Spike) {
	keysAt := map[int][]report.Value{}
	for _, p := range causes {
		keysAt[p.at] = append(keysAt[p.at], p.key.value())
	}
	bars := make([]int64, min(len(o.loads), report.MaxBars))
	var spikes []report.Spike
	var top report.Spike
	for i := range bars {
		first := i * len(o.loads) / len(bars)
		run := o.loads[first : (i+1)*len(o.loads)/len(bars)]
		at := first + slices.Index(run, heaviest(run))
		s := report.Spike{Bar: i, Partition: int(float64(at) * each), Keys: keysAt[at]}
		if bars[i] = whole(o.loads[at].bytes); i == 0 || bars[i] > bars[top.Bar] {
			top = s
		}
		if s.Keys != nil {
			spikes = append(spikes, s)
		}
	}
	if top.Keys == nil {
		spikes = slices.Insert(spikes, 0, top)
	}
	slices.SortStableFunc(spikes, func(a, b report.Spike) int { return cmp.Compare(bars[b.Bar], bars[a.Bar]) })
	return bars, spikes[:min(len(spikes), maxSpikes)]
}

// bins cuts the loads at the target size times powers of two, or of as much more as keeps the bins few.
func (o *outcome) bins(causes []part, each, target float64) []report.Bin {
	const idle = math.MinInt
	powers := make([]int, len(o.loads)) // of two, rounded up
	var seen []int
	for i, w := range o.loads {
		if powers[i] = idle; whole(w.bytes) > 0 {
			powers[i] = int(math.Ceil(math.Log2(w.bytes / target)))
			if !slices.Contains(seen, powers[i]) {
				seen = append(seen, powers[i])
			}
		}
	}
	step := 1
	binOf := func(power int) int {
		if power == idle {
			return idle
		}
		return int(math.Ceil(float64(power) / float64(step)))
	}
	for slices.Sort(seen); len(slices.CompactFunc(slices.Clone(seen), func(a, b int) bool { return binOf(a) == binOf(b) })) > maxBins; {
		step++
	}
	bins := map[int]*report.Bin{}
	for i, w := range o.loads {
		at, bytes := binOf(powers[i]), whole(w.bytes)
		if bins[at] == nil {
			bins[at] = &report.Bin{Least: bytes}
		}
		b := bins[at]
		b.Tasks, b.Least, b.Most = b.Tasks+1, min(b.Least, bytes), max(b.Most, bytes)
	}
	for _, p := range causes {
		b, value := bins[binOf(powers[p.at])], p.key.value()
		if n := len(b.Keys); n == 0 || !slices.Equal(b.Keys[n-1].Key, value.Key) { // a key's parts are adjacent
			b.Keys = append(b.Keys, value)
		}
	}
	var sorted []report.Bin
	for _, at := range slices.Sorted(maps.Keys(bins)) {
		bins[at].Tasks = int(whole(each * float64(bins[at].Tasks)))
		sorted = append(sorted, *bins[at])
	}
	return sorted
}
