package sample

import (
	"slices"

	"github.com/auron/auron/sketch"
	"github.com/auron/auron/sketch/key"
)

const (
	// keysAtOnce is the most keys of a plan that is never cut into parts.
	keysAtOnce = 3

	// partMemory is what a plan and the parts that are under way may hold between them.
	partMemory = 168 << 20
	// A plan holds about this much for each file, row group and chunk, and its caller for each finished key.
	fileCost, groupCost, chunkCost, resultCost = 300, 100, 150, 16 << 10
	// keyCost is about the memory of a key that has many short values, with two
	// workers. One with few values takes leastKeyCost, and a long one byteCost more for each byte.
	keyCost, leastKeyCost, byteCost = 24 << 20, 4 << 20, 4 * sketch.ExactKeys
	// A row group of under smallGroup rows names all of its keys as heavy, which takes candidateCost.
	smallGroup, candidateCost = 24_000, 24 << 20

	// Opening a file again for each key costs little if there are at most
	// fewGroups row groups, or they have ampleRows rows on average.
	fewGroups, ampleRows = 256, 1 << 15
)

// cut returns the indexes of the keys in each part. It depends on the footers
// alone, since a sample may depend on which keys are read together.
func (p *Plan) cut() (parts [][]int) {
	rows, room, cost := p.rows(), p.room(), p.costs()
	alone := !p.remote && int64(len(p.groups)) <= max(fewGroups, rows/ampleRows) && (rows <= maskRows || !p.isFiltered())
	var left int64
	for k := range p.keyColumns {
		if left -= cost(k); left < 0 || alone {
			parts, left = append(parts, nil), room-cost(k)
		}
		parts[len(parts)-1] = append(parts[len(parts)-1], k)
	}
	return parts
}

// crew returns how many parts to work on at once, and with how many workers each.
func (p *Plan) crew(parts [][]int) (lanes, workers int) {
	cost, keys, most := p.costs(), 1, int64(1)
	for _, part := range parts {
		var sum int64
		for _, k := range part {
			sum += cost(k)
		}
		keys, most = max(keys, len(part)), max(most, sum)
	}
	// Workers that each have a key of their own need not wait for one another, except for the last.
	if lanes = min(p.Workers, int(p.room()/most)); lanes > 1 && keys == 1 && (len(parts) >= 16*lanes || p.rows() <= pieceRows) {
		return lanes, 1
	}
	return 1, min(p.Workers, leastWorkers+int(max(0, p.room()-most))/(keys*keyGuess))
}

// room returns the memory that a plan leaves for its parts.
func (p *Plan) room() int64 {
	held := fileCost*len(p.table.Files) + resultCost*len(p.keyColumns) + footerGrowth*p.footers.length
	if len(p.groups) > 0 {
		held += len(p.groups) * (groupCost + chunkCost*len(p.groups[0].chunks))
	}
	if p.survey != nil {
		for _, c := range p.survey.chosen {
			held += cap(c.chunks.packed)
		}
	}
	if p.remote {
		held += 2 * fetchBudget
	}
	if p.isFiltered() {
		held += int(min(p.rows(), maskRows) / 8)
	}
	return int64(partMemory - held)
}

// costs returns a function that gives about the memory that it takes to profile a key.
func (p *Plan) costs() func(k int) int64 {
	many, groups := int64(keyCost), int64(len(p.groups))
	if p.rows() < smallGroup*groups {
		many += candidateCost
	}
	return func(k int) int64 {
		cost := many
		if c := p.columns[p.keyColumns[k][0]]; len(p.keyColumns[k]) == 1 && (c.partition >= 0 || c.typ.Kind == key.Boolean) {
			cost = leastKeyCost
		} else if p.survey != nil && c.typ.IsBytes() {
			cost += byteCost * p.survey.chosen[k].chunks.meanBytes()
		}
		if p.survey != nil {
			cost += chunkCost * groups
		}
		return cost
	}
}

func (p *Plan) isFiltered() bool {
	return slices.ContainsFunc(p.groups, func(g rowGroup) bool { return g.filtered })
}
