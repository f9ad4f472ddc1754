package parquet

import (
	"encoding/binary"
	"unsafe"
)

func snappyRun(dst, src []byte, d int) (end, used int) { return snappyRunGo(dst, src, d) }

func unpack(dst []uint32, src []byte, bit, width int) uint32 { return unpackGo(dst, src, bit, width) }

func widenInts(dst []int64, src []byte) {
	for i := range dst {
		dst[i] = int64(int32(binary.LittleEndian.Uint32(src[4*i:])))
	}
}

// copyWords fills dst from little-endian words.
func copyWords[T int64 | float64](dst []T, src []byte) {
	raw := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(dst))), 8*len(dst))
	copy(raw, src)
	if binary.NativeEndian.Uint16([]byte{1, 0}) != 1 {
		for i := 0; i < len(raw); i += 8 {
			binary.NativeEndian.PutUint64(raw[i:], binary.LittleEndian.Uint64(raw[i:]))
		}
	}
}
