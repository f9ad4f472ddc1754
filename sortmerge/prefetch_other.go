//go:build !amd64 || purego

package sortmerge

import "runtime"

// prefetch touches the start of each record, and the end of length bytes from
// depth on. The loads do not depend on each other, so many are under way at once.
func prefetch(arena []byte, entries []entry, depth, length int) {
	var sum byte
	for _, e := range entries {
		sum += arena[e.offset] + arena[int(e.offset)+min(int(e.size), depth+length)-1]
	}
	runtime.KeepAlive(sum)
}

func prefetchRecords(arena []byte, entries []entry) { prefetch(arena, entries, 0, 128) }

// prefetchBytes does nothing: a lone load would only wait for its data.
func prefetchBytes([]byte) {}
