//go:build !purego

#include "textflag.h"

// UNLISTED sets a bit in mask for each of 32 bytes that columns does not list.
// A shuffle gives zero for a byte above 0x7f, so those are never listed.
#define UNLISTED(offset, mask) \
	VMOVDQU   offset(SI)(BX*1), Y4; \
	VPSHUFB   Y4, Y0, Y5;           \
	VPSRLW    $4, Y4, Y4;           \
	VPAND     Y2, Y4, Y4;           \
	VPSHUFB   Y4, Y1, Y4;           \
	VPAND     Y4, Y5, Y4;           \
	VPCMPEQB  Y3, Y4, Y4;           \
	VPMOVMSKB Y4, mask

// EDGE stores the offset of the lowest bit of AX, and clears that bit.
#define EDGE(slot) \
	TZCNTQ AX, DX; \
	BLSRQ  AX, AX; \
	ADDL   BX, DX; \
	MOVL   DX, (4*slot)(R11)

#define FOUR_EDGES(slot) EDGE(slot); EDGE((slot+1)); EDGE((slot+2)); EDGE((slot+3))

// func scanAVX2(edges *uint32, text *byte, size int, columns *[16]byte, nonASCII uint64) (count int)
TEXT ·scanAVX2(SB), NOSPLIT, $0-48
	MOVQ edges+0(FP), DI
	MOVQ text+8(FP), SI
	MOVQ size+16(FP), CX
	MOVQ columns+24(FP), AX
	MOVQ nonASCII+32(FP), R8
	NOTQ R8                  // turns unlisted bytes into members
	XORQ BX, BX              // offset of the block
	XORQ R9, R9              // 1 if the previous block ended inside a run

	VBROADCASTI128 (AX), Y0
	MOVQ           $0x8040201008040201, AX
	VMOVQ          AX, X1
	VPBROADCASTQ   X1, Y1                  // a byte's row, as a bit
	MOVQ           $0x0f, AX
	VMOVQ          AX, X2
	VPBROADCASTB   X2, Y2
	VPXOR          Y3, Y3, Y3

block:
	UNLISTED(0, AX)
	UNLISTED(32, DX)
	SHLQ $32, DX
	ORQ  DX, AX
	XORQ R8, AX

	// An edge is a byte that differs from the one before it.
	LEAQ (R9)(AX*2), DX
	MOVQ AX, R9
	SHRQ $63, R9
	XORQ DX, AX

	MOVQ    DI, R11
	POPCNTQ AX, R10
	LEAQ    (DI)(R10*4), DI

	// Prose rarely has more than 32 edges in a block. Storing that many, needed
	// or not, is cheaper than a mispredicted branch.
	TESTQ AX, AX
	JZ    next

edges:
	FOUR_EDGES(0)
	FOUR_EDGES(4)
	FOUR_EDGES(8)
	FOUR_EDGES(12)
	FOUR_EDGES(16)
	FOUR_EDGES(20)
	FOUR_EDGES(24)
	FOUR_EDGES(28)
	ADDQ  $128, R11
	TESTQ AX, AX
	JNZ   edges

next:
	ADDQ $64, BX
	CMPQ BX, CX
	JB   block

	SUBQ edges+0(FP), DI
	SHRQ $2, DI
	MOVQ DI, count+40(FP)
	VZEROUPPER
	RET
