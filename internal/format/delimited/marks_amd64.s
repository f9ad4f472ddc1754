//go:build !purego

#include "textflag.h"

// MATCH leaves in mask one bit for each of 32 bytes that equals Y0, Y1 or Y2.
#define MATCH(offset, mask) \
	VMOVDQU   offset(SI)(BX*1), Y3; \
	VPCMPEQB  Y3, Y0, Y4;           \
	VPCMPEQB  Y3, Y1, Y5;           \
	VPCMPEQB  Y3, Y2, Y3;           \
	VPOR      Y4, Y5, Y4;           \
	VPOR      Y4, Y3, Y3;           \
	VPMOVMSKB Y3, mask

// TAKE moves the lowest bit of AX to the list, as an offset. With no bit left
// it writes rubbish past the list's end, which is cheaper than a branch.
#define TAKE(offset) \
	TZCNTQ AX, DX; \
	BLSRQ  AX, AX; \
	ADDL   BX, DX; \
	MOVW   DX, offset(DI)

// func markAVX2(marks *uint16, text *byte, blocks int, a, b byte) int
TEXT ·markAVX2(SB), NOSPLIT, $0-40
	MOVQ         marks+0(FP), DI
	MOVQ         text+8(FP), SI
	MOVQ         blocks+16(FP), CX
	MOVBLZX      a+24(FP), AX
	VMOVD        AX, X0
	VPBROADCASTB X0, Y0
	MOVBLZX      b+25(FP), AX
	VMOVD        AX, X1
	VPBROADCASTB X1, Y1
	MOVL         $10, AX
	VMOVD        AX, X2
	VPBROADCASTB X2, Y2
	XORL         BX, BX

block:
	MATCH(0, AX)
	MATCH(32, DX)
	SHLQ    $32, DX
	ORQ     DX, AX
	POPCNTQ AX, DX
	LEAQ    (DI)(DX*2), R8

take:
	TAKE(0)
	TAKE(2)
	TAKE(4)
	TAKE(6)
	TAKE(8)
	TAKE(10)
	TAKE(12)
	TAKE(14)
	TAKE(16)
	TAKE(18)
	ADDQ  $20, DI
	TESTQ AX, AX
	JNZ   take

	MOVQ R8, DI
	ADDQ $64, BX
	DECQ CX
	JNZ  block

	SUBQ marks+0(FP), DI
	SHRQ $1, DI
	MOVQ DI, ret+32(FP)
	VZEROUPPER
	RET
