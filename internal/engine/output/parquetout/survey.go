package parquetout

import (
	"math"
	"strconv"
	"strings"

	"github.com/mrbatch/mrbatch/internal/engine/output"
	"github.com/mrbatch/mrbatch/internal/query/types"
	"github.com/mrbatch/mrbatch/internal/query/vector"
)

// kinds is a set of the kinds of value that a column has.
type kinds uint8

const (
	integers kinds = 1 << iota // that an int64 holds
	decimals
	floats
	booleans
	dates
	timestamps
	instants
	texts
)

// A survey finds the narrowest type that holds all of a column's fields.
type survey struct {
	kinds        kinds
	whole, scale int  // the most digits before and after the point
	hasID        bool // an integer that a DOUBLE would change
}

func (s *survey) merge(other survey) {
	s.kinds, s.whole, s.scale = s.kinds|other.kinds, max(s.whole, other.whole), max(s.scale, other.scale)
	s.hasID = s.hasID || other.hasID
}

func (s *survey) add(kind output.Token, content []byte) {
	switch {
	case s.kinds&texts != 0 || kind == output.BlankToken:
	case kind == output.IntToken:
		n := number(content)
		if s.addNumber(integers, n, 0); !s.hasID && uint64(max(n, -n)) > 1<<53 {
			var digits [20]byte
			s.hasID = !survivesDouble(vector.View(strconv.AppendInt(digits[:0], n, 10)))
		}
	case kind == output.DecimalToken:
		s.addNumber(decimals, number(content), scale(content))
	case kind == output.DateToken:
		s.kinds |= dates
	case kind == output.FloatToken:
		s.kinds |= floats
	case kind == output.UntypedToken:
		s.merge(classify(vector.View(content)))
	default:
		s.kinds |= texts
	}
}

func (s *survey) addNumber(kind kinds, n int64, scale int) {
	for s.whole+scale < 19 && uint64(max(n, -n)) >= types.Pow10(s.whole+scale).Lo {
		s.whole++
	}
	s.kinds, s.scale = s.kinds|kind, max(s.scale, scale)
}

func classify(text string) survey {
	if s, ok := classifyNumber(text); ok {
		return s
	}
	if strings.EqualFold(text, "true") || strings.EqualFold(text, "false") {
		return survey{kinds: booleans}
	}
	// Words after a time are not looked up as zones, and nanoseconds would be lost.
	_, fraction, _ := strings.Cut(text, ".")
	if last := text[len(text)-1]; len(text) < len("2006-01-02") || text[4] != '-' || text[7] != '-' || text[0]-'0' > 9 ||
		last-'0' > 9 && last != 'Z' || len(strings.TrimRight(fraction[:countDigits(fraction)], "0")) > 6 {
		return survey{kinds: texts}
	}
	switch moment, ok := types.ParseWritten(text); {
	case !ok:
		return survey{kinds: texts}
	case moment.HasOffset:
		return survey{kinds: instants}
	case moment.HasTime:
		return survey{kinds: timestamps}
	}
	return survey{kinds: dates}
}

// classifyNumber takes only numbers as JSON has them, and so no codes such as 02134 or +4930123.
func classifyNumber(text string) (s survey, ok bool) {
	rest := strings.TrimPrefix(text, "-")
	s.kinds, s.whole = integers, countDigits(rest)
	if s.whole == 0 || s.whole > 1 && rest[0] == '0' {
		return s, false
	}
	if rest = rest[s.whole:]; strings.HasPrefix(rest, ".") {
		s.kinds, s.scale = decimals, countDigits(rest[1:])
		if rest = rest[1+s.scale:]; s.scale == 0 {
			return s, false
		}
	}
	switch {
	case rest != "":
		f, ok := types.ParseFloat(text, 64)
		return survey{kinds: floats}, ok && rest[0]|0x20 == 'e' && !math.IsInf(f, 0) && !strings.ContainsAny(rest, "_ \t\r\n")
	case s.kinds == integers && s.whole > 18:
		if n, ok := types.ParseDecimal(text, 0); !ok || !n.IsInt64() {
			s.kinds = decimals
		}
	}
	s.hasID = s.scale == 0 && s.whole > 15 && !survivesDouble(text)
	return s, true
}

// survivesDouble reports whether an integer is the text of a DOUBLE.
func survivesDouble(integer string) bool {
	var digits [48]byte
	f, _ := types.ParseFloat(integer, 64)
	return string(strconv.AppendFloat(digits[:0], f, 'f', -1, 64)) == integer
}

func countDigits(s string) (n int) {
	for n < len(s) && s[n]-'0' <= 9 {
		n++
	}
	return n
}

func (s *survey) narrowest() types.Type {
	const narrow = 18 // the digits of a decimal in 64 bits
	only := func(allowed kinds) bool { return s.kinds != 0 && s.kinds&^allowed == 0 }
	switch digits := s.whole + s.scale; {
	case only(integers):
		return types.BigInt.Type()
	case only(integers|decimals) && digits <= narrow:
		return types.DecimalOf(narrow, s.scale)
	case only(integers|decimals) && digits <= types.MaxPrecision:
		return types.DecimalOf(types.MaxPrecision, s.scale)
	case only(integers | decimals), s.hasID: // which a DOUBLE would round
	case only(integers | decimals | floats):
		return types.Double.Type()
	case only(booleans):
		return types.Boolean.Type()
	case only(dates):
		return types.Date.Type()
	case only(dates | timestamps):
		return types.Timestamp.Type()
	case only(instants):
		return types.TimestampTZ.Type()
	}
	return types.Varchar.Type()
}
