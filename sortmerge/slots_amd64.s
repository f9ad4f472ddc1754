//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// lengths has, for each length, the key of so many zero bytes.
#define LENGTH(n) DATA lengths<>+(16*n+15)(SB)/1, $(n+1)
LENGTH(0); LENGTH(1); LENGTH(2); LENGTH(3); LENGTH(4); LENGTH(5); LENGTH(6); LENGTH(7)
LENGTH(8); LENGTH(9); LENGTH(10); LENGTH(11); LENGTH(12); LENGTH(13); LENGTH(14); LENGTH(15)
GLOBL lengths<>(SB), RODATA|NOPTR, $256

#define SLOTS \
	MOVQ slots+0(FP), AX;        \
	MOVQ slotArray_base(AX), DI; \
	MOVQ slotArray_size(AX), R8; \
	MOVL slotArray_mask(AX), R9

// func loadKeys(keys []slotKey, text []byte, spans []Span) int
TEXT ·loadKeys(SB), NOSPLIT, $0-80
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
	MOVL  (R9)(BX*8), AX
	MOVL  4(R9)(BX*8), DX
	SUBL  AX, DX
	CMPL  DX, $const_maxInline
	JA    done
	CMPQ  AX, R8
	JG    done
	SHLL  $4, DX
	MOVOU (SI)(AX*1), X0
	MOVOU (R10)(DX*1), X1
	MOVOU (R11)(DX*1), X2
	PAND  X1, X0
	POR   X2, X0
	MOVOU X0, (DI)
	ADDQ  $16, DI
	INCQ  BX

more:
	CMPQ BX, CX
	JB   key

done:
	MOVQ BX, ret+72(FP)
	RET

// func fetchSlots(slots *slotArray, seed *hashSeed, keys *[batchLen]slotKey, hashes *[batchLen]uint32)
TEXT ·fetchSlots(SB), NOSPLIT, $0-32
	SLOTS
	MOVQ seed+8(FP), AX
	MOVQ (AX), R11
	MOVQ 8(AX), R12
	MOVQ keys+16(FP), SI
	MOVQ hashes+24(FP), R10
	MOVQ $const_hashSpread, R13
	LEAQ -1(DI)(R8*1), BX       // the last byte of the first slot
	XORL CX, CX

	PCALIGN $64

key:
	MOVQ       (SI), AX
	MOVQ       8(SI), DX
	XORQ       R11, AX
	XORQ       R12, DX
	MULQ       DX
	XORQ       DX, AX
	IMULQ      R13, AX
	SHRQ       $32, AX
	MOVL       AX, (R10)(CX*4)
	ANDL       R9, AX
	IMULQ      R8, AX
	PREFETCHT0 (DI)(AX*1)
	PREFETCHT0 (BX)(AX*1)
	ADDQ       $16, SI
	INCL       CX
	CMPL       CX, $const_batchLen
	JB         key
	RET

// func findSlots(slots *slotArray, keys *[batchLen]slotKey, hashes *[batchLen]uint32, found *[batchLen]unsafe.Pointer) (missing uint64)
TEXT ·findSlots(SB), NOSPLIT, $0-40
	SLOTS
	MOVQ keys+8(FP), SI
	MOVQ hashes+16(FP), R10
	MOVQ found+24(FP), R11
	XORL R12, R12
	XORL CX, CX

	PCALIGN $64

key:
	MOVL  (R10)(CX*4), BX
	MOVOU (SI), X1

probe:
	MOVL     BX, AX
	ANDL     R9, AX
	IMULQ    R8, AX
	ADDQ     DI, AX
	MOVOU    (AX), X0
	PCMPEQB  X1, X0
	PMOVMSKB X0, DX
	CMPL     DX, $0xffff
	JNE      other

next:
	MOVQ AX, (R11)(CX*8)
	ADDQ $16, SI
	INCL CX
	CMPL CX, $const_batchLen
	JB   key
	MOVQ R12, missing+32(FP)
	RET

other:
	INCL BX
	CMPQ slotKey_second(AX), $0
	JNE  probe
	BTSQ CX, R12
	XORL AX, AX
	JMP  next
