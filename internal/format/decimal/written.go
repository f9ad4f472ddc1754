package decimal

import (
	"bytes"
	"unicode"
	"unicode/utf8"
	"unsafe"
)

// A Written is a number as people write it, such as $1,234.50, 1 234,50 € or
// (12.50), taken apart by [Split].
type Written struct {
	// Mark is the decimal mark, a point or a comma, or 0 if there is none.
	Mark byte
	// Separator stands between thousands: a point, a comma, a space for any kind
	// of space, an apostrophe, or 0.
	Separator byte
	// Doubtful says that Mark could as well be a separator, as in 1.234.
	Doubtful bool
	// Currency is the sign or code, borrowed from the text.
	Currency []byte

	digits   []byte // with the mark and the separators
	exponent int
	negative bool
}

// Split takes a number apart. Besides what [Parse] reads with either mark, it
// takes thousands separators, a currency before or after, and a negative number
// in brackets or with its minus last.
func Split(text []byte) (w Written, ok bool) {
	text = bytes.TrimSpace(text)
	if isDateOrTime(text) {
		return Written{}, false
	}
	signs := 0
	// The sign, the brackets and the currency nest in any order.
	for before := -1; len(text) != before; text = bytes.TrimSpace(text) {
		before = len(text)
		first, size := utf8.DecodeRune(text)
		switch {
		case len(text) == 0 || signs > 1:
			return Written{}, false
		case first == '(' && text[len(text)-1] == ')':
			text, w.negative, signs = text[1:len(text)-1], true, signs+1
		case first == '-' || first == '−' || first == '–':
			text, w.negative, signs = text[size:], true, signs+1
		case first == '+':
			text, signs = text[1:], signs+1
		case bytes.HasSuffix(text, []byte(",-")) || bytes.HasSuffix(text, []byte(".-")):
			text = text[:len(text)-2] // a price with no cents
		case text[len(text)-1] == '-':
			text, w.negative, signs = text[:len(text)-1], true, signs+1
		case w.Currency == nil:
			w.Currency, text = cutCurrency(text)
		}
	}
	if at := bytes.IndexAny(text, "eE"); at >= 0 {
		if w.exponent, ok = parseExponent(text[at:]); !ok {
			return Written{}, false
		}
		w.digits = text[:at]
	} else {
		w.digits = text
	}
	if !w.findMarks() || w.Currency == nil && isAddress(text) {
		return Written{}, false
	}
	w.Doubtful = w.Doubtful && len(w.digits) == len(text)
	return w, true
}

func isDigit(c byte) bool { return c-'0' <= 9 }

// isDateOrTime spares a column of times the work of being taken apart.
func isDateOrTime(text []byte) bool {
	n := leadingDigits(text)
	return n > 0 && n+1 < len(text) && isDigit(text[n+1]) && (text[n] == '-' || text[n] == '/' || text[n] == ':')
}

// findMarks checks the digits, and sets Mark, Separator and Doubtful.
func (w *Written) findMarks() bool {
	whole := w.digits
	if at := bytes.LastIndexAny(whole, ".,"); at >= 0 && bytes.IndexByte(whole[:at], whole[at]) < 0 {
		fraction := whole[at+1:]
		if leadingDigits(fraction) != len(fraction) || len(whole) == 1 {
			return false
		}
		w.Mark, whole = whole[at], whole[:at]
		w.Doubtful = len(fraction) == 3 && len(whole) > 0 && len(whole) <= 3 && whole[0] != '0'
	}
	first := leadingDigits(whole)
	if first == len(whole) {
		return len(w.digits) > 0
	}
	if first == 0 || first > 3 || whole[0] == '0' {
		return false
	}
	// Groups have three digits. In India all but the last have two.
	last, pairs, triples := first, 0, 0
	for rest := whole[first:]; len(rest) > 0; rest = rest[last:] {
		separator, size := cutSeparator(rest)
		if separator == 0 || w.Separator != 0 && separator != w.Separator {
			return false
		}
		w.Separator, rest = separator, rest[size:]
		switch last = leadingDigits(rest); last {
		case 2:
			pairs++
		case 3:
			triples++
		default:
			return false
		}
	}
	return last == 3 && (pairs == 0 || triples == 1 && first <= 2 && w.Separator == ',')
}

