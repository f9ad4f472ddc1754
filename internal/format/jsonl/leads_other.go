//go:build !amd64 || purego

package jsonl

func follow(leads []lead, data []byte, values *[maxFound]found, slot, at int, lines bool) (nextSlot, next, count int, led bool) {
	return followPortable(leads, data, values, slot, at, lines)
}
