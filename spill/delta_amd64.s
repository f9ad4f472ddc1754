//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define shuffles R8

// func xorRecords(dst, src []byte, undo bool, t *deltaTables) bool
TEXT ·xorRecords(SB), NOSPLIT, $0-65
	MOVQ         dst_base+0(FP), DI
	MOVQ         src_base+24(FP), SI
	MOVQ         src_len+32(FP), R9
	MOVQ         t+56(FP), R8
	ADDQ         $(deltaTables_own+256), R8
	MOVBLZX      undo+48(FP), R10
	NEGQ         R10
	VMOVQ        R10, X6
	VPBROADCASTQ X6, Y6
	MOVB         $0, ret+64(FP)

	// The record before, and its two lengths:
	VPXOR Y4, Y4, Y4
	VPXOR Y5, Y5, Y5
	XORL  AX, AX
	XORL  CX, CX

record:
	ANDL    R10, AX
	MOVWLZX (SI)(CX*1), DX
	XORL    DX, AX
	TESTL   $0x8080, AX
	JNZ     done
	MOVBLZX AX, DX
	MOVBLZX AH, BX
	LEAQ    2(DX)(BX*1), DX   // its size
	LEAQ    (CX)(DX*1), R11   // and end
	CMPQ    R11, R9
	JA      done
	MOVQ    R8, BX
	SUBQ    DX, BX
	VMOVDQU (SI)(CX*1), Y0
	VMOVDQU 32(SI)(CX*1), Y1
	VPXOR   Y0, Y4, Y2
	VPXOR   Y1, Y5, Y3
	VPAND   Y6, Y4, Y4
	VPAND   Y6, Y5, Y5
	VPXOR   Y0, Y4, Y4
	VPXOR   Y1, Y5, Y5
	VPAND   (BX), Y4, Y4
	VPAND   32(BX), Y5, Y5
	VMOVDQU Y2, (DI)(CX*1)
	VMOVDQU Y3, 32(DI)(CX*1)
	CMPQ    DX, $const_deltaReach
	JA      rest

written:
	MOVQ R11, CX
	CMPQ CX, R9
	JB   record
	MOVB $1, ret+64(FP)

done:
	VZEROUPPER
	RET

rest:
	ADDQ $const_deltaReach, CX

piece:
	VMOVDQU (SI)(CX*1), Y0
	VMOVDQU 32(SI)(CX*1), Y1
	VMOVDQU Y0, (DI)(CX*1)
	VMOVDQU Y1, 32(DI)(CX*1)
	ADDQ    $64, CX
	CMPQ    CX, R11
	JB      piece
	JMP     written

// SPLIT takes the four bytes of AX apart, into R10 to R13.
#define SPLIT \
	MOVBLZX AX, R10  \
	MOVL    AX, R13  \
	SHRL    $8, AX   \
	MOVBLZX AX, R11  \
	SHRL    $8, AX   \
	MOVBLZX AX, R12  \
	SHRL    $24, R13

#define NONZERO(offset) \
	VPCMPEQB  offset(SI), Y7, Y0 \
	VPMOVMSKB Y0, AX             \
	NOTL      AX

#define GATHER(offset, bits, to) \
	VMOVQ   offset(SI), to             \
	VPSHUFB (shuffles)(bits*8), to, to \
	POPCNTL bits, bits

#define PUT(from, count) \
	VMOVQ from, (DI) \
	ADDQ  count, DI

// func dropZeros(bits, data []byte, t *deltaTables) int
TEXT ·dropZeros(SB), NOSPLIT, $0-64
	MOVQ  bits_base+0(FP), BX
	MOVQ  bits_len+8(FP), CX
	MOVQ  data_base+24(FP), SI
	MOVQ  SI, DI
	MOVQ  t+48(FP), shuffles
	ADDQ  $deltaTables_drop, shuffles
	VPXOR Y7, Y7, Y7
	NONZERO(0)

step:
	MOVL AX, (BX)
	SPLIT
	GATHER(0, R10, X1)
	GATHER(8, R11, X2)
	GATHER(16, R12, X3)
	GATHER(24, R13, X4)

	// The next step's bits are read before the stores, so that they do not wait for those.
	NONZERO(32)
	PUT(X1, R10)
	PUT(X2, R11)
	PUT(X3, R12)
	PUT(X4, R13)
	ADDQ $32, SI
	ADDQ $4, BX
	SUBQ $4, CX
	JNZ  step

	SUBQ data_base+24(FP), DI
	MOVQ DI, ret+56(FP)
	VZEROUPPER
	RET

#define SPREAD(offset, bits) \
	GATHER(0, bits, X1)  \
	VMOVQ X1, offset(DI) \
	ADDQ  bits, SI

// func restoreZeros(dst, bits, kept []byte, t *deltaTables) bool
TEXT ·restoreZeros(SB), NOSPLIT, $0-81
	MOVQ dst_base+0(FP), DI
	MOVQ bits_base+24(FP), BX
	MOVQ bits_len+32(FP), CX
	MOVQ kept_base+48(FP), SI
	MOVQ kept_len+56(FP), DX
	ADDQ SI, DX
	MOVQ t+72(FP), shuffles
	ADDQ $deltaTables_restore, shuffles

step:
	MOVBLZX (BX), R10
	MOVBLZX 1(BX), R11
	MOVBLZX 2(BX), R12
	MOVBLZX 3(BX), R13
	SPREAD(0, R10)
	SPREAD(8, R11)
	SPREAD(16, R12)
	SPREAD(24, R13)
	CMPQ    SI, DX
	JA      done
	ADDQ    $32, DI
	ADDQ    $4, BX
	SUBQ    $4, CX
	JNZ     step

done:
	CMPQ  SI, DX
	SETEQ ret+80(FP)
	RET
