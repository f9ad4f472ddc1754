//go:build !purego

package sortmerge

// prefetch asks for the first bytes of each record, and for length bytes from
// depth on, as far as the record goes. It does not wait for them.
//
//go:noescape
func prefetch(arena []byte, entries []entry, depth, length int)

// prefetchBytes asks for all of data.
//
//go:noescape
func prefetchBytes(data []byte)
