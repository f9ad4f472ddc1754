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

// EDGES stores the offsets of the bits in the low byte of AX, and shifts it out.
// It stores eight whatever their number, which spares it a branch.
#define EDGES \
	MOVBLZX   AX, DX;          \
	SHRQ      $8, AX;          \
	VPMOVZXBD (R10)(DX*8), Y4; \
	VPADDD    Y6, Y4, Y4;      \
	VPADDD    Y7, Y6, Y6;      \
	VMOVDQU   Y4, (DI);        \
	POPCNTL   DX, DX;          \
	LEAQ      (DI)(DX*4), DI

// func scanAVX2(edges *uint32, text *byte, size int, columns *[16]byte, nonASCII uint64, offsets *[256][8]byte) (count int)
TEXT ·scanAVX2(SB), NOSPLIT, $0-56
	MOVQ edges+0(FP), DI
	MOVQ text+8(FP), SI
	MOVQ size+16(FP), CX
	MOVQ columns+24(FP), AX
	MOVQ nonASCII+32(FP), R8
	MOVQ offsets+40(FP), R10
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
	VPXOR          Y6, Y6, Y6              // offset of the next eight bytes
	MOVQ           $8, AX
	VMOVQ          AX, X7
	VPBROADCASTD   X7, Y7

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

	EDGES; EDGES; EDGES; EDGES; EDGES; EDGES; EDGES; EDGES

	ADDQ $64, BX
	CMPQ BX, CX
	JB   block

	SUBQ edges+0(FP), DI
	SHRQ $2, DI
	MOVQ DI, count+48(FP)
	VZEROUPPER
	RET
