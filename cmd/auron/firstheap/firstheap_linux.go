package firstheap

import (
	"syscall"
	"unsafe"
)

const (
	hugePage     = 2 << 20
	madvCollapse = 25 // since Linux 6.1
)

// frontier is too large for a size class, so it is put where the heap will grow.
var frontier *[40 << 10]byte

func init() {
	frontier = new([40 << 10]byte) // as an initial value, it would not be on the heap
	start := uintptr(unsafe.Pointer(frontier)) &^ (hugePage - 1)
	// Neither changes what memory holds, and small pages work too.
	_, _, _ = syscall.RawSyscall(syscall.SYS_MADVISE, start, 2*hugePage, syscall.MADV_HUGEPAGE)
	_, _, _ = syscall.RawSyscall(syscall.SYS_MADVISE, start, hugePage, madvCollapse) // the runtime has touched this one
}
