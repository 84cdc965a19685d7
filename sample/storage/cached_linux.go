package storage

import (
	"os"
	"strconv"
	"unsafe"

	"golang.org/x/sys/unix"
)

// cachedFile reads what is in the page cache without telling Go's scheduler,
// which would take a long copy for a blocked thread, hand its processor to another, and
// wake thousands of times a second to look for more. What must be waited for is read as usual.
type cachedFile struct{ *os.File }

func fileReader(f *os.File) Reader { return cachedFile{f} }

func (f cachedFile) ReadAt(buf []byte, offset int64) (int, error) {
	n := 0
	if conn, err := f.SyscallConn(); err == nil && len(buf) > 0 && offset >= 0 && strconv.IntSize == 64 {
		_ = conn.Control(func(fd uintptr) { // any failure will come again below
			vector := unix.Iovec{Base: &buf[0]}
			vector.SetLen(len(buf))
			got, _, errno := unix.RawSyscall6(unix.SYS_PREADV2, fd, uintptr(unsafe.Pointer(&vector)), 1, uintptr(offset), 0, unix.RWF_NOWAIT)
			if errno == 0 {
				n = int(got)
			}
		})
	}
	rest, err := f.File.ReadAt(buf[n:], offset+int64(n))
	return n + rest, err
}
