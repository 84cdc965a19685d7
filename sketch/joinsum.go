package sketch

import (
	"math"
	"math/bits"

	"github.com/auron/auron/sketch/key"
)

const (
	// joinSigmas is how many standard errors lie each side of a sum over the key sample.
	joinSigmas = 3
	// mostRows is where counts of output rows stop, short of overflowing.
	mostRows = 1 << 62
)

// Product multiplies two counts of rows, without overflowing.
func Product(a, b int64) int64 {
	if high, low := bits.Mul64(uint64(a), uint64(b)); high == 0 && low < mostRows {
		return int64(low)
	}
	return mostRows
}

// countedKeys is the rows on each side of the keys that sums rest on.
type countedKeys struct {
	apart  [][2]Estimate
	sample [][2]int64
	// otherRows is the rows in the key sample of the side that is not the base, less those of the keys that are apart.
	otherRows float64
}

func (j *Join) countKeys() *countedKeys {
	c, base, other := new(countedKeys), &j.profile(j.base).sample, &j.profile(1-j.base).sample
	if base.complete() {
		c.apart = make([][2]Estimate, 0, len(base.entries)+1)
	} else {
		c.sample = make([][2]int64, 0, len(base.entries))
	}
	j.eachKey(func(_ key.Name, rows [2]Estimate, sampled bool) {
		if sampled {
			c.sample = append(c.sample, [2]int64{rows[0].Estimate, rows[1].Estimate})
		} else {
			c.apart = append(c.apart, rows)
		}
	})
	for i := range other.entries {
		if e := &other.entries[i]; j.standsForOthers(1-j.base, e) {
			c.otherRows += float64(e.value)
		}
	}
	return c
}

// Sum adds up a term over the keys that are on both sides, given their rows on each.
// The term is a sum of multiples of left, of right and of their product.
func (j *Join) Sum(term func(left, right int64) int64) Estimate {
	if j.profile(j.base).IsSampled() {
		return j.sumSample(term)
	}
	var known Estimate
	var rest [2]float64 // the rows that the sample stands for
	for i := range rest {
		if p := j.profile(i); j.NullSafe {
			rest[i] = float64(p.rows)
		} else {
			rest[i] = float64(p.rows - p.nulls)
		}
	}
	for _, rows := range j.counted().apart {
		t, add := termOf(term, rows), func(sum, t int64) int64 { return min(sum, mostRows-max(t, 0)) + t }
		known = Estimate{add(known.Estimate, t.Estimate), add(known.Low, t.Low), add(known.High, t.High)}
		rest[0], rest[1] = rest[0]-float64(rows[0].Estimate), rest[1]-float64(rows[1].Estimate)
	}
	if j.profile(j.base).sample.complete() {
		return known
	}
	estimate, margin := j.extrapolate(term, rest)
	add := func(sum int64, f float64) int64 { return int64(min(float64(sum)+f, mostRows)) }
	return Estimate{add(known.Estimate, math.Round(estimate)), add(known.Low, math.Floor(estimate-margin)), add(known.High, math.Ceil(estimate+margin))}
}

// termAt returns a key's term of a sum, which is zero unless it is on both sides.
func termAt(term func(left, right int64) int64, left, right int64) int64 {
	if left == 0 || right == 0 {
		return 0
	}
	return term(left, right)
}

// termOf returns a term of a sum, and the least and most that it is for any rows within their intervals.
func termOf(term func(left, right int64) int64, rows [2]Estimate) Estimate {
	t := Exactly(termAt(term, rows[0].Estimate, rows[1].Estimate))
	if rows[0].IsExact() && rows[1].IsExact() {
		return t
	}
	ends := func(e Estimate) [3]int64 { return [3]int64{e.Low, min(max(e.Low, 1), e.High), e.High} }
	for _, left := range ends(rows[0]) {
		for _, right := range ends(rows[1]) {
			t.Low, t.High = min(t.Low, termAt(term, left, right)), max(t.High, termAt(term, left, right))
		}
	}
	return t
}

// extrapolate scales the sample's terms by the rows of one side, whichever
// follows them more closely. In a join on a foreign key, that leaves no error.
func (j *Join) extrapolate(term func(left, right int64) int64, rest [2]float64) (estimate, margin float64) {
	share, keys := float64(j.limit)/math.MaxUint64, j.counted()
	var terms, squares, sizes float64
	var rows [2]float64
	for _, k := range keys.sample {
		t := float64(termAt(term, k[0], k[1]))
		terms, rows[j.base] = terms+t, rows[j.base]+float64(k[j.base])
		squares, sizes = squares+float64(t*t), sizes+math.Abs(t)
	}
	sides := []int{j.base}
	if j.limit <= j.profile(1-j.base).sample.limit {
		sides, rows[1-j.base] = append(sides, 1-j.base), keys.otherRows
	}
	margin = math.Inf(1)
	for _, side := range sides {
		ratio := terms / max(rows[side], 1)
		var residuals, matched float64
		for _, k := range keys.sample {
			d := float64(termAt(term, k[0], k[1])) - float64(ratio*float64(k[side]))
			residuals, matched = residuals+float64(d*d), matched+float64(k[side])
		}
		// This side's other keys have no term, and are taken to be of the usual size.
		unmatched := ratio * ratio * (rows[side] - matched) * max(1, rows[side]/ExactKeys)
		if m := joinSigmas * math.Sqrt((residuals+float64(unmatched))*(1-share)) / share; m < margin {
			estimate, margin = float64(ratio*rest[side]), m
		}
	}
	// A sample can miss a kind of key altogether, and then shows no variance.
	return estimate, margin + float64(joinSigmas*joinSigmas*max(1, squares/max(sizes, 1))*(1-share)/share)
}
