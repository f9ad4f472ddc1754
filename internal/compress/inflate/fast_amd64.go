//go:build !purego

package inflate

import "golang.org/x/sys/cpu"

func fastestLoop() loop {
	if cpu.X86.HasAVX2 && cpu.X86.HasBMI2 {
		return loopAVX2
	}
	return portableLoop
}

//go:noescape
func loopAVX2(d *decoder, out []byte, at int) int
