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
	status, err := os.ReadFile("/proc/self/status")
	if err != nil {
		return 0, 0
	}
	bytesOf := func(name string) int64 {
		_, rest, _ := strings.Cut(string(status), name)
		number, _, _ := strings.Cut(rest, "kB")
		kib, _ := strconv.ParseInt(strings.TrimSpace(number), 10, 64)
		return kib << 10
	}
	return bytesOf("VmRSS:"), bytesOf("VmHWM:")
}

// ImageBytes returns how much of the program and its libraries can become
// resident. That is all that is mapped, used or not: on a fault the kernel maps
// the neighbouring pages too, megabytes at a time on some file systems.
func ImageBytes() int64 {
	maps, err := os.ReadFile("/proc/self/maps")
	if err != nil {
		return typicalImageBytes
	}
	return mappedFileBytes(string(maps))
}

// mappedFileBytes adds up the readable mappings of files, in lines of the form
// "start-end perms offset device inode path".
func mappedFileBytes(maps string) (total int64) {
	for line := range strings.Lines(maps) {
		fields := strings.Fields(line)
		if len(fields) < 6 || fields[1][0] != 'r' || fields[4] == "0" {
			continue
		}
		from, to, _ := strings.Cut(fields[0], "-")
		start, _ := strconv.ParseUint(from, 16, 64)
		end, _ := strconv.ParseUint(to, 16, 64)
		total += int64(end - start)
	}
	return total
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
