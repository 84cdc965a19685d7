package kernel

import "slices"

// RankShift is how many of a hash's top bits pick its register in an HLL.
const RankShift = 14

// Counter adds rows to both rows of a count-min, and sorts out those that need
// more. The vector code does it all in one loop, which takes a few percent
// off a scan, against a loop for each part.
type Counter struct {
	Cells *[1 << CellBits]uint32 // by the top bits of the hash
	Fine  []uint32               // by Spark's hash

	// A row is late if it takes its cell's count past Slack, and else early.
	Slack uint32
	// Early and EarlyWeights grow from call to call, the latter only if KeepWeights.
	Early        []uint64
	EarlyWeights []uint32
	KeepWeights  bool
	// Late has the hashes of the last call's late rows, and LateRows their places.
	Late     []uint64
	LateRows []uint32

	// Sampled has the places of the last call's hashes that do not exceed
	// SampleLimit, and Rising of those that, less their top RankShift bits, do not exceed RankLimit.
	SampleLimit, RankLimit uint64
	Sampled, Rising        []uint32
}

// Add counts some rows. If spark is nil it leaves Fine alone; else it overwrites spark.
func (c *Counter) Add(hashes []uint64, spark, weights []uint32) {
	n := len(hashes)
	weights = weights[:n]
	if c.Early = slices.Grow(c.Early, n); c.KeepWeights {
		c.EarlyWeights = slices.Grow(c.EarlyWeights, n)
	}
	c.Late, c.LateRows = slices.Grow(c.Late[:0], n), slices.Grow(c.LateRows[:0], n)
	c.Sampled, c.Rising = slices.Grow(c.Sampled[:0], n), slices.Grow(c.Rising[:0], n)
	done := vectorRows(n)
	if done > 0 {
		var first *uint32
		if spark != nil {
			first, _ = &spark[:n][0], c.Fine[0]
		}
		count(c, &hashes[0], first, &weights[0], done, float64(len(c.Fine)), 1/float64(len(c.Fine)))
	}
	if spark != nil {
		fine, places := c.Fine, spark[done:n]
		Pmod(places, len(fine))
		for i, weight := range weights[done:] {
			fine[places[i]] += weight
		}
	}
	c.Sampled, c.Rising = appendBelow(c.Sampled, hashes, done, 0, c.SampleLimit), appendBelow(c.Rising, hashes, done, RankShift, c.RankLimit)
	c.split(hashes, weights, done)
}

// split counts the rows from the first on in their cells, and parts the early from the late.
func (c *Counter) split(hashes []uint64, weights []uint32, first int) {
	cells, slack, before := c.Cells, uint64(c.Slack), len(c.LateRows)
	early, lateRows, late := c.Early[len(c.Early):][:len(hashes)-first], c.LateRows[:len(hashes)], before
	for row := first; row < len(hashes); row++ {
		hash := hashes[row]
		count := cells[Cell(hash)] + weights[row]
		cells[Cell(hash)], early[row-first+before-late], lateRows[late] = count, hash, uint32(row)
		late += int((slack - uint64(count)) >> 63)
	}
	c.Early, c.LateRows, c.Late = c.Early[:len(c.Early)+len(early)+before-late], lateRows[:late], c.Late[:late]
	Gather(c.Late[before:], hashes, lateRows[before:late])
	if !c.KeepWeights {
		return
	}
	for _, row := range lateRows[before:late] {
		c.EarlyWeights, first = append(c.EarlyWeights, weights[first:row]...), int(row)+1
	}
	c.EarlyWeights = append(c.EarlyWeights, weights[first:]...)
}
