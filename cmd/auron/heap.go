package main

import (
	"sync"

	"github.com/auron/auron/sample/table"
)

const (
	// largeTable is the size from which huge pages pay for the collection that sets them up.
	largeTable = 4 << 20
	// A table whose files are under smallFiles on average gets no huge pages if it has
	// over manyFiles, which leave much garbage, or many keys, whose candidates need the memory.
	smallFiles, manyFiles = 256 << 10, 4096
	// A scan of a large table is spared every collection until it has made
	// this much garbage. A remote one needs room for its fetched blocks.
	largeGarbage, remoteGarbage, usualGarbage = 64 << 20, 32 << 20, 8 << 20
	// Of many files, each leaves its footer.
	filesGarbage = 10 << 20
)

var heapPrepared sync.Once

// prepareHeap suits the collector to a scan of the first table opened.
func prepareHeap(t *table.Table, manyKeys bool) {
	heapPrepared.Do(func() {
		size, files := t.Files.Bytes, int64(t.Files.Len())
		small := size < files*smallFiles
		if size >= largeTable && (!small || files <= manyFiles && !manyKeys) {
			requestHugePages()
		}
		switch {
		case t.IsRemote():
			paceCollector(remoteGarbage)
		case small && files > manyFiles && !manyKeys:
			paceCollector(filesGarbage)
		case manyKeys || size >= largeTable: // each key leaves its sketches as garbage
			paceCollector(largeGarbage)
		default:
			paceCollector(usualGarbage)
		}
	})
}
