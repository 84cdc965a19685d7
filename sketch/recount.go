package sketch

import (
	"github.com/auron/auron/sketch/kernel"
	"github.com/auron/auron/sketch/key"
)

// Recounter is the [Sink] of a second pass, which counts chosen keys exactly.
// Each goroutine needs its own.
type Recounter struct {
	profile *Profile
	hasher  *key.Hasher
	counts  tally[int64]
	wanted  kernel.Sieve

	// For each of the rows at hand.
	hashes []uint64
	ones   []uint32
}

// Unsettled returns the keys whose counts must be known to list the n
// heaviest groups, and those above the given rows, with exact counts.
func (p *Profile) Unsettled(n int, above int64) []key.Name {
	if top := p.Top(n, p.rows); len(top) < n {
		above = 0
	} else if n > 0 {
		above = min(above, top[n-1].Rows.Low-1)
	}
	var names []key.Name
	for g := range p.groups() {
		if g.Rows.High > above && !g.Rows.IsExact() {
			names = append(names, g.Name)
		}
	}
	return names
}

// NewRecounter returns a Recounter of the given keys, none of which has been
// recounted before.
func (p *Profile) NewRecounter(names []key.Name) *Recounter {
	r := &Recounter{profile: p, hasher: key.NewHasher(p.Types)}
	r.wanted = kernel.NewSieve(len(names))
	for _, name := range names {
		hash := p.Types.Hash(name)
		r.counts.upsert(hash, nil)
		r.wanted.Add(hash)
	}
	return r
}

// Add implements [Sink].
func (r *Recounter) Add(b key.Batch, weights []uint32) {
	n := b.Rows()
	r.hashes = kernel.Resize(r.hashes, n)
	if weights == nil {
		r.ones = kernel.Resize(r.ones, n)
		kernel.Fill(r.ones, 1)
		weights = r.ones
	}
	r.hasher.Hash(r.hashes, b)
	for _, row := range countAtHome(&r.counts, r.hashes, weights, r.wanted.Likely(r.hashes)) {
		if rows := r.counts.find(r.hashes[row]); rows != nil {
			*rows += int64(weights[row])
		}
	}
}

// Begin implements [Sink]. An exact count has no use for blocks.
func (r *Recounter) Begin(int) {}

// End implements [Sink].
func (r *Recounter) End() {}

// AddNulls implements [Sink]. The first pass counted NULLs exactly.
func (r *Recounter) AddNulls(int) {}

// Close adds the counts to the profile. They are right once every row has
// gone to a Recounter and all of those are closed.
func (r *Recounter) Close() {
	p := r.profile
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, e := range r.counts.entries {
		*p.recounted.upsert(e.hash, nil) += e.value
	}
}
