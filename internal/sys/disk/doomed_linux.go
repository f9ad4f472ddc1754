package disk

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/unix"
)

// quickToFree is as much as the kernel frees in a few hundredths of a second.
const quickToFree = 128 << 20

// startHeir starts cat with the descriptors of the doomed files. Its input ends
// with this process, so it is the last to close them.
func startHeir() {
	heir, total := exec.Command("cat"), int64(0)
	bequeath := func(f *os.File) {
		// On a network file system, an open file would keep its directory from being removed.
		if isOn(f, unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.TMPFS_MAGIC, unix.OVERLAYFS_SUPER_MAGIC) {
			heir.ExtraFiles, total = append(heir.ExtraFiles, f), total+sizeOf(f)
		}
	}
	for f := range doomed.files {
		bequeath(f)
	}
	const halfTheUsualLimit = 512
	for _, path := range stagedPaths(min(MaxOpenFiles()/4, halfTheUsualLimit)) {
		if f, err := os.Open(path); err == nil {
			defer f.Close()
			bequeath(f)
		}
	}
	if total <= quickToFree {
		return
	}
	end, lifeline, err := os.Pipe()
	if err != nil {
		return
	}
	defer end.Close()
	// In a group of its own, it outlives a second Ctrl-C.
	heir.Stdin, heir.SysProcAttr = end, &syscall.SysProcAttr{Setpgid: true}
	if heir.Start() != nil {
		lifeline.Close()
		return
	}
	doomed.lifeline = lifeline
}

func stagedPaths(most int) (paths []string) {
	for dir := range doomed.dirs {
		_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
			if len(paths) == most {
				return fs.SkipAll
			}
			if err == nil && entry.Type().IsRegular() {
				paths = append(paths, path)
			}
			return nil
		})
	}
	return paths
}

// shrinkInSteps frees most of a large file, unless an heir takes it meanwhile.
func shrinkInSteps(f *os.File) {
	// XFS, for one, would first write out the part that stays.
	if !isOn(f, unix.EXT4_SUPER_MAGIC, unix.TMPFS_MAGIC) {
		return
	}
	for size := sizeOf(f) - quickToFree; size > 0 && !hasHeir(); size -= quickToFree {
		_ = f.Truncate(size) // closing frees whatever is left
	}
}

func hasHeir() bool {
	doomed.Lock()
	defer doomed.Unlock()
	return doomed.lifeline != nil
}

func sizeOf(f *os.File) int64 {
	info, err := f.Stat()
	if err != nil {
		return 0
	}
	return info.Size()
}
