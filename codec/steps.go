package codec

import (
	"encoding/binary"
	"math"
	"time"
	"unsafe"
)

// A step encodes one field with a built-in codec. A struct or tuple of such
// fields is a table of steps, run by one switch: that saves the calls through
// interfaces, and the copies of the struct, that each field would cost.
type step struct {
	op     operation
	dir    direction
	offset uintptr
	inner  []step // of opSized; their offsets count from this step's
}

// An operation is a type of field and its encoding.
type operation uint8

const (
	opVarint operation = iota
	opUvarint
	opFloatBits
	opInt64
	opUint64
	opFloat64
	opBool
	opTime
	opBytes  // the rest of the record
	opString // the rest of the record
	opBytesPart
	opStringPart
	opSizedBytes
	opSizedString
	opSized // the inner steps, after their length
)

// A form is one of the ways to write a value, which depends on what follows it.
type form int

const (
	wholeForm   form = iota // nothing follows: Append
	partForm                // more of a key follows: AppendPart
	leadingForm             // more of a value follows: see leadingValue
)

// A composite is a struct or tuple codec.
type composite interface {
	// steps reports false if a field has a codec that is not built in.
	steps(whole bool) ([]step, bool)
}

// stepsOf returns the steps that do what c does, if there are any. The steps
// may trust the type of their field, as each of these codecs has only one.
func stepsOf[T any](c Value[T], f form) ([]step, bool) {
	if _, delimited := c.(selfDelimiting); f == leadingForm && !delimited {
		inner, ok := stepsOf(c, wholeForm)
		return sized(inner), ok
	}
	switch c := any(c).(type) {
	case none:
		return nil, true
	case varint:
		return []step{{op: opVarint}}, true
	case uvarint:
		return []step{{op: opUvarint}}, true
	case floatBits:
		return []step{{op: opFloatBits}}, true
	case intKey:
		return []step{{op: opInt64, dir: c.dir}}, true
	case nativeIntKey:
		return []step{{op: opInt64, dir: c.wide.dir}}, math.MaxInt == math.MaxInt64
	case uintKey:
		return []step{{op: opUint64, dir: c.dir}}, true
	case floatKey:
		return []step{{op: opFloat64, dir: c.dir}}, true
	case boolKey:
		return []step{{op: opBool, dir: c.dir}}, true
	case timeKey:
		return []step{{op: opTime, dir: c.dir}}, true
	case bytesKey:
		return textSteps(opBytes, opBytesPart, c.dir, f), true
	case stringKey:
		return textSteps(opString, opStringPart, c.bytes.dir, f), true
	case composite:
		return c.steps(f == wholeForm)
	}
	return nil, false
}

func textSteps(whole, part operation, dir direction, f form) []step {
	if f == wholeForm && dir == ascending {
		return []step{{op: whole}}
	}
	return []step{{op: part, dir: dir}}
}

// sized puts a length before what inner writes.
func sized(inner []step) []step {
	switch {
	case len(inner) == 1 && inner[0].op == opBytes:
		return []step{{op: opSizedBytes, offset: inner[0].offset}}
	case len(inner) == 1 && inner[0].op == opString:
		return []step{{op: opSizedString, offset: inner[0].offset}}
	}
	return []step{{op: opSized, inner: inner}}
}

