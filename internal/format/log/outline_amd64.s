//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define SPREAD(value, x, y) \
	MOVL         value, AX; \
	VMOVD        AX, x;     \
	VPBROADCASTB x, y

// ENDS leaves in mask one bit for each of 64 bytes that equals Y0 or Y1.
#define ENDS(offset, mask) \
	VMOVDQU   offset(SI)(BX*1), Y2;      \
	VMOVDQU   (offset+32)(SI)(BX*1), Y3; \
	VPCMPEQB  Y2, Y0, Y4;                \
	VPCMPEQB  Y3, Y0, Y5;                \
	VPCMPEQB  Y2, Y1, Y2;                \
	VPCMPEQB  Y3, Y1, Y3;                \
	VPOR      Y4, Y2, Y2;                \
	VPOR      Y5, Y3, Y3;                \
	VPMOVMSKB Y2, mask;                  \
	VPMOVMSKB Y3, DX;                    \
	SHLQ      $32, DX;                   \
	ORQ       DX, mask

// TAKE moves the lowest bit of mask to the list. With no bit left it writes
// rubbish past the list's end, which is cheaper than a branch.
#define TAKE(offset, mask) \
	TZCNTQ mask, DX;             \
	LEAQ   offset(BX)(DX*1), DX; \
	MOVQ   DX, (DI)(CX*8);       \
	CMPQ   mask, $1;             \
	SBBQ   $-1, CX;              \
	BLSRQ  mask, mask

// func findEndsAVX2(ends *[maxEnds]int, data []byte, from int, other byte) (count, next int)
TEXT ·findEndsAVX2(SB), NOSPLIT, $0-64
	MOVQ    ends+0(FP), DI
	MOVQ    data_base+8(FP), SI
	MOVQ    data_len+16(FP), R8
	SUBQ    $const_stretch, R8
	MOVQ    from+32(FP), BX
	MOVBLZX other+40(FP), CX
	SPREAD(CX, X0, Y0)
	SPREAD($10, X1, Y1)
	XORL    CX, CX

nextStretch:
	ENDS(0, R9)
	ENDS(64, R10)

low:
	TAKE(0, R9)
	JNZ low

high:
	TAKE(64, R10)
	JNZ  high
	ADDQ $const_stretch, BX
	CMPQ CX, $const_batchLines
	JGE  done
	CMPQ BX, R8
	JLE  nextStretch

done:
	MOVQ CX, count+48(FP)
	MOVQ BX, next+56(FP)
	VZEROUPPER
	RET

// FIRST leaves in index the place of the first of 64 bytes that equals y, or 64.
#define FIRST(offset, y, index) \
	VPCMPEQB  offset(SI)(BX*1), y, Y2;      \
	VPCMPEQB  (offset+32)(SI)(BX*1), y, Y3; \
	VPMOVMSKB Y2, index;                    \
	VPMOVMSKB Y3, DX;                       \
	SHLQ      $32, DX;                      \
	ORQ       DX, index;                    \
	TZCNTQ    index, index

// func outlineAVX2(outlines *[maxEnds]outline, ends []int, data []byte, start int)
TEXT ·outlineAVX2(SB), NOSPLIT, $0-64
	MOVQ outlines+0(FP), DI
	MOVQ ends_base+8(FP), R8
	MOVQ ends_len+16(FP), R9
	MOVQ data_base+32(FP), SI
	MOVQ start+56(FP), BX
	SPREAD($'[', X0, Y0)
	SPREAD($'"', X1, Y1)
	XORL CX, CX

nextLine:
	FIRST(0, Y0, AX)
	MOVB    AX, outline_open(DI)(CX*2)
	LEAQ    const_toRequest(BX)(AX*1), BX
	FIRST(0, Y1, AX)
	FIRST(64, Y1, R10)
	ADDL    $64, R10
	CMPL    AX, $64
	CMOVLEQ R10, AX
	MOVB    AX, outline_request(DI)(CX*2)
	MOVQ    (R8)(CX*8), BX
	INCQ    BX
	INCQ    CX
	CMPQ    CX, R9
	JLT     nextLine
	VZEROUPPER
	RET
