//go:build !amd64 || purego

package jsonl

func follow(leads []lead, data []byte, values *[maxLeads]found, slot, at int) (nextSlot, next, count int, led bool) {
	return followPortable(leads, data, values, slot, at)
}
