//go:build !purego

package jsonl

import "golang.org/x/sys/cpu"

func follow(leads []lead, data []byte, values *[maxFound]found, slot, at int, lines bool) (nextSlot, next, count int, led bool) {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasBMI1 {
		return followPortable(leads, data, values, slot, at, lines)
	}
	return followAVX2(leads, data, values, slot, at, lines)
}

//go:noescape
func followAVX2(leads []lead, data []byte, values *[maxFound]found, slot, at int, lines bool) (nextSlot, next, count int, led bool)
