package offheap

import "golang.org/x/sys/unix"

// adviseHugePages spares random access its TLB misses. Only aligned stretches
// inside the mapping become huge pages, so it never costs more than its size.
func adviseHugePages(buf []byte) {
	if len(buf) >= HugePage {
		_ = unix.Madvise(buf, unix.MADV_HUGEPAGE) // only advice
	}
}
