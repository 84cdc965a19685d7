package main

import (
	"runtime"
	"runtime/debug"

	"golang.org/x/sys/unix"
)

// requestHugePages asks for huge pages under the heap that a scan will use. Where
// Linux gives them only on request, faulting in small pages takes up to a
// third of a short scan. Go has no way to ask, so this marks a block, which is
// never touched, and frees it for the allocator to use next.
func requestHugePages() {
	const size = 96 << 20
	for _, resource := range []int{unix.RLIMIT_DATA, unix.RLIMIT_AS} {
		var limit unix.Rlimit
		if unix.Getrlimit(resource, &limit) != nil || limit.Cur != unix.RLIM_INFINITY {
			return // the block would count against the limit, touched or not
		}
	}
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	_ = unix.Madvise(make([]byte, size), unix.MADV_HUGEPAGE) // small pages work too
	runtime.GC()
}
