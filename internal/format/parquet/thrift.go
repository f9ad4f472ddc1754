package parquet

import (
	"iter"
	"math"
)

// The types of Thrift's compact protocol.
const (
	wireTrue = 1 + iota
	wireFalse
	wireByte
	wireInt16
	wireInt32
	wireInt64
	wireDouble
	wireBinary
	wireList
	wireSet
	wireMap
	wireStruct
	wireUUID
)

const (
	maxDepth = 200      // of structs, and of a schema
	maxName  = 64 << 10 // of any string that is kept
)

// thrift reads the compact protocol from an input.
type thrift struct{ *input }

// A member is a field of a struct or an element of a list, whose value comes next.
type member struct {
	thrift
	id   int64
	wire byte
}

func (t thrift) byte() byte { return t.take(1)[0] }

func (t thrift) uvarint() (n uint64) {
	for shift := 0; shift < 70; shift += 7 {
		b := t.byte()
		n |= uint64(b&0x7f) << shift
		if b < 0x80 {
			return n
		}
	}
	damaged("a number in its metadata has no end")
	return 0
}

func zigzag(n uint64) int64 { return int64(n>>1) ^ -int64(n&1) }

// length reads a count of things that each take a byte at least.
func (t thrift) length() int64 {
	n := t.uvarint()
	if n > uint64(t.left()) {
		damaged("its metadata has a length of %d, beyond its end", n)
	}
	return int64(n)
}

// root is the struct that comes next.
func (t thrift) root() member { return member{thrift: t, wire: wireStruct} }

func (m member) expect(ok bool) {
	if !ok {
		damaged("field %d of its metadata, at offset %d, has the wrong type", m.id, m.offset)
	}
}

// fields yields the fields of a struct, and skips each whose value is not read.
func (m member) fields() iter.Seq[member] {
	return func(yield func(member) bool) {
		m.expect(m.wire == wireStruct)
		for field := (member{thrift: m.thrift}); field.next(); {
			start := m.offset
			if !yield(field) {
				return
			}
			if m.offset == start {
				field.skip(0)
			}
		}
	}
}

// next goes to the following field, if the struct has one.
func (m *member) next() bool {
	header := m.byte()
	m.wire, m.id = header&15, m.id+int64(header>>4)
	if header>>4 == 0 && header != 0 {
		m.id = zigzag(m.uvarint())
	}
	return header != 0
}

// list returns the length of a list, and what reads each of its elements.
func (m member) list() (n int64, element member) {
	m.expect(m.wire == wireList || m.wire == wireSet)
	header := m.byte()
	if n = int64(header >> 4); n == 15 {
		n = m.length()
	}
	return n, m.element(header & 15)
}

func (m member) element(wire byte) member {
	if m.wire = wire; wire == wireTrue || wire == wireFalse {
		m.wire = wireByte
	}
	return m
}

func (m member) bool() bool { return m.wire == wireTrue }

func (m member) int() int64 {
	if m.wire == wireByte {
		return int64(int8(m.byte()))
	}
	m.expect(m.wire >= wireInt16 && m.wire <= wireInt64)
	return zigzag(m.uvarint())
}

// intOr is int for a field that reading can do without. Some writers have put a type of their own under its number.
func (m member) intOr(otherwise int64) int64 {
	if m.wire < wireInt16 || m.wire > wireInt64 {
		return otherwise
	}
	return m.int()
}

// size reads a number of 32 bits that cannot be negative.
func (m member) size() int {
	n := m.int()
	if n < 0 || n > math.MaxInt32 {
		damaged("a count or a size at offset %d is %d", m.offset, n)
	}
	return int(n)
}

// bytes reads a string, which is valid until the next read. It skips one that is longer than most.
func (m member) bytes(most int) (b []byte, ok bool) {
	m.expect(m.wire == wireBinary)
	n := m.length()
	if n > int64(most) {
		m.seek(m.offset + n)
		return nil, false
	}
	return m.take(int(n)), true
}

func (m member) skip(depth int) {
	if depth > maxDepth {
		damaged("its metadata is nested more than %d deep", maxDepth)
	}
	switch m.wire {
	case wireTrue, wireFalse:
	case wireByte, wireInt16, wireInt32, wireInt64:
		m.int()
	case wireDouble:
		m.take(8)
	case wireUUID:
		m.take(16)
	case wireBinary:
		m.bytes(0)
	case wireList, wireSet:
		n, element := m.list()
		for range n {
			element.skip(depth + 1)
		}
	case wireMap:
		if n := m.length(); n > 0 {
			wires := m.byte()
			for range n {
				m.element(wires >> 4).skip(depth + 1)
				m.element(wires & 15).skip(depth + 1)
			}
		}
	case wireStruct:
		for field := (member{thrift: m.thrift}); field.next(); {
			field.skip(depth + 1)
		}
	default:
		m.expect(false)
	}
}
