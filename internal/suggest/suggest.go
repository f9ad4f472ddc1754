// Package suggest finds the name that a user probably meant.
package suggest

import "strings"

// Nearest returns the known name that name is most likely a slip for.
func Nearest(name string, known []string) (string, bool) {
	name = strings.ToLower(name)
	best, allowed := -1, 1+len(name)/4
	least := allowed + 2
	for i, candidate := range known {
		candidate = strings.ToLower(candidate)
		distance := least
		if len(name) > 2 && strings.Contains(candidate, name) {
			distance = allowed + 1
		}
		if len(candidate) <= len(name)+allowed {
			if edits := editDistance(name, candidate); edits <= allowed && edits < len(name) {
				distance = edits
			}
		}
		if distance < least {
			best, least = i, distance
		}
	}
	if best < 0 {
		return "", false
	}
	return known[best], true
}

// editDistance counts insertions, deletions, changes and swaps of neighbours.
func editDistance(a, b string) int {
	older, last, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		older, last, row = last, row, older
		row[0] = i + 1
		for j := range len(b) {
			change := 1
			if a[i] == b[j] {
				change = 0
			}
			row[j+1] = min(row[j]+1, last[j+1]+1, last[j]+change)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
