package recipe

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/auron/auron/report"
	"github.com/auron/auron/sketch/key"
)

// partitioner gives some keys the first partitions, and hashes the others over the rest.
type partitioner struct {
	keys       []report.Placement
	types      key.Types
	own, count int
}

func newPartitioner(a report.Advice, types key.Types) *partitioner {
	p := &partitioner{keys: a.Keys, types: types, count: a.Partitions}
	for _, k := range a.Keys {
		p.own = max(p.own, *k.Partition+1)
	}
	return p
}

func (p *partitioner) has(kinds ...key.Kind) bool {
	return slices.ContainsFunc(p.types, func(t key.Type) bool { return slices.Contains(kinds, t.Kind) })
}

// route returns an int that Spark's hash sends to the row's partition, since a
// DataFrame can be partitioned in no other way.
func (p *partitioner) route(k keyExpr) string {
	routes := routes(p.count)
	return choose(
		each(p.keys, func(at report.Placement) branch { return branch{k.is(at.Key), strconv.Itoa(routes[*at.Partition])} }),
		fmt.Sprintf("%s[pmod(hash(%s), %d)]", array(routes[p.own:]), commas(k.columns), p.count-p.own))
}

// routes returns for each partition the least positive int that is hashed to it.
func routes(partitions int) []int {
	types := key.Types{{Kind: key.Int}}
	routes := make([]int, partitions)
	for n, missing := 1, partitions; missing > 0; n++ {
		if at := types.Partition(types.Pack(key.Key{{Word: int64(n)}}), partitions); routes[at] == 0 {
			routes[at] = n
			missing--
		}
	}
	return routes
}
