package output

import (
	"bytes"
	"encoding/binary"
)

// A Token is a field of a row that goes to a [Columnar] container, or a part of one. It is
// written as its kind, the length of its content in two bytes, and that.
type Token byte

// The kinds of token.
const (
	EndToken     Token = iota // of the row
	BlankToken                // without content
	IntToken                  // in eight bytes
	FloatToken                // likewise
	NumberToken               // as JSON would have it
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

func (o *Rows) wordToken(kind Token, word uint64) {
	o.column++
	o.flushIfFull()
	o.buf = binary.LittleEndian.AppendUint64(append(o.buf, byte(kind), 8, 0), word)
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