// appendSteps encodes the fields of the struct at base.
func appendSteps(dst []byte, steps []step, base unsafe.Pointer) []byte {
	for i := range steps {
		s := &steps[i]
		field := unsafe.Add(base, s.offset)
		switch s.op {
		case opVarint, opUvarint:
			v := *(*uint64)(field)
			if s.op == opVarint {
				v = v<<1 ^ uint64(int64(v)>>63)
			}
			// One append of several bytes is about as quick as one of a single byte.
			for ; v >= 1<<21; v >>= 21 {
				dst = append(dst, byte(v)|0x80, byte(v>>7)|0x80, byte(v>>14)|0x80)
			}
			switch {
			case v < 1<<7:
				dst = append(dst, byte(v))
			case v < 1<<14:
				dst = append(dst, byte(v)|0x80, byte(v>>7))
			default:
				dst = append(dst, byte(v)|0x80, byte(v>>7)|0x80, byte(v>>14))
			}
		case opFloatBits:
			dst = floatBits{}.Append(dst, *(*float64)(field))
		case opInt64:
			first, size := intHeader(*(*int64)(field))
			switch v, flip := *(*uint64)(field), byte(s.dir); size {
			case 2:
				dst = append(dst, first^flip, byte(v>>8)^flip, byte(v)^flip)
			case 3:
				dst = append(dst, first^flip, byte(v>>16)^flip, byte(v>>8)^flip, byte(v)^flip)
			default:
				dst = appendSized(dst, first, v, size, s.dir)
			}
		case opUint64:
			dst = uintKey{s.dir}.Append(dst, *(*uint64)(field))
		case opFloat64:
			dst = floatKey{s.dir}.Append(dst, *(*float64)(field))
		case opBool:
			dst = boolKey{s.dir}.Append(dst, *(*bool)(field))
		case opTime:
			dst = timeKey{s.dir}.Append(dst, *(*time.Time)(field))
		case opBytes:
			dst = append(dst, *(*[]byte)(field)...)
		case opString:
			dst = append(dst, *(*string)(field)...)
		case opBytesPart:
			dst = bytesKey{s.dir}.AppendPart(dst, *(*[]byte)(field))
		case opStringPart:
			dst = bytesKey{s.dir}.AppendPart(dst, readOnlyBytes(*(*string)(field)))
		case opSizedBytes:
			text := *(*[]byte)(field)
			dst = append(binary.AppendUvarint(dst, uint64(len(text))), text...)
		case opSizedString:
			text := *(*string)(field)
			dst = append(binary.AppendUvarint(dst, uint64(len(text))), text...)
		case opSized:
			dst = fillLength(appendSteps(append(dst, 0), s.inner, field), len(dst))
		}
	}
	return dst
}

// decodeSteps fills the fields of the struct at base from the start of src.
// It returns how many bytes it read, or -1 if they are malformed.
func decodeSteps(src []byte, steps []step, base unsafe.Pointer, scratch *Scratch) int {
	at := 0
	for i := range steps {
		s := &steps[i]
		field := unsafe.Add(base, s.offset)
		switch s.op {
		case opVarint:
			var zigzag uint64
			zigzag, at = readUvarint(src, at)
			*(*int64)(field) = int64(zigzag>>1) ^ -int64(zigzag&1)
		case opUvarint:
			*(*uint64)(field), at = readUvarint(src, at)
		case opFloatBits:
			if len(src)-at < 8 {
				return -1
			}
			*(*uint64)(field) = binary.LittleEndian.Uint64(src[at : at+8])
			at += 8
		case opInt64:
			if at >= len(src) {
				return -1
			}
			v, size := intStart(src[at] ^ byte(s.dir))
			*(*int64)(field), at = readSized(src, at+1, v, size, s.dir)
		case opUint64:
			*(*uint64)(field), at = uintKey{s.dir}.read(src, at)
		case opFloat64:
			if len(src)-at < 8 {
				return -1
			}
			*(*float64)(field) = floatKey{s.dir}.read(src[at : at+8])
			at += 8
		case opBool:
			*(*bool)(field), at = boolKey{s.dir}.read(src, at)
		case opTime:
			*(*time.Time)(field), at = timeKey{s.dir}.read(src, at)
		case opBytes:
			*(*[]byte)(field), at = src[at:len(src):len(src)], len(src)
		case opString:
			*(*string)(field), at = scratch.String(src[at:]), len(src)
		case opBytesPart:
			*(*[]byte)(field), at = bytesKey{s.dir}.readPart(src, at, scratch)
		case opStringPart:
			var text []byte
			text, at = bytesKey{s.dir}.readPart(src, at, scratch)
			*(*string)(field) = scratch.String(text)
		case opSizedBytes, opSizedString, opSized:
			size, start := readUvarint(src, at)
			if start < 0 || size > uint64(len(src)-start) {
				return -1
			}
			at = start + int(size)
			content := src[start:at:at]
			switch {
			case s.op == opSizedBytes:
				*(*[]byte)(field) = content
			case s.op == opSizedString:
				*(*string)(field) = scratch.String(content)
			case decodeSteps(content, s.inner, field, scratch) != len(content):
				return -1
			}
		}
		if at < 0 {
			return -1
		}
	}
	return at
}
