package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// memoryGoal leaves room under 256 MiB for the program's code.
	memoryGoal = 208 << 20
	// leastPercent is low because the heap has few pointers, which makes a collection cheap.
	leastPercent = 25
	// leastHeap is the heap below which Go does not collect, at a GOGC of 100.
	leastHeap = 4 << 20
)

// paceCollector has the collector wait for at least the given garbage, so long
// as that fits in memoryGoal. If what is live does not fit, the goal gives way:
// a fixed limit would have the collector run without a pause.
func paceCollector(garbage uint64) {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	live := max(sample[0].Value.Uint64(), leastHeap)
	debug.SetGCPercent(max(leastPercent, int(100*garbage/live)))
	debug.SetMemoryLimit(int64(max(memoryGoal, live+live/4)))
	runtime.AddCleanup(new(*byte), paceCollector, garbage) // again after the next collection
}
