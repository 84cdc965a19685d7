package report

// MaxBars is the most [Bar] values that describe a shuffle.
const MaxBars = 200

// Effect is a shuffle without a remedy and with it.
type Effect struct{ Before, After Tasks }

// Tasks is the bytes that the tasks of a shuffle read, summed up in a size
// that does not grow with their number. A reducer that AQE splits stands for
// its largest piece.
type Tasks struct {
	// Count is zero if nothing is shuffled.
	Count int
	// Bars has the tasks in the order of their partitions: one to a bar, or
	// several neighbours if there are more than [MaxBars].
	Bars []Bar
	// Bins is a histogram, the lightest first. No bin is empty, or has tasks on both sides of the target size.
	Bins []Bin
}

// Bar is a run of neighbouring tasks.
type Bar struct {
	// Partition is the one with the Most bytes, and Keys are the hot keys that make much of it.
	Partition  int
	Most, Mean int64
	Keys       []Value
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
	// Estimated is set if the point comes from a random sample of the keys.
	Estimated bool
}
