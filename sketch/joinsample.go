package sketch

import (
	"math"
	"sync"

	"github.com/auron/auron/sketch/key"
)

// A join may have one sampled side. Each row read there finds its partners on
// the other side, which is counted in full, so the windows are a sample of the
// join itself. Two samples would not be: they seldom hold the same keys.

const (
	// apartShare is the part of a sample from which a key is counted apart from the key sample.
	apartShare = 20_000
	// apartPartners is how many of the other side's heaviest keys are.
	apartPartners = 1024
)

// pickForSample is what NewJoin does if a side is sampled.
func (j *Join) pickForSample(side int) {
	p, other := j.profile(side), j.profile(1-side)
	j.base, j.limit, j.sampled = side, p.sample.limit, sync.OnceValue(j.sampledKeys)
	add := func(name key.Name) {
		if j.ordinary(name) {
			j.heavy.upsert(p.Types.Hash(name), name)
		}
	}
	c := p.listed()
	for i := range c.entries {
		if e := &c.entries[i]; p.count(e.hash, c.name(e)).High > p.rows/apartShare {
			add(c.name(e))
		}
	}
	for g := range p.inferred.sampler.known.groups() {
		add(g.Name)
	}
	usual := other.RowsPerKey(0.5)[0]
	for _, g := range other.Top(apartPartners, other.rows) {
		if g.Rows.Estimate > usual {
			add(g.Name)
		}
	}
}

// sampledKey is a key of the sampled side.
type sampledKey struct {
	rows, doubt float64 // in the windows, and how far off that count may be
	known       float64 // rows outside the frame
	partners    int64
	inSample    bool // whether it stands for other keys too
}

func (j *Join) sampledKeys() (keys []sampledKey) {
	s := j.profile(j.base).inferred.sampler
	counter := s.counter()
	j.eachKey(func(name key.Name, rows [2]Estimate, inSample bool) {
		k := sampledKey{partners: rows[1-j.base].Estimate, known: float64(s.known.Count(name).Estimate), inSample: inSample}
		if k.rows = float64(s.profile.nulls); !s.profile.isLoneNull(name) {
			seen := counter.seen(s.profile.Types.Hash(name), name)
			k.rows, k.doubt = float64(seen.Estimate), float64(seen.Margin())
		}
		keys = append(keys, k)
	})
	return keys
}

// sumSample is Sum if a side is sampled. A key's term is then so much for
// each of its rows there, and so much for having any.
func (j *Join) sumSample(term func(left, right int64) int64) Estimate {
	of := func(rows, partners int64) int64 {
		if j.base == 1 {
			return term(partners, rows)
		}
		return term(rows, partners)
	}
	perRow := func(partners int64) float64 {
		if partners == 0 {
			return 0
		}
		return float64(of(2, partners) - of(1, partners))
	}
	keys := j.sampled()
	sum := j.sumOverRows(keys, perRow)
	if perPartner := 2*of(1, 1) - of(2, 1); perPartner != 0 {
		met := j.partnersMet(keys)
		ends := [2]int64{perPartner * met.Low, perPartner * met.High}
		sum = sum.Plus(Estimate{perPartner * met.Estimate, min(ends[0], ends[1]), max(ends[0], ends[1])})
	}
	return sum
}

// matchable returns how many rows of a profile have a key that can match.
func (j *Join) matchable(p *Profile) Estimate {
	rows, nulls := p.RowsEstimate(), p.NullsEstimate()
	if j.NullSafe {
		return rows
	}
	return Estimate{rows.Estimate - nulls.Estimate, rows.Low - nulls.High, rows.High - nulls.Low}.Within(0, rows.High)
}

// sumOverRows adds up, over the sampled side's rows, a function of their partners.
func (j *Join) sumOverRows(keys []sampledKey, perRow func(partners int64) float64) Estimate {
	p, other := j.profile(j.base), j.profile(1-j.base)
	s, share := p.inferred.sampler, p.sample.share()
	read := float64(p.rows - p.nulls*int64(bit(!j.NullSafe)))
	rest, held, known := read, 0.0, 0.0
	for _, k := range keys {
		if known += float64(k.known * perRow(k.partners)); k.inSample {
			held += k.rows
		} else {
			rest -= k.rows
		}
	}
	// stands returns the share of the rows read for which a key stands.
	stands := func(k sampledKey) float64 {
		if k.inSample {
			return k.rows / held * max(rest, 0) / read
		}
		return k.rows / max(read, 1)
	}
	var mean, variance, ofKeys, doubt float64
	for _, k := range keys {
		mean += float64(stands(k) * perRow(k.partners))
	}
	for _, k := range keys {
		off := perRow(k.partners) - mean
		variance, doubt = variance+float64(stands(k)*off*off), doubt+k.doubt*math.Abs(off)/max(read, 1)
		if k.inSample {
			ofKeys += float64(stands(k) * stands(k) * off * off * (1 - share))
		}
	}
	// The windows are taken at their worst, as if the rows of each were all alike.
	rows := j.matchable(p).Plus(Exactly(-j.matchable(s.known).Estimate)).Within(0, mostRows)
	windows := max(1, float64(s.windows)*read/float64(s.read))
	margin := float64(joinSigmas*math.Sqrt(variance/windows+ofKeys)) + doubt
	// Rows that no window met, or of keys that the key sample did not, may have as many partners as any key is known to.
	blind := s.blind() + float64(float64(rows.High)*joinSigmas*(1-share)/share/apartShare)
	most := other.MostRows()
	for _, k := range keys {
		most = max(most, k.partners)
	}
	least, greatest := min(0, perRow(min(1, most)), perRow(most)), max(0, perRow(min(1, most)), perRow(most))
	ends := func(f float64) (float64, float64) {
		return float64(f * float64(rows.Low)), float64(f * float64(rows.High))
	}
	low := math.Min(ends(mean-margin)) - float64(blind*(mean-least))
	high := math.Max(ends(mean+margin)) + float64(blind*(greatest-mean))
	add := func(f float64) int64 { return int64(max(-mostRows, min(known+f, mostRows))) }
	return Estimate{add(math.Round(mean * float64(rows.Estimate))), add(math.Floor(low)), add(math.Ceil(high))}.
		Within(add(least*float64(rows.High)), add(greatest*float64(rows.High)))
}

// partnersMet returns how many rows of the counted side have a match. A sample
// shows only that some have; the rest may all have theirs in rows not read.
func (j *Join) partnersMet(keys []sampledKey) Estimate {
	p := j.profile(j.base)
	share := p.sample.share()
	var certain, sampled, squares float64
	for _, k := range keys {
		switch n := float64(k.partners); {
		case k.inSample:
			sampled, squares = sampled+n, squares+float64(n*n)
		case k.rows > k.doubt || k.known > 0:
			certain += n
		}
	}
	low := certain + max(sampled, (sampled-float64(joinSigmas*math.Sqrt(squares*(1-share))))/share)
	growth := float64(p.Distinct().Estimate) / float64(max(1, p.countedDistinct().Estimate))
	all := j.matchable(j.profile(1 - j.base)).Estimate
	return Estimate{int64((certain + sampled/share) * growth), int64(low), all}.Within(min(int64(low), all), all)
}
