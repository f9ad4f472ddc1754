//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// func snappyRunAVX2(dst, src []byte, d int) (end, used int)
//
// Literals and matches alternate unpredictably, so conditional moves choose between them.
TEXT ·snappyRunAVX2(SB), NOSPLIT, $0-72
	MOVQ dst_base+0(FP), R8
	MOVQ dst_len+8(FP), R9
	MOVQ src_base+24(FP), SI
	MOVQ src_len+32(FP), R10
	MOVQ d+48(FP), DI
	SUBQ $const_margin, R9
	LEAQ -const_margin(SI)(R10*1), R10
	MOVL $64, R15
	CMPQ SI, R10
	JGT  done
	MOVBLZX (SI), R14
	JMP  more

tag:
	MOVL    R14, AX
	MOVWLZX 1(SI), DX // the offset
	MOVL    AX, CX
	SHRL    $2, CX
	MOVL    AX, BX
	ANDL    $3, BX    // the kind
	CMPL    BX, $3
	JEQ     done

	// The next tag is fetched from both places where it may be, as each waits for the one before.
	MOVBLZX 2(SI)(CX*1), R13
	MOVBLZX 1(SI)(BX*1), R14
	TESTL   BX, BX
	CMOVLEQ R13, R14

	// A short match has three bits of its offset in the tag.
	ANDL    $0xe0, AX
	MOVBLZX DX, R11
	LEAL    (R11)(AX*8), R11
	MOVL    CX, AX
	ANDL    $7, AX
	ADDL    $4, AX
	INCL    CX        // the length
	MOVL    BX, R12
	CMPL    BX, $1
	CMOVLCS CX, R12   // the bytes after the tag
	CMOVLCS R15, DX   // a literal passes the tests of an offset
	CMOVLEQ R11, DX
	CMOVLEQ AX, CX

	MOVQ    DI, R13
	SUBQ    DX, R13
	JCS     done
	ADDQ    R8, R13
	LEAQ    1(SI), R11
	TESTL   BX, BX
	CMOVQEQ R11, R13  // where the bytes are

	CMPL DX, CX
	JCS  overlap
	CMPL CX, $32
	JHI  long
	VMOVDQU (R13), Y0
	VMOVDQU Y0, (R8)(DI*1)

next:
	ADDQ CX, DI
	LEAQ (R11)(R12*1), SI

more:
	CMPQ DI, R9
	JGT  done
	CMPQ SI, R10
	JLE  tag

done:
	MOVQ DI, end+56(FP)
	SUBQ src_base+24(FP), SI
	MOVQ SI, used+64(FP)
	VZEROUPPER
	RET

long:
	CMPL    R12, $60 // a longer literal has its length after the tag
	JHI     done
	VMOVDQU (R13), Y0
	VMOVDQU 32(R13), Y1
	VMOVDQU Y0, (R8)(DI*1)
	VMOVDQU Y1, 32(R8)(DI*1)
	JMP     next

overlap:
	CMPL DX, $8
	JNE  double
	VPBROADCASTQ (R13), Y0
	VMOVDQU      Y0, (R8)(DI*1)
	VMOVDQU      Y0, 32(R8)(DI*1)
	JMP          next

	// Each copy of the pattern doubles it.
double:
	TESTL DX, DX
	JEQ   done

again:
	VMOVDQU (R13), Y0
	VMOVDQU Y0, (R13)(DX*1)
	LEAQ    (R13)(DX*2), AX
	CMPL    DX, $32
	JLS     doubled
	VMOVDQU 32(R13), Y0
	VMOVDQU Y0, 32(R13)(DX*1)

doubled:
	ADDL DX, DX
	LEAQ (DI)(CX*1), BX
	ADDQ R8, BX
	CMPQ AX, BX
	JCS  again
	JMP  next

DATA lanes<>+0(SB)/8, $0x0000000100000000
DATA lanes<>+8(SB)/8, $0x0000000300000002
DATA lanes<>+16(SB)/8, $0x0000000100000000
DATA lanes<>+24(SB)/8, $0x0000000300000002
GLOBL lanes<>(SB), RODATA|NOPTR, $32

#define SPLAT(register, x, y) VMOVD register, x; VPBROADCASTD x, y

// func unpackAVX2(dst *uint32, src *byte, groups, bit, width int) uint32
//
// Each half of a register takes four values, from the byte in which its first begins.
TEXT ·unpackAVX2(SB), NOSPLIT, $0-44
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ groups+16(FP), R8
	MOVQ bit+24(FP), AX
	MOVQ width+32(FP), CX

	LEAQ (AX)(CX*4), DX
	MOVQ DX, BX
	SHRQ $3, DX // the byte of the second half
	ANDQ $7, BX
	SPLAT(AX, X1, Y1)
	SPLAT(BX, X2, Y2)
	VPBLENDD $0xf0, Y2, Y1, Y1
	SPLAT(CX, X2, Y2)
	VPMULLD  lanes<>(SB), Y2, Y2
	VPADDD   Y2, Y1, Y1 // the bit at which each value begins

	VPSRLD  $3, Y1, Y2
	MOVL    $0x01010101, AX
	SPLAT(AX, X3, Y3)
	VPMULLD Y3, Y2, Y2
	MOVL    $0x03020100, AX
	SPLAT(AX, X3, Y3)
	VPADDD  Y3, Y2, Y2 // its four bytes
	MOVL    $7, AX
	SPLAT(AX, X3, Y3)
	VPAND   Y3, Y1, Y1 // its shift
	MOVL    $1, AX
	SHLL    CX, AX
	DECL    AX
	SPLAT(AX, X3, Y3)  // its mask
	VPXOR   Y4, Y4, Y4

group:
	VMOVDQU     (SI), X0
	VINSERTI128 $1, (SI)(DX*1), Y0, Y0
	VPSHUFB     Y2, Y0, Y0
	VPSRLVD     Y1, Y0, Y0
	VPAND       Y3, Y0, Y0
	VPMAXUD     Y0, Y4, Y4
	VMOVDQU     Y0, (DI)
	ADDQ        CX, SI
	ADDQ        $32, DI
	DECQ        R8
	JNE         group

	VEXTRACTI128 $1, Y4, X0
	VPMAXUD      X0, X4, X4
	VPSHUFD      $0x4e, X4, X0
	VPMAXUD      X0, X4, X4
	VPSHUFD      $0xb1, X4, X0
	VPMAXUD      X0, X4, X4
	VMOVD        X4, AX
	MOVL         AX, ret+40(FP)
	VZEROUPPER
	RET

// func widenIntsAVX2(dst *int64, src *byte, n int)
TEXT ·widenIntsAVX2(SB), NOSPLIT, $0-24
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ n+16(FP), CX
	XORL AX, AX

four:
	VPMOVSXDQ (SI)(AX*4), Y0
	VMOVDQU   Y0, (DI)(AX*8)
	ADDQ      $4, AX
	CMPQ      AX, CX
	JLT       four
	VZEROUPPER
	RET
