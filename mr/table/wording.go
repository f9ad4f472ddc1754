package table

import (
	"fmt"
	"strconv"
	"strings"
)

// unknownColumn words the complaint about a name that is not among known.
func unknownColumn(name string, known []string) string {
	const mostListed = 40
	var listed []string
	for _, k := range known[:min(len(known), mostListed)] {
		listed = append(listed, plainOrQuoted(k))
	}
	if len(known) > mostListed {
		listed = append(listed, fmt.Sprintf("and %d more", len(known)-mostListed))
	}
	message := fmt.Sprintf("no column %q", name)
	if colon := strings.LastIndexByte(name, ':'); colon > 0 {
		_, numbered := column{name: name[:colon]}.position()
		if numbered || findName(known, name[:colon]) >= 0 {
			return fmt.Sprintf("%s, and %s is not a suffix; the suffixes are :%s, and lengths such as :30s, :5m, :6h, :2d and :2w",
				message, quote(name[colon:]), strings.Join(suffixes[1:], ", :"))
		}
	}
	if near, ok := nearest(name, known); ok {
		message += fmt.Sprintf(" (did you mean %s?)", quote(near))
	}
	if len(known) == 0 {
		return message
	}
	return message + "; the columns are " + strings.Join(listed, ", ")
}

// headerlessAdvice ends the complaint about a name, where the first row holds values.
func (s *source) headerlessAdvice() string {
	const advice = "; if it has no header, give positions from 1"
	if s.Format == TSV || s.Width == 1 {
		return advice + ", or give --output-header to the mrbatch job that wrote it"
	}
	return advice
}

// quote shows a user's text in a message: on one line, and not all of a long one.
func quote(text string) string {
	const longest = 60
	if len(text) > longest {
		return strconv.Quote(strings.ToValidUTF8(text[:longest], "")) + "..."
	}
	return strconv.Quote(text)
}

func plainOrQuoted(text string) string {
	if quoted := quote(text); len(quoted) != len(text)+2 || text == "" || strings.Contains(text, ",") {
		return quoted
	}
	return text
}

// nearest returns the known name that name is most likely a slip for.
func nearest(name string, known []string) (string, bool) {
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
