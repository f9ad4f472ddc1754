//go:build !purego

#include "textflag.h"

// func asciiBlocksAVX2(text []byte) int
TEXT ·asciiBlocksAVX2(SB), NOSPLIT, $0-32
	MOVQ text_base+0(FP), SI
	MOVQ text_len+8(FP), CX
	XORL DX, DX
	ANDQ $-128, CX
	JZ   done

block:
	VMOVDQU   (SI)(DX*1), Y0
	VPOR      32(SI)(DX*1), Y0, Y0
	VPOR      64(SI)(DX*1), Y0, Y0
	VPOR      96(SI)(DX*1), Y0, Y0
	VPMOVMSKB Y0, AX
	TESTL     AX, AX
	JNZ       done
	ADDQ      $128, DX
	CMPQ      DX, CX
	JB        block

done:
	VZEROUPPER
	MOVQ DX, ret+24(FP)
	RET
