//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// Places are offsets from base.
#define text   SI
#define lead   DI
#define base   R8
#define limit  R9
#define listed R10
#define member R11
#define taken  R12
#define start  R13
#define feed   R14
#define slots  R15

#define FOUR(name, bytes) \
	DATA  name+0(SB)/4, $bytes \
	GLOBL name(SB), RODATA|NOPTR, $4

FOUR(quotes<>, 0x22222222)
FOUR(backslashes<>, 0x5c5c5c5c)
FOUR(lastControl<>, 0x1f1f1f1f)
FOUR(lineFeeds<>, 0x0a0a0a0a)

// Adding the first makes the digits the least of the signed bytes, up to the second.
FOUR(digitShift<>, 0x50505050)
FOUR(lastDigit<>, 0x89898989)

// DIGITS moves DX past a digit and up to 16 more.
#define DIGITS \
	VPADDB    1(base)(DX*1), X6, X0; \
	VPCMPGTB  X7, X0, X0;            \
	VPMOVMSKB X0, AX;                \
	INCQ      DX;                    \
	ORL       $0x10000, AX;          \
	TZCNTL    AX, AX;                \
	ADDQ      AX, DX

// func followAVX2(leads []lead, data []byte, values *[maxFound]found, slot, at int, lines bool) (nextSlot, next, count int, led bool)
TEXT ·followAVX2(SB), NOSPLIT, $0-105
	VPBROADCASTD quotes<>(SB), Y3
	VPBROADCASTD backslashes<>(SB), Y4
	VPBROADCASTD lastControl<>(SB), Y5
	VPBROADCASTD digitShift<>(SB), X6
	VPBROADCASTD lastDigit<>(SB), X7
	VPBROADCASTD lineFeeds<>(SB), Y8
	MOVQ         leads_len+8(FP), slots
	MOVQ         data_base+24(FP), base
	MOVQ         data_len+32(FP), limit
	SUBQ         $const_reach, limit
	MOVQ         values+48(FP), listed
	MOVQ         slot+56(FP), member
	MOVQ         at+64(FP), text
	IMUL3Q       $lead__size, member, lead
	ADDQ         leads_base+0(FP), lead
	XORL         taken, taken
	XORL         feed, feed
	XORL         BX, BX

	PCALIGN $32

nextMember:
	CMPQ    text, limit
	JGT     done
	CMPQ    member, slots
	JGE     noLead
	VMOVDQU (base)(text*1), Y0
	VPXOR   lead_words(lead), Y0, Y0
	VPTEST  lead_masks(lead), Y0
	JNZ     noLead
	MOVQ    lead_length(lead), start
	CMPQ    start, $32
	JA      longLead

// From here on, DX is where the value's text ends and CX where the value does.
value:
	ADDQ    text, start
	MOVBLZX (base)(start*1), AX
	CMPB    AX, $'"'
	JEQ     string
	MOVQ    start, DX
	LEAL    -'1'(AX), CX
	CMPL    CX, $8
	JA      otherValue

whole:
	DIGITS

afterWhole:
	MOVBLZX (base)(DX*1), AX
	CMPB    AX, $','
	JNE     fraction

ended:
	MOVQ DX, CX

plain:
	MOVQ  lead_column(lead), AX
	TESTQ AX, AX
	JS    unwanted
	MOVQ  AX, found_column(listed)
	MOVQ  start, found_start(listed)
	MOVQ  DX, found_end(listed)
	ADDQ  $found__size, listed
	INCQ  taken
	MOVQ  CX, text
	INCQ  member
	ADDQ  $lead__size, lead
	JMP   nextMember

unwanted:
	CMPQ lead_target(lead), $0
	JNE  beforeValue
	MOVQ CX, text
	INCQ member
	ADDQ $lead__size, lead
	JMP  nextMember

beforeValue:
	ADDQ lead_length(lead), text
	INCL BX

done:
	MOVQ member, nextSlot+80(FP)
	MOVQ text, next+88(FP)
	MOVQ taken, count+96(FP)
	MOVB BX, led+104(FP)
	VZEROUPPER
	RET