func leadingDigits(text []byte) (n int) {
	for n < len(text) && isDigit(text[n]) {
		n++
	}
	return n
}

func cutSeparator(text []byte) (separator byte, size int) {
	switch r, size := utf8.DecodeRune(text); r {
	case '.', ',':
		return text[0], size
	case ' ', '\u00a0', '\u2009', '\u202f':
		return ' ', size
	case '\'', '’':
		return '\'', size
	}
	return 0, 0
}

// isAddress reports whether text is an IPv4 address, such as 198.151.100.200.
func isAddress(text []byte) bool {
	if bytes.Count(text, []byte(".")) != 3 {
		return false
	}
	for part := range bytes.SplitSeq(text, []byte(".")) {
		if len(part) > 3 || len(part) == 3 && (string(part) > "255" || part[0] == '0') {
			return false
		}
	}
	return true
}

// cutCurrency takes a currency off either end of text, if one is there.
func cutCurrency(text []byte) (currency, rest []byte) {
	isPart := func(r rune) bool { return unicode.IsLetter(r) || unicode.Is(unicode.Sc, r) }
	if rest = bytes.TrimLeftFunc(text, isPart); len(rest) < len(text) {
		currency = text[:len(text)-len(rest)]
		if last := currency[len(currency)-1]; 'a' <= last && last <= 'z' {
			rest = bytes.TrimPrefix(rest, []byte(".")) // as in Rs.500
		}
	} else {
		bare := bytes.TrimSuffix(text, []byte("."))
		rest = bytes.TrimRightFunc(bare, isPart)
		currency = bare[len(rest):]
	}
	if !isCurrency(currency) {
		return nil, text
	}
	return currency, rest
}

// isCurrency leaves out the cent sign, whose amounts are in another unit, and
// the codes that are also words or units.
func isCurrency(name []byte) bool {
	switch string(name) {
	case "AED", "ARS", "AUD", "BDT", "BGN", "BRL", "CAD", "CHF", "CLP", "CNY", "COP", "CZK", "DKK", "EGP", "EUR", "GBP", "HKD", "HUF",
		"IDR", "ILS", "INR", "ISK", "JPY", "KES", "KRW", "MXN", "MYR", "NGN", "NOK", "NZD", "PEN", "PHP", "PKR", "PLN", "QAR", "RMB",
		"RON", "RSD", "RUB", "SAR", "SEK", "SGD", "THB", "TRY", "TWD", "UAH", "USD", "VND", "ZAR",
		"Fr", "Ft", "Kč", "kr", "Kr", "lei", "RM", "Rp", "Rs", "TL", "zł", "грн", "лв", "руб", "元", "円", "원":
		return true
	}
	// A sign may have a country's letters beside it, as US$ has.
	sign := bytes.TrimFunc(name, func(r rune) bool { return 'A' <= r && r <= 'Z' })
	r, size := utf8.DecodeRune(sign)
	return size == len(sign) && len(name)-size <= 3 && unicode.Is(unicode.Sc, r) && r != '¢' && r != '￠'
}

// Shows returns the decimal mark that w is surely written for, or EitherMark.
// A point between thousands shows a comma, and the other way round.
func (w *Written) Shows() byte {
	switch {
	case w.Mark != 0 && !w.Doubtful:
		return w.Mark
	case w.Separator == '.' || w.Separator == ',':
		return OtherMark(w.Separator)
	}
	return EitherMark
}

// OtherMark returns a comma for a point, and a point for a comma.
func OtherMark(mark byte) byte { return '.' + ',' - mark }

// TakeAsThousands settles a Doubtful number: its mark separates thousands.
func (w *Written) TakeAsThousands() { w.Mark, w.Separator, w.Doubtful = 0, w.Mark, false }

// Number returns the value of w, taking Mark for the decimal mark.
func (w *Written) Number() Number {
	n := Number{exponent: w.exponent}
	significant := 0
	for i, c := range w.digits {
		switch {
		case isDigit(c):
			if significant > 0 || c != '0' {
				significant++
			}
			n.coefficient = n.coefficient*10 + int64(c-'0')
		case c == w.Mark:
			n.exponent -= len(w.digits) - 1 - i
		}
	}
	if significant > maxShort {
		n.coefficient, n.long = 1, unsafe.String(&w.digits[0], len(w.digits))
	}
	if w.negative {
		n.coefficient = -n.coefficient
	}
	return n
}
