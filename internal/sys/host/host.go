// Package host asks the operating system about the machine and this process:
// how much memory there is and how much is in use, and what a directory is made of.
package host

import (
	"os"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// typicalImageBytes stands in where the program's size in memory cannot be read.
const typicalImageBytes = 12 << 20

// MemoryLimit returns the memory that this process may use: the machine's, or
// its cgroup's limit if that is less. It returns 0 if neither is known.
func MemoryLimit() int64 {
	return leastOf(memlimit.FromSystem, memlimit.FromCgroup)
}

// MemoryMax returns the cgroup's limit, past which the kernel kills the process, or 0.
func MemoryMax() int64 { return leastOf(memlimit.FromCgroup) }

// MemoryHigh returns the cgroup's limit past which the kernel slows the process down, or 0.
func MemoryHigh() int64 {
	return leastOf(func() (uint64, error) { return memoryHigh(os.DirFS("/")) })
}

func leastOf(providers ...memlimit.Provider) int64 {
	var least uint64
	for _, provider := range providers {
		if limit, err := provider(); err == nil && limit > 0 && (least == 0 || limit < least) {
			least = limit
		}
	}
	return int64(least)
}
