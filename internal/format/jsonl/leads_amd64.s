//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define text   SI
#define lead   DI
#define base   R8
#define limit  R9
#define listed R10
#define member R11
#define taken  R12
#define start  R13

#define SIXTEEN(name, bytes) \
	DATA  name+0(SB)/8, $bytes \
	DATA  name+8(SB)/8, $bytes \
	GLOBL name(SB), RODATA|NOPTR, $16

SIXTEEN(quotes<>, 0x2222222222222222)
SIXTEEN(backslashes<>, 0x5c5c5c5c5c5c5c5c)
SIXTEEN(lastControl<>, 0x1f1f1f1f1f1f1f1f)
SIXTEEN(zeros<>, 0x3030303030303030)
SIXTEEN(nines<>, 0x0909090909090909)

// func follow(leads []lead, data []byte, values *[maxLeads]found, slot, at int) (nextSlot, next, count int, led bool)
TEXT ·follow(SB), NOSPLIT, $0-97
	MOVOU  quotes<>(SB), X3
	MOVOU  backslashes<>(SB), X4
	MOVOU  lastControl<>(SB), X5
	MOVOU  zeros<>(SB), X6
	MOVOU  nines<>(SB), X7
	MOVQ   data_base+24(FP), base
	MOVQ   data_len+32(FP), limit
	LEAQ   -const_reach(base)(limit*1), limit
	MOVQ   values+48(FP), listed
	MOVQ   slot+56(FP), member
	MOVQ   at+64(FP), text
	ADDQ   base, text
	IMUL3Q $lead__size, member, lead
	ADDQ   leads_base+0(FP), lead
	XORL   taken, taken
	MOVB   $0, led+96(FP)

nextMember:
	CMPQ member, leads_len+8(FP)
	JGE  done
	CMPQ text, limit
	JGT  done
	MOVQ lead_length(lead), start
	MOVQ (text), AX
	MOVQ 8(text), BX
	XORQ lead_words(lead), AX
	XORQ (lead_words+8)(lead), BX
	ANDQ lead_masks(lead), AX
	ANDQ (lead_masks+8)(lead), BX
	ORQ  BX, AX
	JNZ  done
	CMPQ start, $16
	JA   longLead

// From here on, DX is where the value's text ends and CX where the value does.
value:
	ADDQ     text, start
	MOVBLZX  (start), AX
	MOVOU    1(start), X0
	CMPB     AX, $'"'
	JEQ      string
	SUBL     $'1', AX
	CMPL     AX, $8
	JA       beforeValue
	PSUBB    X6, X0
	MOVO     X0, X1
	PMINUB   X7, X1
	PCMPEQB  X1, X0
	PMOVMSKB X0, AX
	NOTL     AX
	TZCNTL   AX, AX // BSF on older processors, with the same result here
	LEAQ     1(start)(AX*1), DX
	MOVQ     DX, CX
	CMPB     (DX), $','
	JEQ      plain
	CMPB     (DX), $'}'
	JNE      beforeValue

plain:
	MOVQ  lead_column(lead), AX
	TESTQ AX, AX
	JS    unwanted
	SUBQ  base, start
	SUBQ  base, DX
	MOVQ  AX, found_column(listed)
	MOVQ  start, found_start(listed)
	MOVQ  DX, found_end(listed)
	ADDQ  $found__size, listed
	INCQ  taken

passed:
	MOVQ CX, text
	INCQ member
	ADDQ $lead__size, lead
	JMP  nextMember

unwanted:
	CMPQ lead_target(lead), $0
	JEQ  passed

beforeValue:
	ADDQ lead_length(lead), text
	MOVB $1, led+96(FP)

done:
	SUBQ base, text
	MOVQ member, nextSlot+72(FP)
	MOVQ text, next+80(FP)
	MOVQ taken, count+88(FP)
	RET

string:
	MOVO     X0, X1
	MOVO     X0, X2
	PMINUB   X5, X1
	PCMPEQB  X0, X1
	PCMPEQB  X3, X0
	PCMPEQB  X4, X2
	POR      X1, X0
	POR      X2, X0
	PMOVMSKB X0, AX
	ORL      $0x10000, AX
	TZCNTL   AX, AX
	INCQ     start
	LEAQ     (start)(AX*1), DX
	LEAQ     1(DX), CX
	CMPB     (DX), $'"'
	JEQ      plain
	JMP      beforeValue

longLead:
	MOVL $16, BX

word:
	MOVQ (text)(BX*1), AX
	XORQ lead_words(lead)(BX*1), AX
	ANDQ lead_masks(lead)(BX*1), AX
	JNZ  done
	ADDQ $8, BX
	CMPQ BX, start
	JB   word
	JMP  value
