//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// func differingBitsAVX2(entries []entry) uint64
TEXT ·differingBitsAVX2(SB), NOSPLIT, $0-32
	MOVQ         entries_base+0(FP), SI
	MOVQ         entries_len+8(FP), CX
	VPBROADCASTQ (SI), Y0
	VPXOR        Y1, Y1, Y1

eight:
	VPXOR (SI), Y0, Y2
	VPXOR 32(SI), Y0, Y3
	VPXOR 64(SI), Y0, Y4
	VPXOR 96(SI), Y0, Y5
	VPOR  Y2, Y3, Y2
	VPOR  Y4, Y5, Y4
	VPOR  Y2, Y4, Y2
	VPOR  Y2, Y1, Y1
	ADDQ  $128, SI
	SUBQ  $8, CX
	JNZ   eight

	VEXTRACTI128 $1, Y1, X2
	VPOR         X2, X1, X1
	VMOVQ        X1, ret+24(FP)
	VZEROUPPER
	RET

// DIGITS takes those of four entries, in the order 0, 2, 1, 3.
#define DIGITS(offset, to) \
	VMOVDQU     offset(SI), Y0          \
	VPUNPCKLQDQ (offset+32)(SI), Y0, Y0 \
	VPSRLVQ     Y8, Y0, to              \
	VPSRLVQ     Y9, Y0, Y1              \
	VPSRLVQ     Y10, Y0, Y2             \
	VPSRLVQ     Y11, Y0, Y3             \
	VPAND       Y12, to, to             \
	VPAND       Y13, Y1, Y1             \
	VPAND       Y14, Y2, Y2             \
	VPAND       Y15, Y3, Y3             \
	VPOR        Y1, to, to              \
	VPOR        Y3, Y2, Y2              \
	VPOR        Y2, to, to

// func takeDigitsAVX2(values []uint16, entries []entry, d *digit)
TEXT ·takeDigitsAVX2(SB), NOSPLIT, $0-56
	MOVQ         values_base+0(FP), DI
	MOVQ         entries_base+24(FP), SI
	MOVQ         entries_len+32(FP), CX
	MOVQ         d+48(FP), AX
	VPBROADCASTQ digit_shift(AX), Y8
	VPBROADCASTQ (digit_shift+8)(AX), Y9
	VPBROADCASTQ (digit_shift+16)(AX), Y10
	VPBROADCASTQ (digit_shift+24)(AX), Y11
	VPBROADCASTQ digit_mask(AX), Y12
	VPBROADCASTQ (digit_mask+8)(AX), Y13
	VPBROADCASTQ (digit_mask+16)(AX), Y14
	VPBROADCASTQ (digit_mask+24)(AX), Y15

eight:
	DIGITS(0, Y4)
	DIGITS(64, Y5)

	// The low half then has 0, 2, 4, 6 in 32 bits each, and the high half 1, 3, 5, 7.
	VPACKUSDW    Y5, Y4, Y4
	VEXTRACTI128 $1, Y4, X5
	VPSLLD       $16, X5, X5
	VPOR         X5, X4, X4
	VMOVDQU      X4, (DI)
	ADDQ         $128, SI
	ADDQ         $16, DI
	SUBQ         $8, CX
	JNZ          eight
	VZEROUPPER
	RET

// func sumCountsAVX2(counts []uint32) int
TEXT ·sumCountsAVX2(SB), NOSPLIT, $0-32
	MOVQ  counts_base+0(FP), SI
	MOVQ  counts_len+8(FP), CX
	VPXOR Y0, Y0, Y0 // the sum so far
	VPXOR Y1, Y1, Y1 // the largest
	VPXOR Y6, Y6, Y6

eight:
	VMOVDQU    (SI), Y2
	VPMAXUD    Y2, Y1, Y1
	VPSLLDQ    $4, Y2, Y3
	VPADDD     Y2, Y3, Y3
	VPSLLDQ    $8, Y3, Y4
	VPADDD     Y4, Y3, Y3
	VPSHUFD    $0xff, Y3, Y4       // the sum of each half
	VPERM2I128 $0x01, Y4, Y4, Y5
	VPADDD     Y5, Y4, Y4          // of both
	VPBLENDD   $0x0f, Y6, Y5, Y5   // nothing, and then the low half's sum
	VPSUBD     Y2, Y3, Y3
	VPADDD     Y5, Y3, Y3
	VPADDD     Y0, Y3, Y3
	VPADDD     Y4, Y0, Y0
	VMOVDQU    Y3, (SI)
	ADDQ       $32, SI
	SUBQ       $8, CX
	JNZ        eight

	VEXTRACTI128 $1, Y1, X2
	VPMAXUD      X2, X1, X1
	VPSHUFD      $0x4e, X1, X2
	VPMAXUD      X2, X1, X1
	VPSHUFD      $0xb1, X1, X2
	VPMAXUD      X2, X1, X1
	VMOVD        X1, AX
	MOVQ         AX, ret+24(FP)
	VZEROUPPER
	RET

