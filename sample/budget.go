package sample

import (
	"fmt"
	"slices"

	"github.com/auron/auron/sketch"
	"github.com/auron/auron/sketch/kernel"
)

const (
	// workerBudget is the memory that all workers, and the profiles that they fill, may hold between them.
	workerBudget = 144 << 20
	// leastWorkers run whatever they hold.
	leastWorkers = 2
	// maxWorkers each have a file open, and some systems allow a process only 256.
	maxWorkers = 128
	// keyGuess is what a worker is taken to need for a key that it has yet to read.
	keyGuess = 18 << 20
)

// budget decides how many workers fit in memory. What one holds depends on
// the size of pages and the number of keys, which no footer gives, so it is
// measured after each task. The zero value sets no limit.
type budget[T any] struct {
	total int // bytes, for all workers
	// guess is what a worker is taken to need, until tasks of about the same weight have been measured.
	guess  int
	weight func(task int) int64
	// held returns the bytes that a worker holds after a task.
	held func(worker int, result T) sketch.Footprint
	// release, if set, frees what a worker holds when it stops. It may start again.
	release func(worker int)

	sizes    [maxWorkers]int // what each worker holds
	peak     int             // the greatest of them
	shared   int             // what they hold in common
	heaviest int64           // the weight of the task
	since    int             // at which weights last doubled
}

// fits returns how many workers there is room for when a task is next. Those
// beyond the guess join one for each task committed, since the first tasks to
// finish are the smallest, and say little of the others.
func (b *budget[T]) fits(task, committed int) int {
	if b.held == nil {
		return maxWorkers
	}
	if weight := b.weight(task); weight > 2*b.heaviest {
		b.heaviest, b.since = weight, task
	}
	trusted := b.total/b.guess + max(0, committed-b.since)
	return max(leastWorkers, min(trusted, (b.total-b.shared)/max(b.peak, 1)))
}

func (b *budget[T]) observe(worker int, result T) {
	if b.held != nil {
		size := b.held(worker, result)
		b.sizes[worker], b.shared = size.Own, size.Shared
		b.peak = slices.Max(b.sizes[:])
	}
}

// forget takes a worker that has stopped out of the next measurement.
func (b *budget[T]) forget(worker int) { b.sizes[worker] = 0 }

// scanBudget returns the budget for reading some pieces, given what a worker
// reads with and feeds. It closes a worker's sinks when that stops, and then forgets it.
func scanBudget[S sketch.Sink, T any](p *Plan, groupOf func(task int) *rowGroup, crew []scanWorker[S]) budget[T] {
	total := workerBudget
	if p.remote {
		total -= 2 * fetchBudget // for the blocks, and the garbage that they leave
	}
	return budget[T]{
		total:  total,
		guess:  keyGuess * len(p.keyColumns),
		weight: func(task int) int64 { return groupOf(task).size() },
		held: func(id int, _ T) sketch.Footprint {
			size := sketch.Footprint{Own: crew[id].footprint()}
			for _, sink := range crew[id].sinks {
				if sized, ok := any(sink).(interface{ Footprint() sketch.Footprint }); ok {
					more := sized.Footprint()
					size.Own, size.Shared = size.Own+more.Own+backlog*more.HandedOver, size.Shared+more.Shared
				}
			}
			return size
		},
		release: func(id int) {
			for _, sink := range crew[id].fed {
				sink.Close()
			}
			crew[id].close()
			crew[id] = scanWorker[S]{}
		},
	}
}

// scanWorker is what one worker of a scan holds.
type scanWorker[S sketch.Sink] struct {
	*reader
	sinks []S
	fed   []sketch.Sink // each sink, or what leads to it
}

// failure returns the error of the first sink that has refused its keys.
func (w *scanWorker[S]) failure() error {
	for k, sink := range w.sinks {
		if b, ok := any(sink).(interface{ Err() error }); ok && b.Err() != nil {
			return fmt.Errorf("%s: key %s: %w", w.plan.table.Path, w.plan.columns[w.plan.keyColumns[k][0]].spelled, b.Err())
		}
	}
	return nil
}

// footprint returns about how many bytes the reader holds.
func (r *reader) footprint() int {
	size := cap(r.passBuf) + r.deleted.at.Size() + kernel.Footprint(r.codes.counts)
	for _, s := range slices.Concat(r.columns.spare, r.tested.spare) {
		size += s.cursor.Footprint()
	}
	return size
}

// outlineBudget returns the budget for reading the footers of some of the table's files.
func (p *Plan) outlineBudget(files []outline) budget[outline] {
	if p.remote {
		return budget[outline]{} // their first footer sets the number of workers
	}
	return budget[outline]{
		total:  workerBudget,
		guess:  keyGuess,
		weight: func(task int) int64 { return files[task].Size },
		held: func(_ int, o outline) sketch.Footprint {
			return sketch.Footprint{Own: backlog * footerGrowth * o.footer.Length}
		},
	}
}
