package main

import (
	"sync"

	"github.com/auron/auron/sample/table"
)

const (
	// largeTable is the size from which huge pages pay for the collection that sets them up.
	largeTable = 4 << 20
	// A table whose files are under smallFiles on average needs the memory for its plan
	// if it has over manyFiles, and for the candidates of many keys.
	smallFiles, manyFiles = 256 << 10, 4096
	// A scan of a large table is spared every collection until it has made
	// this much garbage. A remote one needs room for its fetched blocks.
	largeGarbage, remoteGarbage, usualGarbage = 64 << 20, 32 << 20, 8 << 20
)

var heapPrepared sync.Once

// prepareHeap suits the collector to a scan of the first table opened.
func prepareHeap(t *table.Table, manyKeys bool) {
	heapPrepared.Do(func() {
		size, files := t.Files.Bytes, int64(t.Files.Len())
		if size >= largeTable && (size/files >= smallFiles || files <= manyFiles && !manyKeys) {
			requestHugePages()
		}
		switch {
		case t.IsRemote():
			paceCollector(remoteGarbage)
		case manyKeys || size >= largeTable: // each key leaves its sketches as garbage, and each small file its footer
			paceCollector(largeGarbage)
		default:
			paceCollector(usualGarbage)
		}
	})
}
