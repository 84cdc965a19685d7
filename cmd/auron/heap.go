package main

import (
	"runtime/debug"
	"sync"

	"github.com/auron/auron/sample/table"
)

const (
	// gcPercent is low because the heap has few pointers, which makes a collection cheap.
	gcPercent = 25
	// largeTable is the size from which the ballast and huge pages pay for the collection that sets them up.
	largeTable = 256 << 20
)

// ballast is never touched, so it takes no memory. Counting as live, it spares
// a scan every collection until it has made a quarter as much garbage.
var ballast []byte //nolint:unused // only the collector reads it

var heapPrepared sync.Once

// prepareHeap suits the collector to a scan of the first table opened.
func prepareHeap(t *table.Table) {
	heapPrepared.Do(func() {
		var size int64
		for i := range t.Files {
			size += t.Files[i].Size
		}
		// A remote scan's fetched blocks soon become garbage, which must not pile up.
		if !t.IsRemote() {
			if size < largeTable {
				return
			}
			debug.SetGCPercent(-1)
			ballast = make([]byte, 256<<20)
			requestHugePages()
		}
		debug.SetGCPercent(gcPercent)
	})
}
