package output

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strconv"
	"strings"

	"github.com/mrbatch/mrbatch/internal/format/decimal"
	"github.com/mrbatch/mrbatch/internal/format/jsonstring"
)

// Format is a way to write rows, numbered as in package mr. The zero value is TSV too.
type Format int

// The formats.
const (
	TSV Format = iota + 1
	CSV
	JSONL
	Excel
)

// Header opens each output file: Raw if that is not nil, and otherwise the names of the Columns.
type Header struct {
	Columns []string
	Raw     []byte
	Types   []string // for a Columnar container
}

// pieceSize is how much text is escaped between two looks at the buffer's size.
const pieceSize = 16 << 10

const byteOrderMark = "\xef\xbb\xbf"

// hasControl reports whether any byte is below 0x10, as tab, LF and CR are.
func hasControl(text []byte) bool {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	for ; len(text) >= 8; text = text[8:] {
		if word := binary.LittleEndian.Uint64(text); (word-0x10*ones)&^word&highs != 0 {
			return true
		}
	}
	for _, c := range text {
		if c < 0x10 {
			return true
		}
	}
	return false
}

// openText starts a text field, of which start is all unless more is set.
func (o *Rows) openText(start []byte, more bool) {
	switch o.format {
	case JSONL:
		o.quoted = true
	case CSV, Excel:
		o.quoted = more || slices.ContainsFunc(start, func(c byte) bool { return c == ',' || c == '"' || c == '\n' || c == '\r' })
	}
	if o.quoted {
		o.buf = append(o.buf, '"')
	}
	if o.format == Excel && isFormula(start) {
		o.buf = append(o.buf, '\'')
	}
}

func (o *Rows) closeText() {
	if o.quoted {
		o.buf, o.quoted = append(o.buf, '"'), false
	}
}

// isFormula reports whether a spreadsheet might run text, which it never does
// with a signed number, whichever its decimal mark is.
func isFormula(text []byte) bool {
	if text[0] == '\t' || text[0] == '\r' {
		return true
	}
	for len(text) > 1 && (text[0] == ' ' || text[0] == '\n') {
		text = text[1:]
	}
	switch text[0] {
	case '=', '@':
		return true
	case '+', '-':
		_, isNumber := decimal.Split(text)
		return !isNumber || len(bytes.TrimLeft(text[1:], ".,0123456789")) > 0
	}
	return false
}

func (o *Rows) appendEscaped(text []byte) {
	for len(text) > 0 {
		piece := text[:min(len(text), pieceSize)]
		text = text[len(piece):]
		switch before := len(o.buf); o.format {
		case JSONL:
			o.buf = jsonstring.Append(o.buf, piece)
		case CSV, Excel:
			o.buf = appendCSV(o.buf, piece)
		default:
			o.buf = appendTSV(o.buf, piece)
			if len(o.buf)-before > len(piece) && !o.escaped {
				o.escaped = true
				o.control.Warn(`a tab or line break in a value was written as \t, \n or \r; --format csv keeps it as it is`)
			}
		}
		o.flushIfFull()
	}
}

func appendTSV(dst, text []byte) []byte {
	for _, c := range text {
		switch c {
		case '\t':
			dst = append(dst, `\t`...)
		case '\n':
			dst = append(dst, `\n`...)
		case '\r':
			dst = append(dst, `\r`...)
		default:
			dst = append(dst, c)
		}
	}
	return dst
}

func appendCSV(dst, text []byte) []byte {
	for _, c := range text {
		dst = append(dst, c)
		if c == '"' {
			dst = append(dst, c)
		}
	}
	return dst
}

// rowHeader is a job's Header, made ready for writing.
type rowHeader struct {
	Header
	members []string // `{"name":` and then `,"name":`
}

func newRowHeader(h Header) *rowHeader {
	header := &rowHeader{Header: h}
	for i := range h.Columns {
		header.members = append(header.members, string(header.appendMember(nil, i)))
	}
	return header
}

func (h *rowHeader) appendName(dst []byte, column int) []byte {
	if column < len(h.Columns) && strings.TrimSpace(h.Columns[column]) != "" {
		return append(dst, h.Columns[column]...)
	}
	return strconv.AppendInt(append(dst, 'c'), int64(column+1), 10)
}

func (h *rowHeader) appendMember(dst []byte, column int) []byte {
	if column < len(h.members) {
		return append(dst, h.members[column]...)
	}
	opening := `,"`
	if column == 0 {
		opening = `{"`
	}
	var name [24]byte
	return append(jsonstring.Append(append(dst, opening...), h.appendName(name[:0], column)), `":`...)
}

// encode returns what opens a file whose rows have width fields.
func (h *rowHeader) encode(format Format, tsvHeader bool, width int) []byte {
	width = max(width, len(h.Columns))
	if h.Raw != nil || format == JSONL || format <= TSV && !tsvHeader || width == 0 {
		return h.Raw
	}
	row := Rows{format: format, flushAt: 1 << 62, escaped: true}
	if format == Excel {
		row.buf = []byte(byteOrderMark)
	}
	for column := range width {
		row.Text(h.appendName(nil, column))
	}
	row.End()
	return row.buf
}
