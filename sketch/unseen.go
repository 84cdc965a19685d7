package sketch

import (
	"cmp"
	"math"
	"slices"
)

// unseenSigmas is how many standard errors are allowed for in the keys that only one window has.
const unseenSigmas = 3

// keysOfSize is about how many keys have some number of rows.
type keysOfSize struct {
	rows int64
	keys float64
}

// inferUnseen returns the table's number of keys, and the percentiles of their rows.
//
// Both turn on the keys that only one window has. One more window would bring
// about as many new keys as each of those read has alone, and later windows
// ever fewer, which bounds the keys not seen. The estimate is Chao's, for
// incidence and a finite population; it is low when most keys are rare.
func (s *Sampler) inferUnseen(in *inference) (Estimate, []int64) {
	p, weight := s.profile, s.Weight()
	seen, stands := p.countedDistinct(), math.MaxUint64/float64(s.limit.Load())
	var once, twice, onceRows float64
	var sizes []keysOfSize
	for i := range p.sample.entries {
		e := &p.sample.entries[i]
		traced := s.traced.find(e.hash)
		switch {
		case traced == nil || !p.isWhole(e):
		case traced.windows == 1:
			once, onceRows = once+1, onceRows+float64(e.value)
		default:
			twice += float64(bit(traced.windows == 2))
			sizes = append(sizes, keysOfSize{in.keys.find(e.hash).rows.Estimate, stands})
		}
	}
	mostOnce := stands * (once + float64(unseenSigmas*(math.Sqrt(once)+1)*math.Sqrt(1-1/stands)))
	perWindow := float64(s.read) / float64(s.windows)
	mostUnseen := (weight - 1) * (mostOnce + float64(unseenSigmas*math.Sqrt(mostOnce*perWindow)) + float64(blindStrata*perWindow))
	var unseen float64
	if once > 0 {
		unseen = stands * once * once / (twice + twice + once/(weight-1))
	}
	whole := in.rows.High - s.known.rows - max(0, in.nulls.Low-s.known.nulls)
	keys := Estimate{seen.Estimate + int64(unseen), seen.Low, seen.High + int64(mostUnseen)}.
		Within(seen.Low, max(seen.Low, min(whole, s.frame.MostKeys)))
	if rare := float64(stands*once) + float64(keys.Estimate-seen.Estimate); once > 0 {
		sizes = append(sizes, keysOfSize{max(1, int64(math.Round(stands*onceRows*weight/max(rare, 1)))), rare})
	}
	known := Estimate{High: s.known.countedDistinct().High}
	for g := range s.known.groups() {
		if rows := p.count(p.Types.Hash(g.Name), g.Name); rows.Low == 0 && !g.Name.HasNull() {
			known.Estimate, known.Low = known.Estimate+1, known.Low+int64(bit(rows.High == 0))
			sizes = append(sizes, keysOfSize{g.Rows.Estimate, 1})
		}
	}
	return keys.Plus(known), percentiles(sizes)
}

func percentiles(sizes []keysOfSize) []int64 {
	slices.SortStableFunc(sizes, func(a, b keysOfSize) int { return cmp.Compare(a.rows, b.rows) })
	var all, passed float64
	for _, size := range sizes {
		all += size.keys
	}
	result, next := make([]int64, percentileCount), 0
	for _, size := range sizes {
		for passed += size.keys; next < len(result) && (all-1)*float64(next)/100 < passed; next++ {
			result[next] = size.rows
		}
	}
	return result
}
