package filter

import (
	"math"
	"slices"

	"github.com/parquet-go/bitpack/unsafecast"

	"github.com/auron/auron/sketch/kernel"
	"github.com/auron/auron/sketch/key"
)

// valueTest is a test of values that are not NULL.
type valueTest interface {
	// between tells which values from low to high pass.
	between(low, high key.Value) Verdict
	apply(values *key.Values, pass []byte)
}

// anyValue passes every value, or none.
type anyValue bool

func (a anyValue) between(_, _ key.Value) Verdict { return verdictOf(bool(a)) }

func (a anyValue) apply(_ *key.Values, pass []byte) { fill(pass, bool(a)) }

// comparedTo compares values with one. Some outcomes hold, but not all.
type comparedTo struct {
	t     key.Type
	value key.Value
	holds outcomes

	ranks []int64
	tied  []byte
	ties  []uint32
}

func (c *comparedTo) between(low, high key.Value) Verdict {
	from, to := c.t.Compare(low, c.value), c.t.Compare(high, c.value)
	verdict := verdictOf(c.holds[to+1])
	for order := from; order < to; order++ {
		verdict = either(verdict, verdictOf(c.holds[order+1]))
	}
	return verdict
}

func (c *comparedTo) apply(values *key.Values, pass []byte) {
	if !c.t.IsBytes() {
		c.applyToRanks(ranks(c.t, &c.ranks, values.Words), c.t.Rank(c.value.Word), pass)
		return
	}
	// Most strings differ from the value in their first eight bytes.
	c.ranks = kernel.Resize(c.ranks, len(values.Spans))
	var own int64
	if !c.t.IsWideDecimal() {
		own = key.BytesRank([]byte(c.value.Bytes))
		data, ranks := values.Data, c.ranks[:len(values.Spans)]
		for i, span := range values.Spans {
			ranks[i] = key.BytesRank(data[span.Start:span.End])
		}
	} else {
		clear(c.ranks)
	}
	c.applyToRanks(c.ranks, own, pass)
	c.tied, c.ties = kernel.Resize(c.tied, len(c.ranks)), kernel.Resize(c.ties, len(c.ranks))
	kernel.Within(c.tied, c.ranks, own, 0)
	for _, i := range kernel.Passing(c.ties, c.tied) {
		pass[i] = bit(c.holds[c.t.Compare(values.At(int(i)), c.value)+1])
	}
}

func (c *comparedTo) applyToRanks(ranks []int64, own int64, pass []byte) {
	// Those that pass lie in one range, which wraps around for <>.
	low, high := own+int64(bit(!c.holds[1])), own-int64(bit(!c.holds[1]))
	switch {
	case c.holds[0] == c.holds[2]:
	case c.holds[0] && high <= own:
		low = math.MinInt64
	case c.holds[2] && low >= own:
		high = math.MaxInt64
	default: // beyond the least or the greatest word
		fill(pass, false)
		return
	}
	kernel.Within(pass, ranks, low, uint64(high-low))
}

// ranks returns [key.Type.Rank] of each word, in buf unless they are the same.
func ranks(t key.Type, buf *[]int64, words []int64) []int64 {
	if !t.IsFloat() {
		return words
	}
	*buf = kernel.Resize(*buf, len(words))
	for i, word := range words {
		(*buf)[i] = t.Rank(word)
	}
	return *buf
}

// among looks values up in a sorted list, if their hashes say that they may be there.
type among struct {
	t       key.Type
	values  []key.Value
	negated bool
	words   []int64 // the same values, if they are words, in the order of their bits

	// The words, or else the hashes, lie from low to low+span.
	low  int64
	span uint64

	sieve  kernel.Sieve
	hashes []uint64
	places []uint32
}

func newAmong(t key.Type, values []key.Value, negated bool) *among {
	slices.SortFunc(values, t.Compare)
	a := &among{t: t, values: values, negated: negated, sieve: kernel.NewSieve(len(values))}
	var listed key.Values
	for _, v := range values {
		listed.Append(t, v)
	}
	for _, hash := range a.hash(&listed) {
		a.sieve.Add(hash)
	}
	a.words = slices.Sorted(slices.Values(listed.Words))
	if words := a.wordsOrHashes(&listed); len(words) > 0 {
		a.low, a.span = slices.Min(words), uint64(slices.Max(words)-slices.Min(words))
	}
	return a
}

func (a *among) hash(values *key.Values) []uint64 {
	a.hashes = kernel.Resize(a.hashes, values.Len())
	values.Hash(a.hashes)
	return a.hashes
}

func (a *among) wordsOrHashes(values *key.Values) []int64 {
	if a.t.IsBytes() {
		return unsafecast.Slice[int64](a.hash(values))
	}
	return values.Words
}

func (a *among) between(low, high key.Value) Verdict {
	i, found := slices.BinarySearchFunc(a.values, low, a.t.Compare)
	if low == high || i == len(a.values) || a.t.Compare(a.values[i], high) > 0 {
		return verdictOf(found != a.negated)
	}
	return Some
}

// likely returns the places of the values that may be in the list. It works in marks.
// A test of a range is far quicker than the sieve, and will do if it leaves few.
func (a *among) likely(values *key.Values, marks []byte) []uint32 {
	kernel.Within(marks, a.wordsOrHashes(values), a.low, a.span)
	a.places = kernel.Resize(a.places, len(marks))
	if places := kernel.Passing(a.places, marks); len(places) <= len(marks)/16 {
		return places
	}
	if a.t.IsBytes() { // already hashed
		return a.sieve.Likely(a.hashes)
	}
	return a.sieve.Likely(a.hash(values))
}

func (a *among) apply(values *key.Values, pass []byte) {
	likely := a.likely(values, pass)
	fill(pass, a.negated)
	for _, i := range likely {
		var found bool
		if a.t.IsBytes() {
			_, found = slices.BinarySearchFunc(a.values, values.At(int(i)), a.t.Compare)
		} else {
			_, found = slices.BinarySearch(a.words, values.Words[i])
		}
		pass[i] = bit(found != a.negated)
	}
}
