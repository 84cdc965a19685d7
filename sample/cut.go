package sample

import (
	"github.com/auron/auron/sketch"
	"github.com/auron/auron/sketch/key"
	"github.com/auron/auron/sketch/spill"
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
	alone := !p.remote && int64(p.groups.Len()) <= max(fewGroups, rows/ampleRows) && (rows <= maskRows || !p.groups.filtered)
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
	chunks := len(p.columns)
	if p.survey != nil {
		chunks = p.survey.shared
	}
	held := listCost(p.table.Files.Len(), fileCost) + listCost(p.groups.Len(), groupCost+chunkCost*chunks) +
		resultCost*len(p.keyColumns) + footerGrowth*p.footers.length
	if p.survey != nil {
		for _, c := range p.survey.chosen {
			held += cap(c.chunks.packed.Bytes)
		}
	}
	if p.remote {
		held += 2 * fetchBudget
	}
	if p.groups.filtered {
		held += int(min(p.rows(), maskRows) / 8)
	}
	return int64(partMemory - held)
}

// costs returns a function that gives about the memory that it takes to profile a key.
func (p *Plan) costs() func(k int) int64 {
	many, groups := int64(keyCost), int64(p.groups.Len())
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
			cost += int64(listCost(p.groups.Len(), chunkCost))
		}
		return cost
	}
}

// listCost returns about the memory of a list that is being read, given that of an item that is not packed.
func listCost(items, each int) int {
	return min(items, 2*spill.RunLength)*each + min(max(0, items-spill.RunLength)*each/4, spill.ListRoom)
}