fraction:
	CMPB    AX, $'}'
	JEQ     ended
	CMPB    AX, $'.'
	JNE     beforeValue
	INCQ    DX
	MOVBLZX (base)(DX*1), AX
	SUBL    $'0', AX
	CMPL    AX, $9
	JA      beforeValue
	DIGITS
	CMPB    (base)(DX*1), $','
	JEQ     ended
	CMPB    (base)(DX*1), $'}'
	JEQ     ended
	JMP     beforeValue

otherValue:
	CMPB    AX, $'-'
	JNE     unsigned
	INCQ    DX
	MOVBLZX (base)(DX*1), AX
	LEAL    -'1'(AX), CX
	CMPL    CX, $8
	JBE     whole

unsigned:
	INCQ DX
	CMPB AX, $'0'
	JEQ  afterWhole
	LEAQ 4(start), DX
	MOVQ DX, CX
	MOVL (base)(start*1), AX
	CMPL AX, $0x65757274       // true
	JEQ  plain
	CMPL AX, $0x6c6c756e       // null
	JEQ  unwanted
	CMPL AX, $0x736c6166       // fals
	JNE  beforeValue
	CMPB (base)(DX*1), $'e'
	JNE  beforeValue
	INCQ DX
	JMP  ended

string:
	INCQ start
	MOVQ start, DX

characters:
	VMOVDQU   (base)(DX*1), Y0
	VPMINUB   Y5, Y0, Y1
	VPCMPEQB  Y0, Y1, Y1
	VPCMPEQB  Y3, Y0, Y2
	VPCMPEQB  Y4, Y0, Y0
	VPOR      Y2, Y0, Y0
	VPOR      Y1, Y0, Y0
	VPMOVMSKB Y0, AX
	TZCNTL    AX, AX
	JCS       longString
	ADDQ      AX, DX
	LEAQ      1(DX), CX
	CMPQ      DX, limit
	JGT       beforeValue
	CMPB      (base)(DX*1), $'"'
	JEQ       plain
	JMP       beforeValue

longString:
	ADDQ $32, DX
	CMPQ DX, limit
	JLE  characters
	JMP  beforeValue

longLead:
	VMOVDQU 32(base)(text*1), Y0
	VPXOR   (lead_words+32)(lead), Y0, Y0
	VPTEST  (lead_masks+32)(lead), Y0
	JZ      value

noLead:
	CMPB  lines+72(FP), $0
	JEQ   done
	TESTQ member, member
	JZ    done
	LEAQ  1(text), CX
	MOVQ  CX, DX
	MOVL  (base)(text*1), AX
	CMPW  AX, $0x0a7d        // }\n
	JEQ   lineEnd
	INCQ  DX
	ANDL  $0xffffff, AX
	CMPL  AX, $0x0a0d7d      // }\r\n
	JNE   done

// The line's end was also found by a search of its own. Going on from that answer
// lets the processor start on the next line while it still waits on this one's values.
lineEnd:
	CMPQ DX, feed
	JEQ  nextLine
	MOVQ DX, feed

nextLine:
	LEAQ 1(feed), text
	MOVQ $const_endOfLine, found_column(listed)
	MOVQ text, found_start(listed)
	MOVQ CX, found_end(listed)
	ADDQ $found__size, listed
	INCQ taken
	XORL member, member
	MOVQ leads_base+0(FP), lead
	CMPQ taken, $(const_maxFound-const_maxLeads)
	JGE  done
	MOVQ text, feed

search:
	CMPQ      feed, limit
	JGT       nextMember
	VPCMPEQB  (base)(feed*1), Y8, Y0
	VPCMPEQB  32(base)(feed*1), Y8, Y1
	VPMOVMSKB Y0, AX
	VPMOVMSKB Y1, CX
	SHLQ      $32, CX
	ORQ       CX, AX
	JZ        searchOn
	TZCNTQ    AX, AX
	ADDQ      AX, feed
	JMP       nextMember

searchOn:
	ADDQ $64, feed
	JMP  search
