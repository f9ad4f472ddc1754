package host

import (
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// stripe is the most of the program that one fault maps, once it is being shed.
const stripe = 64 << 10

// A mapping is a readable stretch of a file in this process's address space.
type mapping struct {
	start, end uintptr
	clean      bool // read-only and never written, so the file can give every page back
}

// ImageBytes returns how much of the program and its libraries can become
// resident. That is all that is mapped, used or not: on a fault the kernel maps
// the neighbouring pages too, megabytes at a time on some file systems.
func ImageBytes() (total int64) {
	maps, err := os.ReadFile("/proc/self/maps")
	if err != nil {
		return typicalImageBytes
	}
	for _, m := range fileMappings(string(maps)) {
		total += int64(m.end - m.start)
	}
	return total
}

// ShedImage unmaps the pages of the program and its libraries, so that only
// those still in use come back. They stay in the page cache. It returns a
// function that does so again if more than limit bytes have come back, and says how many had.
func ShedImage(limit int64) (again func() (resident int64)) {
	smaps, _ := os.ReadFile("/proc/self/smaps")
	mappings := fileMappings(string(smaps))
	eachClean := func(do func(m mapping)) {
		for _, m := range mappings {
			if m.clean {
				do(m)
			}
		}
	}
	// A fault maps no neighbour beyond its own mapping, and a flag that differs
	// cuts a mapping in two. This flag means nothing for pages of a file.
	eachClean(func(m mapping) {
		for at := m.start + stripe; at < m.end; at += 2 * stripe {
			advise(at, min(at+stripe, m.end), unix.MADV_DONTDUMP)
		}
	})
	shed := func(m mapping) { advise(m.start, m.end, unix.MADV_DONTNEED) }
	eachClean(shed)
	return func() int64 {
		resident := readStatus().bytes("RssFile:")
		if resident > limit {
			eachClean(shed)
		}
		return resident
	}
}

// advise ignores a refusal, which only leaves the pages where they are.
func advise(start, end uintptr, advice int) {
	_, _, _ = unix.Syscall(unix.SYS_MADVISE, start, end-start, uintptr(advice))
}

// fileMappings reads lines of the form "start-end perms offset device inode path".
// Only smaps follows each with the line that shows it to be clean.
func fileMappings(maps string) (mappings []mapping) {
	readOnly := false
	for line := range strings.Lines(maps) {
		fields := strings.Fields(line)
		if len(fields) == 3 && fields[0] == "Anonymous:" && readOnly {
			mappings[len(mappings)-1].clean = fields[1] == "0"
		}
		if len(fields) < 5 || strings.HasSuffix(fields[0], ":") {
			continue
		}
		readOnly = false
		if perms, inode := fields[1], fields[4]; perms[0] == 'r' && inode != "0" {
			from, to, _ := strings.Cut(fields[0], "-")
			start, _ := strconv.ParseUint(from, 16, 64)
			end, _ := strconv.ParseUint(to, 16, 64)
			mappings, readOnly = append(mappings, mapping{start: uintptr(start), end: uintptr(end)}), perms[1] == '-'
		}
	}
	return mappings
}
