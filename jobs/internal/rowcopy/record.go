package rowcopy

import (
	"encoding/binary"
	"math"
)

// A packed row is a line, behind packedLine if it could be taken for anything else; or
// packedFields and then each field as a uvarint of its length and kind, and its text.
// Extras come last, each a name and a field. Absent fields at the end are left off.
const (
	packedLine = iota
	packedFields

	kindBits = 2
)

type kind uint8

const (
	absent  kind = iota // a JSON record lacks it
	text                // null in JSON if it is empty
	literal             // JSON other than a string, or else the empty string
	name                // of an extra
)

// A Field is one value of a row. The zero Field is one that the row lacks.
type Field struct {
	text []byte
	kind kind
}

// Present returns f, or a blank if the row lacks it: JSON then shows a null.
func (f Field) Present() Field {
	f.kind = max(f.kind, text)
	return f
}

// jsonField keeps the type of a value that was written as raw.
func jsonField(content, raw []byte) Field {
	if len(raw) == 0 || raw[0] == 'n' || raw[0] == '"' && len(content) > 0 {
		return Field{content, text}
	}
	return Field{content, literal}
}

func (f Field) pack(dst []byte) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(f.text))<<kindBits|uint64(f.kind)), f.text...)
}

func cutField(packed []byte) (f Field, rest []byte) {
	head, size := uint64(packed[0]), 1
	if head >= 0x80 {
		head, size = binary.Uvarint(packed)
	}
	end := size + int(head>>kindBits)
	return Field{packed[size:end], kind(head & (1<<kindBits - 1))}, packed[end:]
}

// A Record reads a packed row, and borrows from it. It is either a line that is
// ready for the output, or fields. These are cut as they are asked for, so a wide
// row takes no memory, and is quickest to read from left to right.
type Record struct {
	Line   []byte
	IsLine bool

	fields, rest []byte // packed: all, and those from the column next on
	next         int
}

// Unpack starts on what a [Packer] made.
func (r *Record) Unpack(packed []byte) {
	r.Line, r.IsLine, r.fields = packed, packed[0] != packedFields, nil
	switch packed[0] {
	case packedLine:
		r.Line = packed[1:]
	case packedFields:
		r.fields = packed[1:]
	}
	r.rest, r.next = r.fields, 0
}

// HasExtras reports whether the record has values that its source has no column for.
func (r *Record) HasExtras() bool { return len(r.extras()) > 0 }

// Field returns the field in one of the source's [Columns].
func (r *Record) Field(column int) Field {
	if column < r.next {
		r.rest, r.next = r.fields, 0
	}
	for len(r.rest) > 0 {
		field, rest := cutField(r.rest)
		if field.kind == name {
			break
		}
		r.rest = rest
		if r.next++; r.next > column {
			return field
		}
	}
	return Field{}
}

// extras returns the values that the source has no column for, still packed.
func (r *Record) extras() []byte {
	if len(r.rest) > 0 {
		r.Field(math.MaxInt)
	}
	return r.rest
}
