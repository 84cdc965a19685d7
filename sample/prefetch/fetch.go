package prefetch

import (
	"sync"
	"sync/atomic"

	"github.com/auron/auron/sample/storage"
)

// bufferStep is what buffers' sizes are multiples of. It bounds how many blocks fit in the budget.
const bufferStep = Budget / (4 * storage.Requests)

// buffers keeps the memory of blocks that have been read, by size in steps. Fresh
// memory must be cleared, faulted in and collected, which costs more than receiving into it.
var buffers [blockSize/bufferStep + 1]sync.Pool

func bufferSize(blockSize int64) int64 { return (blockSize + bufferStep - 1) / bufferStep * bufferStep }

// fetch is a block's request.
type fetch struct {
	done chan struct{}
	data []byte
	err  error
	cost int64 // zero if a reader fetched it outside the budget

	// holders counts the request, the block and the readers that are copying. The last to drop it recycles the data.
	holders  atomic.Int32
	isPooled bool
}

// allocate gives the fetch its data.
func (f *fetch) allocate(size int64) {
	if !f.isPooled {
		f.data = make([]byte, size)
	} else if kept, ok := buffers[bufferSize(size)/bufferStep].Get().(*[]byte); ok {
		f.data = (*kept)[:size]
	} else {
		f.data = make([]byte, size, bufferSize(size))
	}
}

func (f *fetch) hold() *fetch {
	f.holders.Add(1)
	return f
}

func (f *fetch) drop() {
	if f.holders.Add(-1) == 0 && f.isPooled {
		buffers[cap(f.data)/bufferStep].Put(new(f.data))
	}
}
