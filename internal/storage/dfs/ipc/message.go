package ipc

import (
	"iter"

	"google.golang.org/protobuf/encoding/protowire"
)

// A Message is an encoded protocol buffer. Its fields are found by number,
// because the library keeps the generated types to itself.
type Message []byte

// fields yields each field's number and its bytes, tag included, up to any that is malformed.
func (m Message) fields(yield func(protowire.Number, []byte) bool) {
	for len(m) > 0 {
		number, _, size := protowire.ConsumeField(m)
		if size < 0 || !yield(number, m[:size:size]) {
			return
		}
		m = m[size:]
	}
}

// All yields the values of a repeated field of messages or bytes.
func (m Message) All(number protowire.Number) iter.Seq[Message] {
	return func(yield func(Message) bool) {
		for n, field := range m.fields {
			if _, kind, size := protowire.ConsumeTag(field); n == number && kind == protowire.BytesType {
				if value, _ := protowire.ConsumeBytes(field[size:]); !yield(value) {
					return
				}
			}
		}
	}
}

// Get returns a field of a message or bytes, or nil.
func (m Message) Get(number protowire.Number) Message {
	for value := range m.All(number) {
		return value
	}
	return nil
}

// Text returns a field of text, or "".
func (m Message) Text(number protowire.Number) string { return string(m.Get(number)) }

// Uint returns a field of an unsigned number, an enum or a bool, or 0.
func (m Message) Uint(number protowire.Number) uint64 {
	for n, field := range m.fields {
		if _, kind, size := protowire.ConsumeTag(field); n == number && kind == protowire.VarintType {
			value, _ := protowire.ConsumeVarint(field[size:])
			return value
		}
	}
	return 0
}

// Without returns a copy that lacks a field.
func (m Message) Without(number protowire.Number) Message {
	rest := make(Message, 0, len(m))
	for n, field := range m.fields {
		if n != number {
			rest = append(rest, field...)
		}
	}
	return rest
}

// Add appends a field of a message or bytes. Like append, it may reuse m's memory.
func (m Message) Add(number protowire.Number, value []byte) Message {
	return protowire.AppendBytes(protowire.AppendTag(m, number, protowire.BytesType), value)
}

// AddText appends a field of text.
func (m Message) AddText(number protowire.Number, value string) Message {
	return m.Add(number, []byte(value))
}

// AddUint appends a field of an unsigned number, an enum or a bool.
func (m Message) AddUint(number protowire.Number, value uint64) Message {
	return protowire.AppendVarint(protowire.AppendTag(m, number, protowire.VarintType), value)
}
