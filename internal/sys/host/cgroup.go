package host

import (
	"io/fs"
	"path"
	"strconv"
	"strings"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// memoryHigh returns the least memory.high of the process's cgroup and of those
// above it, in the file tree root. Only version 2 of cgroups has that limit.
func memoryHigh(root fs.FS) (uint64, error) {
	groups, err := fs.ReadFile(root, "proc/self/cgroup")
	if err != nil {
		return 0, err
	}
	mounts, err := fs.ReadFile(root, "proc/self/mountinfo")
	if err != nil {
		return 0, err
	}
	_, own, found := strings.Cut("\n"+string(groups), "\n0::")
	if !found {
		return 0, memlimit.ErrNoLimit
	}
	own, _, _ = strings.Cut(own, "\n")

	var limits []memlimit.Provider
	for mount := range strings.Lines(string(mounts)) {
		// A mount may show only a part of the hierarchy, as it does in a container.
		const topField, pointField = 3, 4
		fields := strings.Fields(mount)
		if !strings.Contains(mount, " - cgroup2 ") || len(fields) <= pointField {
			continue
		}
		top, point := unescapeMount.Replace(fields[topField]), unescapeMount.Replace(fields[pointField])
		below, shown := strings.CutPrefix(own+"/", strings.TrimSuffix(top, "/")+"/")
		if !shown || strings.HasPrefix(below, "../") {
			continue
		}
		for dir := path.Clean(below); ; dir = path.Dir(dir) {
			limits = append(limits, limitIn(root, path.Join(".", point, dir, "memory.high")))
			if dir == "." || dir == "/" {
				break
			}
		}
	}
	return uint64(leastOf(limits...)), nil
}

var unescapeMount = strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\134`, `\`)

// limitIn reads a file that holds a number, or "max", which is an error like any other.
func limitIn(root fs.FS, name string) memlimit.Provider {
	return func() (uint64, error) {
		text, err := fs.ReadFile(root, name)
		if err != nil {
			return 0, err
		}
		return strconv.ParseUint(strings.TrimSpace(string(text)), 10, 63)
	}
}
