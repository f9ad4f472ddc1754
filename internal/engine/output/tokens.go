package output

import (
	"bytes"
	"encoding/binary"

	"github.com/mrbatch/mrbatch/internal/query/types"
	"github.com/mrbatch/mrbatch/internal/query/vector"
)

// A Token is a field of a row that goes to a [Columnar] container, or a part of one. It is
// written as its kind, the length of its content in two bytes, and that.
type Token byte

// The kinds of token.
const (
	EndToken     Token = iota // of the row
	BlankToken                // without content
	IntToken                  // a varint
	DecimalToken              // likewise, and then a byte for the scale
	DateToken                 // a varint of days
	FloatToken                // a varint of its bits
	UntypedToken              // text that may stand for a number, a time or a boolean
	PieceToken                // of text, which more pieces and then a TextToken continue
	TextToken
)

// tokens is the Format of such rows.
const tokens Format = Excel + 1

const tokenHeader = 3

func (o *Rows) token(kind Token, content []byte) {
	o.flushIfFull()
	o.buf = append(binary.LittleEndian.AppendUint16(append(o.buf, byte(kind)), uint16(len(content))), content...)
}

func (o *Rows) numberToken(kind Token, n int64, scale int) {
	o.column++
	o.flushIfFull()
	start := len(o.buf)
	if o.buf = binary.AppendVarint(append(o.buf, byte(kind), 0, 0), n); kind == DecimalToken {
		o.buf = append(o.buf, byte(scale))
	}
	o.buf[start+1] = byte(len(o.buf) - start - tokenHeader)
}

// untypedToken parses the commonest values here, on the task's worker, if their text can be had back.
func (o *Rows) untypedToken(text []byte) {
	if n, scale, ok := parsePlain(text); ok && scale == 0 {
		o.numberToken(IntToken, n, 0)
	} else if ok {
		o.numberToken(DecimalToken, n, scale)
	} else if days, ok := parseDay(text); ok {
		o.numberToken(DateToken, days, 0)
	} else {
		o.textToken(UntypedToken, text)
	}
}

// parsePlain reads up to 18 digits, with perhaps a minus and a point, and no zero to spare in front.
func parsePlain(text []byte) (n int64, scale int, ok bool) {
	digits, negative := text, text[0] == '-'
	if negative {
		digits = text[1:]
	}
	if len(digits) == 0 || len(digits) > 18 || len(digits) > 1 && digits[0] == '0' && digits[1] != '.' {
		return 0, 0, false
	}
	for i, c := range digits {
		switch {
		case c-'0' <= 9:
			n = 10*n + int64(c-'0')
		case c == '.' && scale == 0 && i > 0 && i < len(digits)-1:
			scale = len(digits) - 1 - i
		default:
			return 0, 0, false
		}
	}
	if negative {
		return -n, scale, n != 0
	}
	return n, scale, true
}

func parseDay(text []byte) (days int64, ok bool) {
	if len(text) != len("2006-01-02") || text[4] != '-' || text[7] != '-' || text[0]-'1' > 8 || text[9]-'0' > 9 {
		return 0, false
	}
	day, ok := types.ParseWritten(vector.View(text))
	return day.Days, ok
}

// textToken ends a field. One that is too long for a token is text, whatever its kind.
func (o *Rows) textToken(kind Token, text []byte) {
	if o.column++; len(text) > longestToken {
		o.pieceTokens(text)
		kind, text = TextToken, nil
	}
	o.token(kind, text)
}

// longestToken fits in what a buffer has beyond its chunk.
const longestToken = 8 << 10

func (o *Rows) pieceTokens(text []byte) {
	for len(text) > 0 {
		n := min(len(text), longestToken)
		o.token(PieceToken, text[:n])
		text = text[n:]
	}
}

// rawTokens makes a row of each line, with one column.
func (o *Rows) rawTokens(data []byte) {
	for {
		line, rest, ended := bytes.Cut(data, []byte{'\n'})
		if o.pieceTokens(line); !ended {
			return
		}
		o.token(TextToken, nil)
		o.token(EndToken, nil)
		data = rest
	}
}

// A TokenReader takes tokens in pieces that are cut anywhere.
type TokenReader struct {
	Visit   func(kind Token, content []byte) error
	partial []byte
}

func (r *TokenReader) Write(data []byte) (int, error) {
	rest := data
	for len(r.partial) > 0 && len(rest) > 0 {
		n := min(len(rest), tokenSize(r.partial)-len(r.partial))
		if r.partial, rest = append(r.partial, rest[:n]...), rest[n:]; len(r.partial) < tokenSize(r.partial) {
			continue
		}
		if err := r.Visit(Token(r.partial[0]), r.partial[tokenHeader:]); err != nil {
			return 0, err
		}
		r.partial = r.partial[:0]
	}
	for size := tokenSize(rest); size <= len(rest); size = tokenSize(rest) {
		if err := r.Visit(Token(rest[0]), rest[tokenHeader:size]); err != nil {
			return 0, err
		}
		rest = rest[size:]
	}
	r.partial = append(r.partial, rest...)
	return len(data), nil
}

// tokenSize is that of the token that start opens, as far as that shows.
func tokenSize(start []byte) int {
	if len(start) < tokenHeader {
		return tokenHeader
	}
	return tokenHeader + int(binary.LittleEndian.Uint16(start[1:]))
}
