package disk

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
)

// The kernel takes seconds to free gigabytes of a deleted file, and whoever
// closes it last must wait for that, even a process that is exiting.

// quickToFree is as much as the kernel frees in a few hundredths of a second.
const quickToFree = 128 << 20

// doomed lists what the process would delete if it were stopped now.
var doomed = struct {
	sync.Mutex
	files    map[*os.File]bool
	dirs     map[string]bool
	lifeline *os.File // open from the hand-over until the process ends
}{files: map[*os.File]bool{}, dirs: map[string]bool{}}

func setDoomed[K comparable](list map[K]bool, key K, is bool) {
	doomed.Lock()
	defer doomed.Unlock()
	if list[key] = true; !is {
		delete(list, key)
	}
}

// HandOver lets a process that is about to stop do so at once. If its temporary
// files and staged outputs are large, it starts cat with their descriptors, which
// ends when this process has, and so is the last to close them. Where that fails,
// stopping only takes longer.
func HandOver() {
	doomed.Lock()
	defer doomed.Unlock()
	heir, total := exec.Command("cat"), int64(0)
	bequeath := func(f *os.File) {
		heir.ExtraFiles, total = append(heir.ExtraFiles, f), total+sizeOf(f)
	}
	for f := range doomed.files {
		bequeath(f)
	}
	for _, path := range doomedPaths(min(MaxOpenFiles()/4, 4096)) {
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
	if heir.Stdin = end; heir.Start() != nil {
		lifeline.Close()
		return
	}
	doomed.lifeline = lifeline
}

func doomedPaths(most int) (paths []string) {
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

func sizeOf(f *os.File) int64 {
	info, err := f.Stat()
	if err != nil {
		return 0
	}
	return info.Size()
}

func handedOver() bool {
	doomed.Lock()
	defer doomed.Unlock()
	return doomed.lifeline != nil
}

// Discard closes a file from [Temp]. It frees a large one in steps, between
// which a [HandOver] can take the rest.
func (f *File) Discard() {
	for size := sizeOf(f.os) - quickToFree; size > 0 && !handedOver(); size -= quickToFree {
		_ = f.os.Truncate(size) // closing frees whatever is left
	}
	setDoomed(doomed.files, f.os, false)
	_ = f.Close() // nothing in it is needed any more, so nothing can be lost
}
