//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// lengths has, for each length, the key of so many zero bytes.
#define LENGTH(n) DATA lengths<>+(16*n+15)(SB)/1, $(n+1)
LENGTH(0); LENGTH(1); LENGTH(2); LENGTH(3); LENGTH(4); LENGTH(5); LENGTH(6); LENGTH(7)
LENGTH(8); LENGTH(9); LENGTH(10); LENGTH(11); LENGTH(12); LENGTH(13); LENGTH(14); LENGTH(15)
GLOBL lengths<>(SB), RODATA|NOPTR, $256

// unshuffle puts eight hashes in the order of their keys.
DATA unshuffle<>(SB)/8, $0x0703060205010400
GLOBL unshuffle<>(SB), RODATA|NOPTR, $8

// PRODUCTS leaves the two products of the hash for each of two keys.
#define PRODUCTS(at, y) \
	VPADDD   at(SI), Y8, y; \
	VPSRLQ   $32, y, Y4;    \
	VPMULUDQ Y4, y, y

// SUMS adds up the products of the four keys in a and b, into a.
#define SUMS(a, b) \
	VPUNPCKHQDQ b, a, Y4; \
	VPUNPCKLQDQ b, a, a;  \
	VPADDQ      Y4, a, a

// COMPARE clears the zero flag unless the slot at AX holds the key in X1.
#define COMPARE \
	VPXOR  (DI)(AX*1), X1, X0; \
	VPTEST X0, X0

// func loadKeysAVX2(keys []slotKey, text []byte, spans []Span) int
TEXT ·loadKeysAVX2(SB), NOSPLIT, $0-80
	MOVQ keys_base+0(FP), DI
	MOVQ keys_len+8(FP), CX
	MOVQ text_base+24(FP), SI
	MOVQ text_cap+40(FP), R8
	MOVQ spans_base+48(FP), R9
	LEAQ ·inlineBytes(SB), R10
	LEAQ lengths<>(SB), R11
	SUBQ $16, R8               // the last start
	XORL BX, BX
	JMP  more

	PCALIGN $64

key:
	MOVL    (R9)(BX*8), AX
	MOVL    4(R9)(BX*8), DX
	SUBL    AX, DX
	CMPL    DX, $const_maxInline
	JA      done
	CMPQ    AX, R8
	JG      done
	SHLL    $4, DX
	VMOVDQU (SI)(AX*1), X0
	VPAND   (R10)(DX*1), X0, X0
	VPOR    (R11)(DX*1), X0, X0
	VMOVDQU X0, (DI)
	ADDQ    $16, DI
	INCQ    BX

more:
	CMPQ BX, CX
	JB   key

done:
	MOVQ BX, ret+72(FP)
	RET

// func homeSlotsAVX2(slots *slotArray, seed *hashSeed, keys *[batchLen]slotKey, offsets *[batchLen]uint32)
TEXT ·homeSlotsAVX2(SB), NOSPLIT, $0-32
	MOVQ           slots+0(FP), DX
	MOVQ           seed+8(FP), AX
	MOVQ           keys+16(FP), SI
	MOVQ           offsets+24(FP), R10
	VBROADCASTI128 (AX), Y8
	MOVL           $const_hashSpread, AX
	VMOVD          AX, X9
	VPBROADCASTD   X9, Y9
	VPBROADCASTD   slotArray_count(DX), Y10
	VPCMPEQD       Y0, Y0, Y0
	VPADDD         Y0, Y10, Y10             // the mask of an index
	VPBROADCASTD   slotArray_size(DX), Y11
	VPMOVZXBD      unshuffle<>(SB), Y12
	XORL           CX, CX

hash:
	PRODUCTS(0, Y0)
	PRODUCTS(32, Y1)
	PRODUCTS(64, Y2)
	PRODUCTS(96, Y3)
	SUMS(Y0, Y1)
	SUMS(Y2, Y3)
	VSHUFPS $0xdd, Y2, Y0, Y1
	VSHUFPS $0x88, Y2, Y0, Y0
	VPXOR   Y1, Y0, Y0
	VPMULLD Y9, Y0, Y0
	VPSRLD  $15, Y0, Y1
	VPXOR   Y1, Y0, Y0
	VPAND   Y10, Y0, Y0
	VPMULLD Y11, Y0, Y0
	VPERMD  Y0, Y12, Y0
	VMOVDQU Y0, (R10)(CX*4)
	ADDQ    $128, SI
	ADDL    $8, CX
	CMPL    CX, $const_batchLen
	JB      hash
	VZEROUPPER
	RET

// func findSlotsAVX2(slots *slotArray, keys *[batchLen]slotKey, offsets, next *[batchLen]uint32) (missing uint64)
TEXT ·findSlotsAVX2(SB), NOSPLIT, $0-40
	MOVQ  slots+0(FP), AX
	MOVQ  keys+8(FP), SI
	MOVQ  offsets+16(FP), R10
	MOVQ  next+24(FP), R13
	MOVQ  slotArray_base(AX), DI
	MOVL  slotArray_size(AX), R8
	MOVL  slotArray_count(AX), R9
	IMULL R8, R9                  // the end of the slots
	LEAQ  -1(DI)(R8*1), BX        // the last byte of the first slot
	XORL  R11, R11
	XORL  R12, R12
	XORL  CX, CX                  // twice the number of the key

	PCALIGN $64

key:
	// Prefetches that came all at once would have to wait for each other.
	MOVL       (R13)(CX*2), DX
	PREFETCHT0 (DI)(DX*1)
	PREFETCHT0 (BX)(DX*1)

	MOVL    (R10)(CX*2), AX
	VMOVDQU (SI)(CX*8), X1
	COMPARE
	JNZ     other

noted:
	ADDL $2, CX
	CMPL CX, $(2*const_batchLen)
	JB   key
	MOVQ R12, missing+32(FP)
	RET

other:
	CMPQ    slotKey_second(DI)(AX*1), $0
	JEQ     absent
	ADDL    R8, AX
	CMPL    AX, R9
	CMOVLEQ R11, AX
	COMPARE
	JNZ     other
	MOVL    AX, (R10)(CX*2)
	JMP     noted

absent:
	MOVL $const_noSlot, (R10)(CX*2)
	MOVL CX, AX
	SHRL $1, AX
	BTSQ AX, R12
	JMP  noted
