//go:build !purego

package sortmerge

// prefetch asks for the first bytes of each record, and for length bytes from
// depth on, as far as the record goes. It does not wait for them.
//
//go:noescape
func prefetch(arena []byte, entries []entry, depth, length int)

// prefetchRecords asks for whole records, or as much of a long one as it takes for the
// processor to go on by itself. There must be one.
//
//go:noescape
func prefetchRecords(arena []byte, entries []entry)

// prefetchBytes asks for all of data.
//
//go:noescape
func prefetchBytes(data []byte)
