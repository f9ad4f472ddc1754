package table

import (
	"strings"
	"unicode"
)

// A nameIndex finds names as findName does, in a time that does not grow with their number.
type nameIndex struct {
	exact, trimmed, folded map[string][]int // every position of each
}

func newNameIndex(names []string) *nameIndex {
	x := &nameIndex{make(map[string][]int, len(names)), make(map[string][]int, len(names)), make(map[string][]int, len(names))}
	for i, name := range names {
		trimmed, folded := strings.TrimSpace(name), foldName(name)
		x.exact[name], x.trimmed[trimmed], x.folded[folded] = append(x.exact[name], i), append(x.trimmed[trimmed], i), append(x.folded[folded], i)
	}
	return x
}

// foldName gives one text for the names that sameName takes for the same.
func foldName(name string) string {
	return strings.Map(func(c rune) rune {
		least := c
		for other := unicode.SimpleFold(c); other != c; other = unicode.SimpleFold(other) {
			least = min(least, other)
		}
		return least
	}, strings.TrimSpace(name))
}

func (x *nameIndex) find(name string) int {
	return firstHaving(0, x.exact[name], x.folded[foldName(name)])
}

// findRepeat is find, but passes over so many earlier columns of that name.
func (x *nameIndex) findRepeat(name string, earlier int) int {
	return firstHaving(earlier, x.trimmed[name], x.folded[foldName(name)])
}

func firstHaving(index int, lists ...[]int) int {
	for _, positions := range lists {
		if index < len(positions) {
			return positions[index]
		}
	}
	return -1
}
