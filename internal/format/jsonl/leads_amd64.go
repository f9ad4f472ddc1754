//go:build !purego

package jsonl

// follow is followPortable, sixteen bytes at a time.
//
//go:noescape
func follow(leads []lead, data []byte, values *[maxLeads]found, slot, at int) (nextSlot, next, count int, led bool)
