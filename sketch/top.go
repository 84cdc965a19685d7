package sketch

import (
	"slices"

	"github.com/auron/auron/sketch/key"
)

// Top returns the n heaviest groups, NULL included, and any others that have
// more than the given rows: heaviest first, ties in key order.
func (p *Profile) Top(n int, above int64) []Group {
	r := ranking{types: p.Types, heap: make([]ranked, 0, max(0, min(n, len(p.sample.entries)+1)))}
	least := int64(1)
	for g := range p.groupsFrom(&least) {
		next := ranked{g, p.Types.Prefix(g.Name)}
		switch full := len(r.heap) >= n; {
		case full && len(r.heap) > 0 && r.heap[0].Rows.Estimate <= above:
			if r.before(&next, &r.heap[0]) {
				r.replaceLast(next)
			}
			least = min(r.heap[0].Rows.Estimate-1, above) + 1
		case !full || g.Rows.Estimate > above:
			r.push(next)
		default:
			least = max(least, g.Rows.Estimate+1)
		}
	}
	return r.drain()
}

// ranking is a heap of groups, with the one that would be listed last on top.
type ranking struct {
	types key.Types
	heap  []ranked
}

type ranked struct {
	Group
	prefix uint64 // of the name, which settles most ties
}

// before reports whether a is listed before b.
func (r *ranking) before(a, b *ranked) bool {
	switch {
	case a.Rows.Estimate != b.Rows.Estimate:
		return a.Rows.Estimate > b.Rows.Estimate
	case a.prefix != b.prefix:
		return a.prefix < b.prefix
	}
	return r.types.Compare(a.Name, b.Name) < 0
}

func (r *ranking) push(g ranked) {
	r.heap = append(r.heap, g)
	r.raise(len(r.heap)-1, g)
}

// raise puts a group in a free place, or as far above as it belongs.
func (r *ranking) raise(at int, g ranked) {
	for ; at > 0 && r.before(&r.heap[(at-1)/2], &g); at = (at - 1) / 2 {
		r.heap[at] = r.heap[(at-1)/2]
	}
	r.heap[at] = g
}

// replaceLast drops the group on top for another. Most belong near the bottom, so it looks from there.
func (r *ranking) replaceLast(g ranked) {
	at := 0
	for child := 1; child < len(r.heap); at, child = child, 2*child+1 {
		if child+1 < len(r.heap) {
			child += bit(r.before(&r.heap[child], &r.heap[child+1]))
		}
		r.heap[at] = r.heap[child]
	}
	r.raise(at, g)
}

// drain empties the heap, and returns its groups in order.
func (r *ranking) drain() []Group {
	groups := slices.Grow([]Group(nil), len(r.heap))[:len(r.heap)]
	for last := len(groups) - 1; last >= 0; last-- {
		g := r.heap[last]
		if groups[last], r.heap = r.heap[0].Group, r.heap[:last]; last > 0 {
			r.replaceLast(g)
		}
	}
	return groups
}
