package offheap

// Alloc takes size bytes from the Go heap, which the memory limit of the
// runtime then has to cover.
func Alloc(size int) ([]byte, error) { return make([]byte, size), nil }

// Free leaves the buffer to the garbage collector.
func Free([]byte) {}
