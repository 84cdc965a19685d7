package sketch

import (
	"errors"
	"slices"

	"github.com/auron/auron/sketch/key"
)

var errAdapted = errors.New("a profile that has been adapted to other partitions or types cannot be saved or merged")

func (p *Profile) isAdapted() bool { return p.counters.adapted != nil }

// IsExact reports whether the profile holds every key, each with its exact count.
func (p *Profile) IsExact() bool { return p.Floor() == 0 && p.sample.complete() }

// LoadsAreEstimated reports whether [Profile.Loads] has been worked out for
// other partitions or types than those that were counted, and is not exact.
func (p *Profile) LoadsAreEstimated() bool { return p.counters.estimated }

// SetPartitions adapts the profile to between 1 and [MaxPartitions] partitions.
//
// The loads stay exact if the profile is, or if the new number divides that of
// the cells that it counted: 8,000 for 200 partitions. Otherwise each key that
// it names is placed by Spark's hash, and the other rows are spread evenly.
func (p *Profile) SetPartitions(partitions int) {
	if partitions == p.partitions {
		return
	}
	if in := p.inferred; in != nil {
		totals := countMin[int64]{bySpark: in.loads}.loads(gcd(p.partitions, partitions))
		in.loads = p.placeKeys(partitions, totals, func(name key.Name) int { return p.Types.Partition(name, partitions) })
		in.loadMargins = slices.Repeat([]int64{slices.Max(in.loadMargins)}, partitions)
		p.partitions, p.counters.adapted = partitions, in.loads
		return
	}
	// A row's reducer and its cell agree modulo any common divisor, so each such class has a known total.
	width := len(p.counters.bySpark)
	classes := gcd(width, partitions)
	totals := countMin[int64]{bySpark: p.counters.bySpark}.loads(classes)
	if p.counters.adapted, p.counters.estimated = totals, false; classes != partitions {
		p.counters.adapted = p.placeKeys(partitions, totals, func(name key.Name) int { return p.Types.Partition(name, partitions) })
		p.counters.estimated = !p.IsExact()
	}
	p.partitions = partitions
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// placeKeys returns the loads of some reducers. Each named key goes to the one
// that a function gives it, or nowhere if that is negative. What is then left
// of totals[i] is spread over the reducers that are i modulo the totals.
func (p *Profile) placeKeys(partitions int, totals []int64, reducer func(key.Name) int) []int64 {
	loads, rest := make([]int64, partitions), slices.Clone(totals)
	for g := range p.groups() {
		if at := reducer(g.Name); at >= 0 {
			rows := min(g.Rows.Estimate, rest[at%len(rest)])
			loads[at], rest[at%len(rest)] = loads[at]+rows, rest[at%len(rest)]-rows
		}
	}
	each := int64(partitions / len(rest))
	for at := range loads {
		rows := rest[at%len(rest)]
		loads[at] += rows/each + int64(bit(int64(at/len(rest)) < rows%each))
	}
	return loads
}

// Recounted returns the rows that Recounters have counted of each of some keys.
func (p *Profile) Recounted(names []key.Name) []int64 {
	counts := make([]int64, len(names))
	for i, name := range names {
		if rows := p.recounted.find(p.Types.Hash(name)); rows != nil {
			counts[i] = *rows
		}
	}
	return counts
}

// SetRecounted takes the exact rows of some keys, which were counted elsewhere.
func (p *Profile) SetRecounted(names []key.Name, counts []int64) {
	for i, name := range names {
		*p.recounted.upsert(p.Types.Hash(name), nil) = counts[i]
	}
}
