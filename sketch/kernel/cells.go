package kernel

// CellBits is how many of a hash's top bits pick its cell.
const CellBits = 16

// The loops over cells are unrolled: they do so little for a row that the loop
// itself would be half of the work. They are faster than a vector gather.

// Cell returns a hash's cell.
func Cell(hash uint64) uint64 { return hash >> (64 - CellBits) }

const tagBits = (1<<CellBits - 1) << (64 - CellBits)

// Tag tells a hash from the others of its cell, and is never zero.
func Tag(hash uint64) uint64 { return hash | tagBits }

// LookUp stores in dst what each row's cell holds.
func LookUp(dst []uint64, cells *[1 << CellBits]uint64, hashes []uint64) {
	dst, _ = dst[:len(hashes)], cells[0]
	i := 0
	for ; i < len(hashes)-3; i += 4 {
		dst[i] = cells[Cell(hashes[i])]
		dst[i+1] = cells[Cell(hashes[i+1])]
		dst[i+2] = cells[Cell(hashes[i+2])]
		dst[i+3] = cells[Cell(hashes[i+3])]
	}
	for ; i < len(hashes); i++ {
		dst[i] = cells[Cell(hashes[i])]
	}
}

// Strangers returns the rows whose owner is not their own [Tag]. It leaves out
// those that have none, unless asked for them. It uses dst, which must be as long as hashes.
func Strangers(dst []uint32, hashes, owners []uint64, unowned bool) []uint32 {
	dst, owners = dst[:len(hashes)], owners[:len(hashes)]
	i, found, least := vectorRows(len(hashes)), 0, uint64(bit(!unowned))
	if i > 0 {
		found = strangers(&dst[0], &hashes[0], &owners[0], i, least)
	}
	for ; i < len(hashes); i++ {
		dst[found] = uint32(i)
		found += bit(owners[i] != Tag(hashes[i])) & bit(owners[i] >= least)
	}
	return dst[:found]
}

// Gather stores in dst the value at each of the places.
func Gather[T any](dst, values []T, places []uint32) {
	dst = dst[:len(places)]
	i := 0
	for ; i < len(places)-3; i += 4 {
		dst[i] = values[places[i]]
		dst[i+1] = values[places[i+1]]
		dst[i+2] = values[places[i+2]]
		dst[i+3] = values[places[i+3]]
	}
	for ; i < len(places); i++ {
		dst[i] = values[places[i]]
	}
}

// Histogram adds one to counts at each of the places.
func Histogram[T uint16 | uint32](counts []uint32, places []T) {
	i := 0
	for ; i < len(places)-3; i += 4 {
		counts[places[i]]++
		counts[places[i+1]]++
		counts[places[i+2]]++
		counts[places[i+3]]++
	}
	for _, at := range places[i:] {
		counts[at]++
	}
}

func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}
