package offheap

import "golang.org/x/sys/unix"

const hugePage = 2 << 20

// adviseHugePages spares random access its TLB misses. Only aligned stretches
// inside the mapping become huge pages, so it never costs more than its size.
func adviseHugePages(buf []byte) {
	if len(buf) >= hugePage {
		_ = unix.Madvise(buf, unix.MADV_HUGEPAGE) // only advice
	}
}

func dropHugePages(unused []byte) {
	_ = unix.Madvise(unused, unix.MADV_NOHUGEPAGE) // or the kernel would fill them in again
	_ = unix.Madvise(unused, unix.MADV_DONTNEED)
}
