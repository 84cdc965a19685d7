package report

// MaxBars is the most bars that describe a shuffle.
const MaxBars = 200

// Effect is a shuffle without a remedy and with it.
type Effect struct{ Before, After Tasks }

// Tasks is the bytes that the tasks of a shuffle read, summed up in a size
// that does not grow with their number. A reducer that AQE splits stands for
// its largest piece.
type Tasks struct {
	// Count is zero if nothing is shuffled.
	Count int
	// Bars has the tasks in the order of their partitions. If there are more
	// than [MaxBars], each bar is the heaviest of some neighbours.
	Bars []int64
	// Spikes are the heaviest bar and the next few that have a hot key, in that order.
	Spikes []Spike
	// Bins is a histogram, the lightest first. No bin is empty, or has tasks on both sides of the target size.
	Bins []Bin
}

// Spike is a task that stands out.
type Spike struct {
	Bar, Partition int
	// Keys are the hot keys that make much of it.
	Keys []Value
}

// Bin is the tasks of about one size.
type Bin struct {
	Tasks       int
	Least, Most int64
	// Keys are the hot keys that make much of these tasks, the heaviest first.
	Keys []Value
}

// Rank is a point on the curve of rows per key.
type Rank struct {
	// Rank is a key's place when all are sorted by their rows; the heaviest has 1.
	Rank, Rows int64
	// Estimated is set if the point comes from a sample of the keys or the rows.
	Estimated bool
}
