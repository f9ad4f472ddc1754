package disk

import (
	"os"
	"sync"
)

// doomed lists what the process would delete if it were stopped now. The kernel
// takes seconds to free gigabytes of a deleted file, and whoever closes it last
// must wait for that, even a process that is exiting.
var doomed = struct {
	sync.Mutex
	files    map[*os.File]bool
	dirs     map[string]bool
	lifeline *os.File // of the heir, open until the process ends
}{files: map[*os.File]bool{}, dirs: map[string]bool{}}

func setDoomed[K comparable](list map[K]bool, key K, is bool) {
	doomed.Lock()
	defer doomed.Unlock()
	if is {
		list[key] = true
	} else {
		delete(list, key)
	}
}

// HandOver calls stop, and lets the process then end at once. If its temporary
// files and staged outputs are large, it leaves closing them to an heir. Where
// that cannot be done, ending only takes longer.
func HandOver(stop func()) {
	doomed.Lock() // or the run that stop ends would start freeing them
	defer doomed.Unlock()
	stop()
	startHeir()
}

// Discard closes a file from [Temp].
func (f *File) Discard() {
	shrinkInSteps(f.os)
	setDoomed(doomed.files, f.os, false)
	_ = f.Close() // nothing in it is needed any more, so nothing can be lost
}
