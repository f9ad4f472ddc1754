package table

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Type is how a column is read, as the suffix of its name says.
type Type uint8

// The types. The zero Type is a column with no suffix.
const (
	Text   Type = iota + 1 // COL:text
	Num                    // COL:num
	Time                   // COL:time
	Minute                 // COL:minute, a time cut down to its minute
	Hour                   // COL:hour
	Day                    // COL:day
)

var suffixes = [...]string{Text: "text", Num: "num", Time: "time", Minute: "minute", Hour: "hour", Day: "day"}

// ParseColumn splits a column such as "time:day" into its name and type. A colon
// that no type follows is part of the name.
func ParseColumn(spec string) (name string, as Type) {
	if colon := strings.LastIndexByte(spec, ':'); colon >= 0 {
		if i := slices.Index(suffixes[:], spec[colon+1:]); i > 0 {
			return spec[:colon], Type(i)
		}
	}
	return spec, 0
}

// IsTime reports whether t is Time, Minute, Hour or Day.
func (t Type) IsTime() bool { return t >= Time }

// AppendTime appends a time as a column of this type prints it: a date for Day,
// and RFC 3339 otherwise, in the given zone. A nil zone is UTC.
func (t Type) AppendTime(dst []byte, at time.Time, zone *time.Location) []byte {
	if zone == nil {
		zone = time.UTC
	}
	if t == Day {
		return at.In(zone).AppendFormat(dst, time.DateOnly)
	}
	return at.In(zone).AppendFormat(dst, time.RFC3339Nano)
}

type column struct {
	name string
	as   Type
}

// position returns the column's place from 0, if it is given as a number.
func (c column) position() (int, bool) {
	n, err := strconv.ParseUint(c.name, 10, 31)
	return int(n) - 1, err == nil
}

func sameName(a, b string) bool {
	return strings.EqualFold(strings.TrimSpace(a), strings.TrimSpace(b))
}

func findName(names []string, name string) int {
	if i := slices.Index(names, name); i >= 0 {
		return i
	}
	return slices.IndexFunc(names, func(known string) bool { return sameName(known, name) })
}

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
	if near, ok := nearest(name, known); ok {
		message += fmt.Sprintf(" (did you mean %s?)", quote(near))
	}
	if len(known) == 0 {
		return message
	}
	return message + "; the columns are " + strings.Join(listed, ", ")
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
