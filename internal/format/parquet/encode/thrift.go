package encode

import "encoding/binary"

// The types of Thrift's compact protocol.
const (
	thriftTrue   = 1
	thriftFalse  = 2
	thriftByte   = 3
	thriftInt32  = 5
	thriftInt64  = 6
	thriftBinary = 8
	thriftList   = 9
	thriftStruct = 12
)

// A thrift appends structs in the compact protocol. Fields come in the order of
// their numbers, which are those of parquet.thrift.
type thrift struct {
	buf  []byte
	last int // the number of the open struct's last field
}

func (t *thrift) field(id int, kind byte) {
	if step := id - t.last; step <= 15 {
		t.buf = append(t.buf, byte(step)<<4|kind)
	} else {
		t.buf = binary.AppendVarint(append(t.buf, kind), int64(id))
	}
	t.last = id
}

func (t *thrift) bool(id int, value bool) {
	if value {
		t.field(id, thriftTrue)
	} else {
		t.field(id, thriftFalse)
	}
}

func (t *thrift) byte(id int, value byte) {
	t.field(id, thriftByte)
	t.buf = append(t.buf, value)
}

func (t *thrift) int32(id, value int) {
	t.field(id, thriftInt32)
	t.number(int64(value))
}

func (t *thrift) int64(id int, value int64) {
	t.field(id, thriftInt64)
	t.number(value)
}

func (t *thrift) string(id int, value string) {
	t.field(id, thriftBinary)
	t.text(value)
}

// list opens a list, whose elements follow by number, text or object.
func (t *thrift) list(id int, kind byte, count int) {
	t.field(id, thriftList)
	t.buf = append(t.buf, byte(min(count, 15))<<4|kind)
	if count >= 15 {
		t.buf = binary.AppendUvarint(t.buf, uint64(count))
	}
}

// member adds a field that is a struct. fields is nil if it has none.
func (t *thrift) member(id int, fields func()) {
	t.field(id, thriftStruct)
	t.object(fields)
}

func (t *thrift) number(value int64) { t.buf = binary.AppendVarint(t.buf, value) }

func (t *thrift) text(value string) {
	t.buf = append(binary.AppendUvarint(t.buf, uint64(len(value))), value...)
}

func (t *thrift) object(fields func()) {
	outer := t.last
	if t.last = 0; fields != nil {
		fields()
	}
	t.buf, t.last = append(t.buf, 0), outer
}
