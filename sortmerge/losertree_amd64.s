//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define tree       DI
#define high       AX
#define low        BX
#define level      CX
#define nodes      R8
#define count      R9
#define sourceMask R10
#define otherHigh  R11
#define otherLow   R12
#define settled    R14
#define keyMask    R15

// level is twice the number of a node, which takes two words.
#define LOAD_OTHER \
	MOVQ (nodes)(level*8), otherHigh \
	MOVQ 8(nodes)(level*8), otherLow

// MATCH leaves the loser in the node, and goes up to its parent.
#define MATCH \
	MOVQ    high, DX               \
	MOVQ    low, SI                \
	MOVQ    otherHigh, R13         \
	CMPQ    otherLow, low          \
	SBBQ    high, R13              \
	CMOVQCS otherHigh, high        \
	CMOVQCS otherLow, low          \
	CMOVQCC otherHigh, DX          \
	CMOVQCC otherLow, SI           \
	MOVQ    DX, (nodes)(level*8)   \
	MOVQ    SI, 8(nodes)(level*8)  \
	SHRQ    $1, level              \
	ANDQ    $-2, level

// func takeWinners(t *loserTree) (n node, at int)
TEXT ·takeWinners(SB), NOSPLIT, $0-32
	MOVQ t+0(FP), tree
	MOVQ loserTree_nodes(tree), nodes
	MOVQ loserTree_count(tree), count
	MOVQ (loserTree_layout+nodeLayout_sourceMask)(tree), sourceMask
	LEAQ 1(sourceMask), settled
	MOVQ sourceMask, keyMask
	NOTQ keyMask
	MOVQ (nodes), high
	MOVQ 8(nodes), low
	JMP  take

crown:
	MOVQ high, (nodes)
	MOVQ low, 8(nodes)
	CMPQ count, $const_mergeBatch
	JEQ  done

take:
	MOVQ       low, level
	ANDQ       sourceMask, level
	MOVQ       loserTree_heads(tree), SI
	MOVL       (SI)(level*4), R13
	IMUL3Q     $queued__size, R13, DX
	ADDQ       loserTree_queues(tree), DX
	MOVQ       DX, loserTree_batch(tree)(count*8)
	INCQ       count
	MOVQ       queued_start(DX), R12
	PREFETCHT0 (R12)
	PREFETCHT0 32(R12)
	CMPB       queued_last(DX), $0
	JNE        emptied
	INCL       R13
	MOVL       R13, (SI)(level*4)
	MOVQ       queued__size(DX), high
	MOVQ       (queued__size+8)(DX), low
	PREFETCHT0 (2*queued__size+15)(DX)
	ADDQ       settled, level // which is the number of leaves
	ANDQ       $-2, level
	JZ         crown
	CMPB       loserTree_mayTie(tree), $0
	JNE        careful

quick:
	LOAD_OTHER
	MATCH
	JNZ quick
	JMP crown

careful:
	LOAD_OTHER
	MOVQ otherHigh, DX
	MOVQ otherLow, SI
	MOVQ low, R13
	XORQ high, DX
	XORQ low, SI
	ANDQ settled, R13
	ANDQ keyMask, SI
	ORQ  R13, DX
	ORQ  SI, DX
	JZ   done
	MATCH
	JNZ careful
	JMP crown

emptied:
	MOVB $1, loserTree_stale(tree)
	XORL level, level

done:
	MOVQ count, loserTree_count(tree)
	MOVQ high, n_high+8(FP)
	MOVQ low, n_low+16(FP)
	SHRQ $1, level
	MOVQ level, at+24(FP)
	RET
