//go:build !purego

#include "textflag.h"

// func prefetch(arena []byte, entries []entry, depth, length int)
TEXT ·prefetch(SB), NOSPLIT, $0-64
	MOVQ  arena_base+0(FP), DI
	MOVQ  entries_base+24(FP), SI
	MOVQ  entries_len+32(FP), CX
	MOVQ  depth+48(FP), R8
	MOVQ  length+56(FP), R9
	ADDQ  R8, R9
	TESTQ CX, CX
	JZ    done

record:
	MOVL    8(SI), AX  // offset
	MOVL    12(SI), BX // size
	ADDQ    DI, AX
	CMPQ    BX, R9
	CMOVQGT R9, BX     // the end of what is wanted

	// The start, and three points no more than a cache line apart if length is at most 128.
	LEAQ       (BX)(R8*1), DX
	SHRQ       $1, DX
	PREFETCHT0 (AX)
	PREFETCHT0 (AX)(R8*1)
	PREFETCHT0 (AX)(DX*1)
	PREFETCHT0 -1(AX)(BX*1)

	ADDQ $16, SI
	DECQ CX
	JNZ  record

done:
	RET

// func prefetchRecords(arena []byte, entries []entry)
TEXT ·prefetchRecords(SB), NOSPLIT, $0-48
	MOVQ arena_base+0(FP), DI
	MOVQ entries_base+24(FP), SI
	MOVQ entries_len+32(FP), CX
	MOVL $512, R9

record:
	MOVL       8(SI), AX  // offset
	MOVL       12(SI), BX // size
	ADDQ       DI, AX
	PREFETCHT0 (AX)
	CMPL       BX, $128
	JA         long
	PREFETCHT0 -1(AX)(BX*1)
	SHRL       $1, BX
	PREFETCHT0 (AX)(BX*1)

asked:
	ADDQ $16, SI
	DECQ CX
	JNZ  record
	RET

long:
	CMPL    BX, R9
	CMOVLHI R9, BX

lines:
	PREFETCHT0 -1(AX)(BX*1)
	PREFETCHT0 -65(AX)(BX*1)
	SUBL       $128, BX
	CMPL       BX, $64
	JGT        lines
	PREFETCHT0 -1(AX)(BX*1)
	JMP        asked

// func prefetchBytes(data []byte)
TEXT ·prefetchBytes(SB), NOSPLIT, $0-24
	MOVQ data_base+0(FP), AX
	MOVQ data_len+8(FP), CX

lines:
	PREFETCHT0 (AX)
	PREFETCHT0 64(AX)
	PREFETCHT0 128(AX)
	PREFETCHT0 192(AX)
	ADDQ       $256, AX
	SUBQ       $256, CX
	JGT        lines
	RET
