//go:build !purego

package parquet

import "golang.org/x/sys/cpu"

func snappyRun(dst, src []byte, d int) (end, used int) {
	if !cpu.X86.HasAVX2 {
		return snappyRunGo(dst, src, d)
	}
	return snappyRunAVX2(dst, src, d)
}

func unpack(dst []uint32, src []byte, bit, width int) (greatest uint32) {
	const widest = 25 // which four bytes hold, from any bit of the first
	groups := len(dst) / 8
	if !cpu.X86.HasAVX2 || width > widest || groups == 0 {
		return unpackGo(dst, src, bit, width)
	}
	_ = src[:groups*width+32]
	greatest = unpackAVX2(&dst[0], &src[:1][0], groups, bit, width)
	return max(greatest, unpackGo(dst[8*groups:], src[groups*width:], bit, width))
}

func widenInts(dst []int64, src []byte) {
	done := 0
	if cpu.X86.HasAVX2 && len(dst) >= 4 {
		done = len(dst) &^ 3
		widenIntsAVX2(&dst[0], &src[:4*done][0], done)
	}
	widenIntsGo(dst[done:], src[4*done:])
}

//go:noescape
func snappyRunAVX2(dst, src []byte, d int) (end, used int)

// unpackAVX2 unpacks groups of eight values. It reads up to 32 bytes from the start of each.
//
//go:noescape
func unpackAVX2(dst *uint32, src *byte, groups, bit, width int) uint32

//go:noescape
func widenIntsAVX2(dst *int64, src *byte, n int)
