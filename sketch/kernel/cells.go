package kernel

// CellBits is how many of a hash's top bits pick its cell.
const CellBits = 16

// Cells is a row of count-min counters. A cell whose count exceeds Slack is
// heavy, and may be owned by one hash; any other hash in it is a stranger.
type Cells struct {
	Counts [1 << CellBits]uint32
	Owners [1 << CellBits]uint64
	Slack  uint32
}

// Cell returns a hash's cell.
func Cell(hash uint64) uint64 { return hash >> (64 - CellBits) }

// isStranger has one branch, seldom taken: whether a row is heavy cannot be predicted.
func (c *Cells) isStranger(hash uint64, count uint32) bool {
	heavy := uint64((int64(c.Slack) - int64(count)) >> 63)
	return (c.Owners[Cell(hash&heavy)]^hash)&heavy != 0
}

// Count adds each row's weight to its cell, up to and including the first
// stranger. It returns that row, or the number of rows if there is none.
func (c *Cells) Count(hashes []uint64, weights []uint32) int {
	weights = weights[:len(hashes)]
	if vectors && len(hashes) > 0 {
		return countCells(c, &hashes[0], &weights[0], len(hashes))
	}
	for row, hash := range hashes {
		count := c.Counts[Cell(hash)] + weights[row]
		if c.Counts[Cell(hash)] = count; c.isStranger(hash, count) {
			return row
		}
	}
	return len(hashes)
}

// FindStranger is Count without the counting.
func (c *Cells) FindStranger(hashes []uint64) int {
	if vectors && len(hashes) > 0 {
		return findStranger(c, &hashes[0], len(hashes))
	}
	for row, hash := range hashes {
		if c.isStranger(hash, c.Counts[Cell(hash)]) {
			return row
		}
	}
	return len(hashes)
}
