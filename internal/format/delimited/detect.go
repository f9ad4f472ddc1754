package delimited

import (
	"bytes"
	"slices"
	"strings"
)

// candidates are the delimiters that Detect knows, tab first.
const candidates = "\t,;|"

// Detect returns the delimiters that cut the most rows of head into the same
// number of fields: none, one, or those that tie. Tab wins a tie, and is not
// considered unless tabs is set. With cut, head stops short of the file's end.
func Detect(head []byte, cut, tabs bool) []byte {
	// Mostly just one is there at all, and shows before any quote.
	present := slices.DeleteFunc([]byte(candidates), func(c byte) bool { return bytes.IndexByte(head, c) < 0 || c == '\t' && !tabs })
	if unquoted, _, _ := bytes.Cut(head, []byte(`"`)); len(present) == 0 || len(present) == 1 && bytes.Contains(unquoted, present) {
		return present
	}
	var rowsByCount [len(candidates)]map[int]int
	var most [len(candidates)]int
	eachRow(head, cut, func(counts [len(candidates)]int) {
		for i, n := range counts {
			if n == 0 || i == 0 && !tabs {
				continue
			}
			if rowsByCount[i] == nil {
				rowsByCount[i] = map[int]int{}
			}
			rowsByCount[i][n]++
			most[i] = max(most[i], rowsByCount[i][n])
		}
	})
	var best []byte
	bestRows := 1
	for i, rows := range most {
		if rows > bestRows {
			best, bestRows = nil, rows
		}
		if rows == bestRows && (len(best) == 0 || best[0] != '\t') {
			best = append(best, candidates[i])
		}
	}
	return best
}

// eachRow counts the candidates in each row, outside quotes. A row that the cut
// runs through is counted only if no row before it had any.
func eachRow(head []byte, cut bool, visit func(counts [len(candidates)]int)) {
	var counts, none [len(candidates)]int
	found, atStart := false, true
	for at := 0; at < len(head); at++ {
		switch c := head[at]; c {
		case '\t', ',', ';', '|':
			counts[strings.IndexByte(candidates, c)]++
			atStart = true
		case '\n':
			visit(counts)
			found = found || counts != none
			counts, atStart = none, true
		case ' ':
		case '"':
			if atStart {
				at += quotedLength(head[at+1:], cut && (found || counts != none))
			}
			atStart = false
		default:
			atStart = false
		}
	}
	if !cut || !found {
		visit(counts)
	}
}

// quotedLength returns how much of text, which follows an opening quote,
// belongs to that field under some delimiter: 0 if it does not close properly.
func quotedLength(text []byte, mayRunOn bool) int {
	for at := 0; ; at++ {
		n := bytes.IndexByte(text[at:], '"')
		switch at += n + 1; {
		case n < 0 && mayRunOn:
			return len(text)
		case n < 0:
			return 0
		case at == len(text) || strings.IndexByte(candidates+"\r\n ", text[at]) >= 0:
			return at
		case text[at] != '"':
			return 0
		}
	}
}

// IsPadded reports whether head was typed with a space after each delimiter.
func IsPadded(head []byte, delimiter byte) bool {
	padded, quoted := 0, false
	for at := 0; at+1 < len(head); at++ {
		switch c, following := head[at], head[at+1]; {
		case c == '"':
			quoted = !quoted
		case c != delimiter || quoted:
		case following == ' ':
			padded++
		case following != '\r' && following != '\n' && following != '"':
			return false
		}
	}
	return padded > 1
}

// Standard returns head as [Detect] and [IsPadded] need it: without the dialect's
// comments and escapes, and with double quotes for its quotes and nothing else.
func (d Dialect) Standard(head []byte) []byte {
	if d.Quote == '"' && d.Escape == 0 && d.Comment == "" {
		return head
	}
	standard := make([]byte, 0, len(head))
	escaped := false
	for line := range bytes.Lines(head) {
		if d.Comment != "" && bytes.HasPrefix(line, []byte(d.Comment)) {
			continue
		}
		for _, c := range line {
			switch {
			case escaped:
				c, escaped = 'x', false
			case c == 0:
			case c == d.Escape:
				escaped = true
			case c == d.Quote:
				c = '"'
			case c == '"':
				c = 'x'
			}
			standard = append(standard, c)
		}
	}
	return standard
}
