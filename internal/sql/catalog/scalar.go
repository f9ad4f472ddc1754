package catalog

import (
	"math"
	"strings"

	"github.com/mrbatch/mrbatch/internal/format/cells"
	"github.com/mrbatch/mrbatch/internal/query/types"
)

// A kind is what a value, or all of a column's, can be read as without loss.
// Each of a family (numbers, moments) holds those before it.
type kind uint8

const (
	unknown kind = iota // only NULL has been seen
	boolean
	timeOfDay

	integer // that an int64 holds
	huge
	fixed
	floating

	date
	timestamp
	instant

	textual
	list
	object
	mixed // JSON of several shapes
)

func (k kind) isNumber() bool { return k >= integer && k <= floating }
func (k kind) isMoment() bool { return k >= date && k <= instant }

// A scalar is a cell, and the narrowest way to read it.
type scalar struct {
	kind         kind
	whole, scale int    // digits before and after the point
	text         string // as programs write it, or for a list or an object its JSON
	blank        bool   // text of only spaces, which any other type takes for NULL
}

// A cellReader reads the cells of one column of one file.
type cellReader struct {
	spelling cells.Spelling // or nil
	column   int
	json     bool
	plain    bool
}

func plainReader() cellReader { return cellReader{plain: true} }

func newCellReader(f *file, b *cells.Batch, column int) cellReader {
	return cellReader{b.Spelling, column, f.layout.JSON, b.Spelling == nil || f.layout.JSON || b.Spelling.Plain(column)}
}

func (r cellReader) read(cell string) scalar {
	if cell == "" {
		return scalar{}
	}
	if r.json {
		return r.readJSON(cell)
	}
	s := strings.TrimSpace(cell)
	if s == "" {
		return scalar{kind: textual, text: cell, blank: true}
	}
	if n, ok := readNumber(s); ok && (r.plain || !strings.Contains(s, ".")) {
		return n
	}
	if strings.EqualFold(s, "true") || strings.EqualFold(s, "false") {
		return scalar{kind: boolean, text: s}
	}
	if moment, ok := r.readMoment(s); ok {
		return moment
	}
	if r.spelling != nil {
		if plain, ok := r.spelling.Number(r.column, s); ok {
			if n, ok := readNumber(plain); ok {
				return n
			}
		}
	}
	return scalar{kind: textual, text: cell}
}

// readJSON reads a value whose strings have their quotes, and no escapes.
func (r cellReader) readJSON(cell string) scalar {
	switch cell[0] {
	case '"':
		s := cell[1 : len(cell)-1]
		if moment, ok := r.readMoment(s); ok {
			return moment
		}
		return scalar{kind: textual, text: s}
	case '{':
		return scalar{kind: object, text: cell}
	case '[':
		return scalar{kind: list, text: cell}
	case 't', 'f':
		return scalar{kind: boolean, text: cell}
	case 'n':
		return scalar{}
	}
	if n, ok := readNumber(cell); ok {
		return n
	}
	return scalar{kind: textual, text: cell}
}

// readMember reads a value inside an object or an array, as it is written.
func readMember(value string, scratch *[]byte) scalar {
	s := cellReader{json: true}.readJSON(value)
	if s.kind == textual {
		s.text = types.JSONText(value, scratch)
	}
	return s
}

func countDigits(s string) (n int) {
	for n < len(s) && s[n]-'0' <= 9 {
		n++
	}
	return n
}

// readNumber refuses the codes that a number would change: 02134, and +4930123456.
func readNumber(s string) (scalar, bool) {
	const phoneDigits = 7
	n, rest := scalar{kind: integer, text: s}, s
	if s[0] == '-' || s[0] == '+' {
		rest = s[1:]
	}
	n.whole = countDigits(rest)
	if n.whole > 1 && rest[0] == '0' || s[0] == '+' && n.whole >= phoneDigits && n.whole == len(rest) {
		return n, false
	}
	rest = rest[n.whole:]
	if strings.HasPrefix(rest, ".") {
		n.scale = countDigits(rest[1:])
		n.kind, rest = fixed, rest[1+n.scale:]
	}
	digits := n.whole + n.scale
	switch {
	case digits == 0:
		n.kind = floating
		return n, (strings.EqualFold(rest, "nan") || strings.EqualFold(rest, "inf") || strings.EqualFold(rest, "infinity")) && !strings.Contains(s, ".")
	case rest != "" && (rest[0]|0x20 != 'e' || !isExponent(rest[1:])):
		return n, false
	case rest != "" || digits > types.MaxPrecision:
		f, ok := types.ParseFloat(s, 64)
		n.kind = floating
		return n, ok && !math.IsInf(f, 0)
	case n.kind == integer && digits > 18:
		if wide, _ := types.ParseDecimal(s, 0); !wide.IsInt64() {
			n.kind = huge
		}
	}
	return n, true
}

func isExponent(s string) bool {
	if s != "" && (s[0] == '-' || s[0] == '+') {
		s = s[1:]
	}
	return s != "" && countDigits(s) == len(s)
}

func (r cellReader) readMoment(s string) (scalar, bool) {
	if moment, ok := readISO(s); ok || r.spelling == nil {
		return moment, ok
	}
	if iso, ok := r.spelling.Time(r.column, s); ok {
		return readISO(iso)
	}
	return scalar{}, false
}

func isISO(s string) bool {
	return len(s) >= len("2006-01-02") && s[4] == '-' && s[7] == '-' && s[0]-'0' <= 9
}

func momentKind(w types.Written) kind {
	switch {
	case w.HasOffset:
		return instant
	case w.HasTime:
		return timestamp
	}
	return date
}

// readISO reads a date, a time of day or both.
func readISO(s string) (scalar, bool) {
	const longest = 40
	switch {
	case len(s) > longest:
	case isISO(s) && endsAsISO(s):
		w, ok := types.ParseWritten(s)
		return scalar{kind: momentKind(w), text: s}, ok
	case len(s) >= len("15:04:05") && s[2] == ':' && s[5] == ':' && (len(s) == 8 || s[8] == '.' && countDigits(s[9:]) == len(s)-9):
		_, ok := types.ParseMoment(s, types.Time, nil)
		return scalar{kind: timeOfDay, text: s}, ok
	}
	return scalar{}, false
}

// endsAsISO keeps words that follow a time from being looked up as zones.
func endsAsISO(s string) bool {
	last := s[len(s)-1]
	return last-'0' <= 9 || last == 'Z' || strings.HasSuffix(s, " UTC")
}
