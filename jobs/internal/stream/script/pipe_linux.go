package script

import (
	"os"
	"time"

	"golang.org/x/sys/unix"
)

const (
	pipeSize     = 2 * PieceSize
	pipeFillTime = 500 * time.Microsecond
)

// newPipe returns a large pipe that Go's poller does not watch, since the poller
// would wake at each of the script's reads and writes.
func newPipe() (r, w *os.File, err error) {
	var ends [2]int
	if err := unix.Pipe2(ends[:], unix.O_CLOEXEC); err != nil {
		return nil, nil, os.NewSyscallError("pipe2", err)
	}
	_, _ = unix.FcntlInt(uintptr(ends[0]), unix.F_SETPIPE_SZ, pipeSize) // the usual size is only slower
	return os.NewFile(uintptr(ends[0]), "pipe"), os.NewFile(uintptr(ends[1]), "pipe"), nil
}
