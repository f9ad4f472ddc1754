//go:build !purego

#include "textflag.h"

#define out      DI
#define at       SI
#define pending  R8
#define next     R9
#define distance R10
#define size     R11
#define middle   R12
#define starts   R13
#define ends     R14
#define count    R15

// SAME sets AX to the 16 bits for the bytes from at+offset, with BX at the earlier ones.
#define SAME(offset) \
	MOVOU    offset(at), X0 \
	MOVOU    offset(BX), X1 \
	PCMPEQB  X1, X0         \
	PMOVMSKB X0, AX

// func copyNeighbours(dst, block []byte) (written, rest int)
TEXT ·copyNeighbours(SB), NOSPLIT, $8-64
	MOVQ dst_base+0(FP), out
	MOVQ block_base+24(FP), pending
	MOVQ block_len+32(FP), AX
	ADDQ pending, AX
	MOVQ AX, end-8(SP)
	MOVQ pending, next

	// The first record has no neighbour, so comparing starts after it.
	XORQ at, at

record:
	MOVBLZX (next), size
	MOVBLZX 1(next), AX
	MOVL    size, BX
	ORL     AX, BX
	LEAQ    2(size)(AX*1), size
	TESTB   $0x80, BX
	JNZ     longLengths

sized:
	MOVQ    size, middle
	SHRQ    $1, middle
	ADDQ    next, middle
	ADDQ    size, next
	TESTQ   at, at
	CMOVQEQ next, at
	JZ      recordDone

	// An early record may be longer than twice all before it.
	MOVQ    block_base+24(FP), AX
	ADDQ    distance, AX
	CMPQ    at, AX
	CMOVQCS AX, at

window:
	MOVQ    middle, count
	SUBQ    at, count
	MOVL    $63, AX
	CMPQ    count, AX
	CMOVQGT AX, count
	MOVQ    at, BX
	SUBQ    distance, BX
	SAME(0)
	MOVQ    AX, DX
	SAME(16)
	SHLQ    $16, AX
	ORQ     AX, DX
	SAME(32)
	SHLQ    $32, AX
	ORQ     AX, DX
	SAME(48)
	SHLQ    $48, AX
	ORQ     AX, DX
	XORL    AX, AX
	BTSQ    count, AX
	DECQ    AX
	ANDQ    AX, DX

	// Keep the bits that open six in a row.
	MOVQ DX, AX
	SHRQ $1, AX
	ANDQ AX, DX
	MOVQ DX, AX
	SHRQ $2, AX
	ANDQ AX, DX
	SHRQ $2, AX
	ANDQ AX, DX
	JZ   windowDone
	LEAQ (DX)(DX*1), starts
	NOTQ starts
	ANDQ DX, starts
	MOVQ DX, ends
	SHRQ $1, ends
	NOTQ ends
	ANDQ DX, ends

match:
	TZCNTQ starts, AX // BSF on older processors, with the same result here
	TZCNTQ ends, DX
	LEAQ   (at)(AX*1), CX
	SUBQ   pending, CX    // the literal's length
	CMPQ   CX, $16
	JA     longLiteral
	LEAL   -4(CX*4), BX
	MOVB   BX, (out)
	CMPQ   CX, $1
	SBBQ   $-1, out       // an empty literal has no tag
	MOVOU  (pending), X0
	MOVOU  X0, (out)

copy:
	ADDQ CX, out
	LEAQ 6(at)(DX*1), pending
	SUBL AX, DX
	MOVL distance, AX
	SHLL $8, AX
	LEAL 22(AX)(DX*4), AX     // (length-1)<<2 | 2, then the distance
	MOVL AX, (out)
	ADDQ $3, out
	LEAQ -1(ends), AX
	ANDQ AX, ends
	LEAQ -1(starts), AX
	ANDQ AX, starts
	JNZ  match

windowDone:
	ADDQ count, at
	CMPQ at, middle
	JB   window

recordDone:
	MOVQ size, distance
	CMPQ next, end-8(SP)
	JB   record
	SUBQ dst_base+0(FP), out
	MOVQ out, written+48(FP)
	SUBQ block_base+24(FP), pending
	MOVQ pending, rest+56(FP)
	RET

longLiteral:
	LEAL -1(CX), BX
	CMPQ CX, $60
	JA   lengthBytes
	SHLL $2, BX
	MOVB BX, (out)
	INCQ out
	JMP  literal

lengthBytes:
	MOVB $0xf4, (out)
	MOVW BX, 1(out)
	ADDQ $3, out

literal:
	XORL BX, BX

piece:
	MOVOU (pending)(BX*1), X0
	MOVOU 16(pending)(BX*1), X1
	MOVOU X0, (out)(BX*1)
	MOVOU X1, 16(out)(BX*1)
	ADDQ  $32, BX
	CMPQ  BX, CX
	JB    piece
	JMP   copy

// The size is the sum of two varints and of their own lengths.
longLengths:
	XORL size, size
	XORL BX, BX
	MOVL $2, DX

varint:
	XORL CX, CX

digit:
	MOVBLZX (next)(BX*1), AX
	INCQ    BX
	MOVL    AX, count
	ANDL    $0x7f, AX
	SHLQ    CX, AX
	ADDQ    AX, size
	ADDL    $7, CX
	TESTB   $0x80, count
	JNZ     digit
	DECL    DX
	JNZ     varint
	ADDQ    BX, size
	JMP     sized
