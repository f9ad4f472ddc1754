//go:build !amd64 || purego

package parquet

func snappyRun(dst, src []byte, d int) (end, used int) { return snappyRunGo(dst, src, d) }

func unpack(dst []uint32, src []byte, bit, width int) uint32 { return unpackGo(dst, src, bit, width) }

func widenInts(dst []int64, src []byte) { widenIntsGo(dst, src) }
