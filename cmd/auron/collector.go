package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
)

const (
	// memoryGoal leaves room under 256 MiB for the program's code.
	memoryGoal = 208 << 20
	// leastPercent is low because the heap has few pointers, which makes a collection cheap.
	leastPercent = 25
	// leastHeap is the heap below which Go does not collect, at a GOGC of 100.
	leastHeap = 4 << 20
)

// wantedGarbage is zero until the collector is paced.
var wantedGarbage atomic.Uint64

// paceCollector has the collector wait for at least the given garbage, so long
// as that fits in memoryGoal. If what is live does not fit, the goal gives way:
// a fixed limit would have the collector run without a pause. The last call holds.
func paceCollector(garbage uint64) {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" && wantedGarbage.Swap(garbage) == 0 {
		pace(struct{}{})
	}
}

// pace sets the goal of the next collection, and has itself called after that.
func pace(struct{}) {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	live := max(sample[0].Value.Uint64(), leastHeap)
	debug.SetGCPercent(max(leastPercent, int(100*wantedGarbage.Load()/live)))
	debug.SetMemoryLimit(int64(max(memoryGoal, live+live/4)))
	runtime.AddCleanup(new(*byte), pace, struct{}{})
}
