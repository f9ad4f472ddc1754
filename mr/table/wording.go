package table

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/mrbatch/mrbatch/internal/suggest"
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
	if near, ok := suggest.Nearest(name, known); ok {
		message += fmt.Sprintf(" (did you mean %s?)", quote(near))
	}
	if len(known) == 0 {
		return message
	}
	return message + "; the columns are " + strings.Join(listed, ", ")
}

const textAdvice = "; if it is a log or other text, give --log-format or --pattern, or --input-format fields with positions from 1"

// isText reports whether the row is more like a line of a log or of prose than a header.
func (r sampleRow) isText() bool {
	longest := 0
	for _, field := range r.fields {
		longest = max(longest, len(strings.Fields(field)))
	}
	return longest > 1 && len(r.fields) == 1 || longest > 2 && strings.ContainsAny(r.fields[0], "0123456789")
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
