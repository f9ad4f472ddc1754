//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define DECODER  R8
#define BITS     R9
#define COUNT    R10 // only its low six bits count, so a whole entry can be taken from it
#define IN       SI
#define IN_LAST  R11 // the last places at which a turn may start
#define OUT_LAST R12
#define OUT      DI
#define OUT_BASE R13
#define ENTRY    AX
#define LENGTH   R14
#define DISTANCE DX
#define FROM     BX

// After this all 64 bits are input, though fewer are counted. A match takes
// up to 48, so the entry after it can be looked up before the next refill.
#define REFILL \
	SHLXQ COUNT, (IN), CX \
	ORQ   CX, BITS        \
	MOVL  COUNT, CX       \
	NOTL  CX              \
	SHRL  $3, CX          \
	ANDL  $7, CX          \
	ADDQ  CX, IN          \
	ORL   $56, COUNT

#define LOOK_UP(table, rootBits) \
	MOVL BITS, ENTRY                 \
	ANDL $((1<<rootBits)-1), ENTRY   \
	MOVL table(DECODER)(ENTRY*4), ENTRY

#define FOLLOW(table, rootBits) \
	MOVQ  BITS, BX      \
	SHRQ  $rootBits, BX \
	RORXL $8, ENTRY, CX \
	ANDL  $63, CX       \
	BZHIL CX, BX, BX    \
	SHRL  $16, ENTRY    \
	ADDL  BX, ENTRY     \
	MOVL  table(DECODER)(ENTRY*4), ENTRY

#define TAKE_LITERAL \
	SHRXQ ENTRY, BITS, BITS \
	SUBL  ENTRY, COUNT      \
	RORXL $16, ENTRY, CX    \
	MOVB  CX, (OUT)         \
	INCQ  OUT               \
	LOOK_UP(decoder_literals, const_literalRootBits)

#define TAKE_VALUE(value) \
	BZHIQ ENTRY, BITS, value \
	SHRXQ ENTRY, BITS, BITS  \
	SUBL  ENTRY, COUNT       \
	RORXL $8, ENTRY, CX      \
	SHRXQ CX, value, value   \
	SHRL  $16, ENTRY         \
	ADDL  ENTRY, value

// func loopAVX2(d *decoder, out []byte, at int) int
TEXT ·loopAVX2(SB), NOSPLIT, $0-48
	MOVQ d+0(FP), DECODER
	MOVQ out_base+8(FP), OUT_BASE
	MOVQ out_len+16(FP), OUT_LAST
	LEAQ -const_outputMargin(OUT_BASE)(OUT_LAST*1), OUT_LAST
	MOVQ at+32(FP), OUT
	ADDQ OUT_BASE, OUT
	MOVQ (decoder_in+input_buf)(DECODER), IN
	MOVQ (decoder_in+input_buf+8)(DECODER), IN_LAST
	LEAQ -const_inputMargin(IN)(IN_LAST*1), IN_LAST
	ADDQ (decoder_in+input_at)(DECODER), IN
	MOVQ (decoder_in+input_bits)(DECODER), BITS
	MOVQ (decoder_in+input_count)(DECODER), COUNT
	REFILL
	LOOK_UP(decoder_literals, const_literalRootBits)
	JMP  turn

	PCALIGN $32

literal:
	TAKE_LITERAL
	TESTL ENTRY, ENTRY
	JPL   afterLiterals
	TAKE_LITERAL
	TESTL ENTRY, ENTRY
	JPL   afterLiterals

lastLiteral:
	TAKE_LITERAL
	JMP turn

afterLiterals:
	REFILL
	JMP notLiteral

	PCALIGN $32

turn:
	CMPQ  IN, IN_LAST
	JA    done
	CMPQ  OUT, OUT_LAST
	JA    done
	REFILL
	TESTL ENTRY, ENTRY
	JMI   literal

notLiteral:
	TESTL $(const_isLink|const_isStop), ENTRY
	JNZ   rareLiteral

