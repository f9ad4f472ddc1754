//go:build unix && !linux

package host

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// Resident returns the process's resident size now and at its peak. These
// systems tell only the peak, which stands for both.
func Resident() (now, peak int64) {
	var usage unix.Rusage
	if unix.Getrusage(unix.RUSAGE_SELF, &usage) != nil {
		return 0, 0
	}
	peak = int64(usage.Maxrss)
	if runtime.GOOS != "darwin" {
		peak <<= 10
	}
	return peak, peak
}
