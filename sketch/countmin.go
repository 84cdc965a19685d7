package sketch

import (
	"slices"

	"github.com/auron/auron/sketch/kernel"
)

const (
	// cells is the width of the count-min's first row.
	cells = 1 << kernel.CellBits
	// leastFineCells is the least width of its second row.
	leastFineCells = 8000
)

// countMin is a count-min sketch of two rows: a key has at most the lesser of
// its two counters. The first row goes by the key's own hash. The second goes
// by Spark's hash, modulo a multiple of the partitions, so that it also adds
// up to the reducers' loads and a row of the table costs one increment fewer.
type countMin[C uint32 | int64] struct {
	// byHash is large, so it is nil for as long as a list of every key's count can stand in for it.
	byHash  *[cells]C
	bySpark []C
	// adapted, unless nil, has the loads for other partitions or types than those that were counted.
	adapted   []int64
	estimated bool // whether those are
}

// fineCells returns the width of the second row.
func fineCells(partitions int) int {
	return (leastFineCells + partitions - 1) / partitions * partitions
}

func newCountMin[C uint32 | int64](partitions int) countMin[C] {
	return countMin[C]{bySpark: make([]C, fineCells(partitions))}
}

// addToCells adds the counts of some keys to a first row, and returns it.
func addToCells[C uint32 | int64](row *[cells]C, keys []entry[int64]) *[cells]C {
	for i := range keys {
		row[kernel.Cell(keys[i].hash)] += C(keys[i].value)
	}
	return row
}

// firstRow returns the count-min's first row. If the key sample stands in for that, it makes one, and does not keep it.
func (p *Profile) firstRow() *[cells]int64 {
	if p.counters.byHash != nil {
		return p.counters.byHash
	}
	return addToCells(new([cells]int64), p.sample.entries)
}

// addCountMin needs a first row in dst if src has one.
func addCountMin[C uint32 | int64](dst countMin[int64], src countMin[C]) {
	if src.byHash != nil {
		for i, n := range src.byHash {
			if n != 0 { // memory that is never written costs nothing
				dst.byHash[i] += int64(n)
			}
		}
	}
	for i, n := range src.bySpark {
		dst.bySpark[i] += int64(n)
	}
}

// loads returns the rows of each reducer.
func (c countMin[C]) loads(partitions int) []int64 {
	if c.adapted != nil {
		return slices.Clone(c.adapted)
	}
	loads := make([]int64, partitions)
	for counters := range slices.Chunk(c.bySpark, partitions) {
		for i, n := range counters {
			loads[i] += int64(n)
		}
	}
	return loads
}
