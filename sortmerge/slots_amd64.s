//go:build !purego

#include "textflag.h"

// func prefetchSlots(slots []byte, slotSize uintptr, mask uint64, hashes []uint64)
TEXT ·prefetchSlots(SB), NOSPLIT, $0-64
	MOVQ slots_base+0(FP), DI
	MOVQ slotSize+24(FP), R8
	MOVQ mask+32(FP), R9
	MOVQ hashes_base+40(FP), SI
	MOVQ hashes_len+48(FP), CX
	LEAQ 15(DI)(R8*1), DX

slot:
	MOVQ       -8(SI)(CX*8), AX
	ANDQ       R9, AX
	IMULQ      R8, AX
	PREFETCHT0 (DI)(AX*1)
	PREFETCHT0 (DX)(AX*1)
	DECQ       CX
	JNZ        slot
	RET
