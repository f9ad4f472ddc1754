package host

import (
	"cmp"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// Resident returns the process's resident size now and at its peak.
func Resident() (now, peak int64) {
	// getrusage will not do: a child's ru_maxrss starts from its parent's peak.
	s := readStatus()
	return s.bytes("VmRSS:"), s.bytes("VmHWM:")
}

// status is the text of /proc/self/status. Without /proc, every figure in it is 0.
type status string

func readStatus() status {
	text, _ := os.ReadFile("/proc/self/status")
	return status(text)
}

func (s status) bytes(name string) int64 {
	_, rest, _ := strings.Cut(string(s), name)
	number, _, _ := strings.Cut(rest, "kB")
	kib, _ := strconv.ParseInt(strings.TrimSpace(number), 10, 64)
	return kib << 10
}

// InMemory reports whether the files in dir are held in memory.
func InMemory(dir string) bool {
	var fs unix.Statfs_t
	if unix.Statfs(dir, &fs) != nil {
		return false
	}
	kind := uint32(fs.Type) // its type and sign differ between processors
	return kind == unix.TMPFS_MAGIC || kind == unix.RAMFS_MAGIC
}

// TempDir returns $TMPDIR, or else a directory for temporary files that is on a disk if possible.
func TempDir() string {
	return cmp.Or(os.Getenv("TMPDIR"), firstOnDisk("/tmp", "/var/tmp"))
}

// firstOnDisk returns usual, unless that is in memory and spare can be used and is not.
func firstOnDisk(usual, spare string) string {
	if InMemory(usual) && !InMemory(spare) && unix.Access(spare, unix.W_OK|unix.X_OK) == nil {
		return spare
	}
	return usual
}
