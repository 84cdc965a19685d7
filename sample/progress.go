package sample

import "sync"

// Stage is a kind of work that a scan reports on.
type Stage uint8

// The stages. Rows may be read several times: in rounds, or to recount keys.
const (
	ReadingFooters Stage = iota // counts files
	SizingRows                  // counts the columns of a few row groups
	ReadingRows                 // counts rows
)

// Progress says how far a stage has come.
type Progress struct {
	Stage       Stage
	Done, Total int64
	// Ended is set in the stage's last report, whether or not it failed.
	Ended bool
}

// meter reports on one stage. It is safe for concurrent use.
type meter struct {
	report func(Progress) // or nil
	unit   int64          // how much work makes one of the stage's files or rows

	mu    sync.Mutex
	state Progress
	work  int64
}

func (p *Plan) startMeter(stage Stage, total int64, unit int) *meter {
	m := &meter{report: p.Progress, unit: int64(unit), state: Progress{Stage: stage, Total: total}}
	m.add(0)
	return m
}

func (m *meter) add(work int64) {
	if m.report == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.work += work
	m.state.Done = m.work / m.unit
	m.report(m.state)
}

// end follows the last add.
func (m *meter) end() {
	m.state.Ended = true
	m.add(0)
}

// share returns the callback for a part of the work, of the given weight in
// each unit, and a function that completes the part. However much the part
// reads, and in however many stages, it counts for no more than its share.
func (m *meter) share(weight int) (report func(Progress), complete func()) {
	var counted, earlier int64
	reach := func(done int64) {
		done = min(done, m.state.Total)
		m.add((done - counted) * int64(weight))
		counted = done
	}
	return func(p Progress) {
		if reach(earlier + p.Done); p.Ended {
			earlier = counted
		}
	}, func() { reach(m.state.Total) }
}