length:
	TAKE_VALUE(LENGTH)
	LOOK_UP(decoder_distances, const_distanceRootBits)
	TESTL $const_isLink, ENTRY
	JNZ   rareDistance

distance:
	TAKE_VALUE(DISTANCE)
	LOOK_UP(decoder_literals, const_literalRootBits)
	MOVQ OUT, FROM
	SUBQ OUT_BASE, FROM
	SUBQ DISTANCE, FROM
	JB   inHistory
	ADDQ OUT_BASE, FROM
	CMPL DISTANCE, LENGTH
	JB   overlapping

apart:
	// Most matches end within this, so their lengths cost no mispredicted branch.
	VMOVDQU (FROM), Y0
	VMOVDQU 32(FROM), Y1
	VMOVDQU Y0, (OUT)
	VMOVDQU Y1, 32(OUT)
	CMPL    LENGTH, $64
	JA      long
	ADDQ    LENGTH, OUT
	JMP     turn

long:
	LEAQ (OUT)(LENGTH*1), CX
	CMPQ CX, OUT_LAST
	JA   leaveMatch

longWords:
	ADDQ    $64, FROM
	ADDQ    $64, OUT
	VMOVDQU (FROM), Y0
	VMOVDQU 32(FROM), Y1
	VMOVDQU Y0, (OUT)
	VMOVDQU Y1, 32(OUT)
	SUBL    $64, LENGTH
	CMPL    LENGTH, $64
	JA      longWords
	MOVQ    CX, OUT
	JMP     turn

inHistory:
	// FROM is negative. The match must start and end within the history.
	MOVQ FROM, CX
	ADDQ LENGTH, CX
	JGT  leaveMatch
	ADDQ (decoder_history+history_size)(DECODER), FROM
	JMI  leaveMatch
	LEAQ (decoder_history+history_bytes)(DECODER)(FROM*1), FROM
	JMP  apart

overlapping:
	LEAQ (OUT)(LENGTH*1), CX
	CMPQ CX, OUT_LAST
	JA   leaveMatch
	CMPL DISTANCE, $1
	JB   leaveMatch
	JE   run

double:
	// Each copy doubles the stretch that repeats, until it fills a word.
	CMPL    DISTANCE, $32
	JAE     words
	VMOVDQU (FROM), Y0
	VMOVDQU Y0, (OUT)
	ADDQ    DISTANCE, OUT
	ADDL    DISTANCE, DISTANCE
	CMPQ    OUT, CX
	JB      double
	MOVQ    CX, OUT
	JMP     turn

words:
	VMOVDQU (FROM), Y0
	VMOVDQU Y0, (OUT)
	ADDQ    $32, FROM
	ADDQ    $32, OUT
	CMPQ    OUT, CX
	JB      words
	MOVQ    CX, OUT
	JMP     turn

run:
	VPBROADCASTB (FROM), Y0

runWords:
	VMOVDQU Y0, (OUT)
	VMOVDQU Y0, 32(OUT)
	ADDQ    $64, OUT
	CMPQ    OUT, CX
	JB      runWords
	MOVQ    CX, OUT
	JMP     turn

rareDistance:
	FOLLOW(decoder_distances, const_distanceRootBits)
	JMP distance

rareLiteral:
	TESTL $const_isStop, ENTRY
	JNZ   done
	FOLLOW(decoder_literals, const_literalRootBits)
	TESTL ENTRY, ENTRY
	JMI   lastLiteral
	TESTL $const_isStop, ENTRY
	JZ    length
	JMP   done

leaveMatch:
	MOVQ LENGTH, decoder_length(DECODER)
	MOVQ DISTANCE, decoder_distance(DECODER)

done:
	VZEROUPPER
	ANDL $63, COUNT
	MOVQ COUNT, (decoder_in+input_count)(DECODER)
	MOVQ BITS, (decoder_in+input_bits)(DECODER)
	SUBQ (decoder_in+input_buf)(DECODER), IN
	MOVQ IN, (decoder_in+input_at)(DECODER)
	SUBQ OUT_BASE, OUT
	MOVQ OUT, ret+40(FP)
	RET