// func scatter(dst, src []entry, values []uint16, next *[1 << maxDigitBits]uint32)
TEXT ·scatter(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ src_base+24(FP), SI
	MOVQ values_base+48(FP), BX
	MOVQ values_len+56(FP), CX
	MOVQ next+72(FP), R8
	LEAQ (BX)(CX*2), BX
	NEGQ CX
	JZ   done

one:
	MOVWLZX    (BX)(CX*2), AX
	MOVOU      (SI), X0
	MOVL       (R8)(AX*4), DX
	LEAL       1(DX), R9
	ADDQ       DX, DX
	MOVL       R9, (R8)(AX*4)
	MOVOU      X0, (DI)(DX*8)
	PREFETCHT0 64(DI)(DX*8)
	ADDQ       $16, SI
	INCQ       CX
	JNZ        one

done:
	RET

// The prefixes of a stretch of entries are first copied to the frame, as signed numbers and
// with those of its neighbours on either side. The stretch's moves follow them there.
#define STRETCH 128
#define MARGIN  (const_fewEntries+8)
#define KEYS    (8*MARGIN)
#define MOVES   (8*(STRETCH+2*MARGIN))

#define first   R8
#define length  R9
#define total   R10
#define span   R11
#define signBit R12

// func sortNearAVX2(dst, src []entry, reach int)
TEXT ·sortNearAVX2(SB), 0, $3072-56
	MOVQ         src_len+32(FP), total
	MOVQ         reach+48(FP), span
	MOVQ         $0x8000000000000000, signBit
	VMOVQ        signBit, X14
	VPBROADCASTQ X14, Y14
	VPCMPEQQ     Y13, Y13, Y13
	VPXOR        Y14, Y13, Y13 // the greatest
	XORQ         first, first

stretch:
	MOVQ    total, length
	SUBQ    first, length
	MOVQ    length, DX         // all that is left
	MOVL    $STRETCH, AX
	CMPQ    length, AX
	CMOVQGT AX, length
	MOVQ    first, SI
	SHLQ    $4, SI
	ADDQ    src_base+24(FP), SI
	LEAQ    (length)(span*1), AX
	CMPQ    DX, AX
	CMOVQGT AX, DX             // as far as the copy goes
	MOVQ    span, CX
	NEGQ    CX
	TESTQ   first, first
	JNZ     copied

least:
	VMOVDQU Y14, KEYS(SP)(CX*8)
	ADDQ    $4, CX
	JLT     least
	XORQ    CX, CX
	JMP     copied

copyFour:
	LEAQ        (CX)(CX*1), AX
	VMOVDQU     (SI)(AX*8), Y0
	VPUNPCKLQDQ 32(SI)(AX*8), Y0, Y0
	VPERMQ      $0xd8, Y0, Y0
	VPXOR       Y14, Y0, Y0
	VMOVDQU     Y0, KEYS(SP)(CX*8)
	ADDQ        $4, CX

copied:
	LEAQ 4(CX), AX
	CMPQ AX, DX
	JLE  copyFour
	JMP  copiedAll

copyOne:
	LEAQ (CX)(CX*1), AX
	MOVQ (SI)(AX*8), AX
	XORQ signBit, AX
	MOVQ AX, KEYS(SP)(CX*8)
	INCQ CX

copiedAll:
	CMPQ CX, DX
	JLT  copyOne
	LEAQ (length)(span*1), DX
	JMP  padded

greatest:
	VMOVDQU Y13, KEYS(SP)(CX*8)
	ADDQ    $4, CX

padded:
	CMPQ CX, DX
	JLT  greatest
	XORQ CX, CX

eight:
	LEAQ    KEYS(SP)(CX*8), AX
	VMOVDQU (AX), Y0
	VMOVDQU 32(AX), Y1
	VPXOR   Y2, Y2, Y2
	VPXOR   Y3, Y3, Y3
	LEAQ    -8(AX)(span*8), BX // the furthest after
	LEAQ    (AX)(AX*1), DX
	SUBQ    BX, DX              // and before

neighbours:
	VPCMPGTQ (BX), Y0, Y4
	VPCMPGTQ 32(BX), Y1, Y5
	VMOVDQU  (DX), Y6
	VMOVDQU  32(DX), Y7
	VPCMPGTQ Y0, Y6, Y6
	VPCMPGTQ Y1, Y7, Y7
	VPSUBQ   Y4, Y6, Y6
	VPSUBQ   Y5, Y7, Y7
	VPADDQ   Y6, Y2, Y2
	VPADDQ   Y7, Y3, Y3
	ADDQ     $8, DX
	SUBQ     $8, BX
	CMPQ     BX, AX
	JNE      neighbours
	VPSLLQ   $4, Y2, Y2
	VPSLLQ   $4, Y3, Y3
	VMOVDQU  Y2, MOVES(SP)(CX*8)
	VMOVDQU  Y3, (MOVES+32)(SP)(CX*8)
	ADDQ     $8, CX
	CMPQ     CX, length
	JLT      eight

	MOVQ first, DI
	SHLQ $4, DI
	ADDQ dst_base+0(FP), DI
	XORQ CX, CX

move:
	MOVQ    MOVES(SP)(CX*8), AX
	VMOVDQU (SI), X0
	VMOVDQU X0, (DI)(AX*1)
	ADDQ    $16, SI
	ADDQ    $16, DI
	INCQ    CX
	CMPQ    CX, length
	JLT     move

	ADDQ length, first
	CMPQ first, total
	JLT  stretch
	VZEROUPPER
	RET
