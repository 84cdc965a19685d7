package storage

import (
	"errors"
	"os"
	"strconv"
	"unsafe"

	"golang.org/x/sys/unix"
)

// cachedFile reads what is in the page cache without telling Go's scheduler,
// which would take a long copy for a blocked thread, hand its processor to another, and
// wake thousands of times a second to look for more. What must be waited for is read as usual.
type cachedFile struct{ *os.File }

// openFile is [os.Open] without its five calls to offer the file to the
// poller, which take a tenth of the time of a scan of small files.
func openFile(path string) (*os.File, error) {
	for {
		switch fd, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0); {
		case err == nil:
			return os.NewFile(uintptr(fd), path), nil
		case !errors.Is(err, unix.EINTR):
			return nil, err
		}
	}
}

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
