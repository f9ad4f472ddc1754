package main

import (
	"bytes"
	"encoding/gob"
	"encoding/json"
	"errors"
	"strconv"
	"sync"

	"github.com/mrbatch/mrbatch/codec"
	"github.com/mrbatch/mrbatch/codec/writable"
)

// A record is two texts and three numbers: a request's client, path, time, status
// and size, or a word, the one before it, its line, its column and its length.
// The names are short for JSON's sake.
type record struct {
	A, B    text
	X, Y, Z int64
}

// JSON writes a text as a string, where it would write a []byte in base 64.
type text []byte

func (t text) MarshalText() ([]byte, error) { return t, nil }

func (t *text) UnmarshalText(src []byte) error { //nolint:unparam // encoding.TextUnmarshaler
	*t = bytes.Clone(src)
	return nil
}

var encodings = []struct {
	name string
	codec.Value[record]
}{
	{"codec", codec.StructValue(
		codec.ValueField(codec.Bytes, func(r *record) *[]byte { return (*[]byte)(&r.A) }),
		codec.ValueField(codec.Bytes, func(r *record) *[]byte { return (*[]byte)(&r.B) }),
		codec.ValueField(codec.Varint, func(r *record) *int64 { return &r.X }),
		codec.ValueField(codec.Varint, func(r *record) *int64 { return &r.Y }),
		codec.ValueField(codec.Varint, func(r *record) *int64 { return &r.Z }),
	)},
	{"writable", writableEncoding{}},
	{"text", textEncoding{}},
	{"gob", gobEncoding{}},
	{"json", jsonEncoding{}},
}

// writableEncoding is a compound Writable of Text and VLong fields.
type writableEncoding struct{}

func (writableEncoding) Append(dst []byte, r record) []byte {
	dst = writable.Text.Append(writable.Text.Append(dst, r.A), r.B)
	return writable.VLong.Append(writable.VLong.Append(writable.VLong.Append(dst, r.X), r.Y), r.Z)
}

func (writableEncoding) Decode(src []byte, _ *codec.Scratch) (r record, err error) {
	r.A, r.B = cutWritable(writable.Text, &src, &err), cutWritable(writable.Text, &src, &err)
	r.X, r.Y, r.Z = cutWritable(writable.VLong, &src, &err), cutWritable(writable.VLong, &src, &err), cutWritable(writable.VLong, &src, &err)
	return r, err
}

func cutWritable[T any](c writable.Codec[T], src *[]byte, failure *error) T {
	length := max(c.PartLen(*src), 0)
	v, err := c.Decode((*src)[:length], nil)
	if *src = (*src)[length:]; err != nil {
		*failure = err
	}
	return v
}

// textEncoding separates fields with tabs, as Hadoop Streaming does. It escapes nothing.
type textEncoding struct{}

func (textEncoding) Append(dst []byte, r record) []byte {
	dst = append(append(append(dst, r.A...), '\t'), r.B...)
	for _, n := range [...]int64{r.X, r.Y, r.Z} {
		dst = strconv.AppendInt(append(dst, '\t'), n, 10)
	}
	return dst
}

func (textEncoding) Decode(src []byte, _ *codec.Scratch) (r record, err error) {
	next := func() (field []byte) {
		field, src, _ = bytes.Cut(src, []byte{'\t'})
		return field
	}
	r.A, r.B = next(), next()
	x, errX := strconv.ParseInt(string(next()), 10, 64)
	y, errY := strconv.ParseInt(string(next()), 10, 64)
	z, errZ := strconv.ParseInt(string(next()), 10, 64)
	r.X, r.Y, r.Z = x, y, z
	return r, errors.Join(errX, errY, errZ)
}

// gobEncoding reuses streams that have already described the type, so that no record has to.
type gobEncoding struct{}

type gobStream struct {
	buffer  bytes.Buffer
	encoder *gob.Encoder
	decoder *gob.Decoder
	record  record
}

var gobStreams = sync.Pool{New: func() any {
	s := &gobStream{}
	s.encoder, s.decoder = gob.NewEncoder(&s.buffer), gob.NewDecoder(&s.buffer)
	if err := errors.Join(s.encoder.Encode(&s.record), s.decoder.Decode(&s.record)); err != nil {
		panic(err)
	}
	return s
}}

func (gobEncoding) Append(dst []byte, r record) []byte {
	s := gobStreams.Get().(*gobStream)
	defer gobStreams.Put(s)
	s.record = r
	if err := s.encoder.Encode(&s.record); err != nil {
		panic(err)
	}
	return append(dst, s.buffer.Next(s.buffer.Len())...)
}

func (gobEncoding) Decode(src []byte, _ *codec.Scratch) (record, error) {
	s := gobStreams.Get().(*gobStream)
	defer gobStreams.Put(s)
	s.record = record{}
	s.buffer.Write(src)
	err := s.decoder.Decode(&s.record)
	return s.record, err
}

type jsonEncoding struct{}

func (jsonEncoding) Append(dst []byte, r record) []byte {
	encoded, err := json.Marshal(&r)
	if err != nil {
		panic(err)
	}
	return append(dst, encoded...)
}

func (jsonEncoding) Decode(src []byte, _ *codec.Scratch) (r record, err error) {
	err = json.Unmarshal(src, &r)
	return r, err
}
