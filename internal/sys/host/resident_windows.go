package host

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

// memoryCounters is PROCESS_MEMORY_COUNTERS.
type memoryCounters struct {
	size, _                    uint32
	peakWorkingSet, workingSet uintptr
	_                          [6]uintptr
}

// Resident returns the process's working set now and at its peak.
func Resident() (now, peak int64) {
	getInfo := windows.NewLazySystemDLL("kernel32.dll").NewProc("K32GetProcessMemoryInfo")
	var counters memoryCounters
	counters.size = uint32(unsafe.Sizeof(counters))
	ok, _, _ := getInfo.Call(uintptr(windows.CurrentProcess()), uintptr(unsafe.Pointer(&counters)), uintptr(counters.size))
	if ok == 0 {
		return 0, 0
	}
	return int64(counters.workingSet), int64(counters.peakWorkingSet)
}
