//go:build !purego

package sortmerge

// takeWinners is [takeWinnersPortable]. The compiler will not swap two words without a branch.
//
//go:noescape
func takeWinners(t *loserTree) (n node, at int)
