//go:build !amd64 || purego

package sortmerge

func takeWinners(t *loserTree) (n node, at int) { return takeWinnersPortable(t) }
