package sketch

// countMinWidth is the number of counters in each of a count-min's two rows.
const countMinWidth = 1 << 15

// countMin is a count-min sketch: a key's count is at most the lesser of its
// two counters, which on average hold 1/32,768 of the other rows besides.
type countMin[C uint32 | int64] [2 * countMinWidth]C

// cells returns the places of a key's two counters.
func cells(hash uint64) (uint64, uint64) {
	return hash % countMinWidth, countMinWidth + hash>>16%countMinWidth
}

// add counts n rows of a key and returns its new bound.
func (c *countMin[C]) add(hash uint64, n C) C {
	i, j := cells(hash)
	a, b := c[i]+n, c[j]+n
	c[i], c[j] = a, b
	return min(a, b)
}

// bound returns a number that the key's count does not exceed.
func (c *countMin[C]) bound(hash uint64) C {
	i, j := cells(hash)
	return min(c[i], c[j])
}

func addCounters[C uint32 | int64](dst *countMin[int64], src *countMin[C]) {
	for i, n := range src {
		dst[i] += int64(n)
	}
}

// moveCounters moves a key's two counters from src into dst.
func moveCounters(dst *countMin[int64], src *countMin[uint32], hash uint64) {
	i, j := cells(hash)
	dst[i] += int64(src[i])
	dst[j] += int64(src[j])
	src[i], src[j] = 0, 0
}
