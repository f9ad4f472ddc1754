// Package keyfield is Hadoop's KeyFieldBasedComparator and KeyFieldBasedPartitioner.
//
// Both take options like those of Unix sort (-k2,2nr), and apply them to the
// fields of a record's key. The comparator becomes an encoding whose byte order
// is its order.
package keyfield

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"github.com/mrbatch/mrbatch/codec"
	"github.com/mrbatch/mrbatch/jobs/internal/sort/linekey"
)

// A position is a field and a byte in it, both counted from 1. At the end of a
// span, byte 0 is the field's last, and field 0 the key's.
type position struct{ field, char int }

type span struct {
	from, to         position
	numeric, reverse bool
}

// Options are the parsed options and the separator of fields.
type Options struct {
	spans     []span
	separator []byte
}

// Parse reads options such as "-k1,1 -k2.3nr". Hadoop passes over words that
// it does not know, and those are returned.
func Parse(options, separator string) (o *Options, ignored []string, err error) {
	o = &Options{separator: []byte(separator)}
	whole := span{from: position{1, 1}}
	for words := strings.Fields(options); len(words) > 0; words = words[1:] {
		word := words[0]
		if word == "-k" && len(words) > 1 {
			word, words = word+words[1], words[1:]
		}
		switch {
		case word == "-n" || word == "-r" || word == "-nr":
			whole.takeFlags(word[1:])
		case strings.HasPrefix(word, "-k"):
			s, ok := parseSpan(word[2:])
			if !ok {
				return nil, nil, fmt.Errorf("%q is not of the form -kF[.C][nr][,F[.C][nr]]", word)
			}
			o.spans = append(o.spans, s)
		default:
			ignored = append(ignored, word)
		}
	}
	for i := range o.spans {
		if s := &o.spans[i]; !s.numeric && !s.reverse {
			s.numeric, s.reverse = whole.numeric, whole.reverse
		}
	}
	if len(o.spans) == 0 && options != "" {
		o.spans = []span{whole}
	}
	return o, ignored, nil
}

// takeFlags notes the n and r that end text, and returns the rest.
func (s *span) takeFlags(text string) string {
	rest := strings.TrimRight(text, "nr")
	s.numeric = s.numeric || strings.Contains(text[len(rest):], "n")
	s.reverse = s.reverse || strings.Contains(text[len(rest):], "r")
	return rest
}

func parseSpan(text string) (s span, ok bool) {
	from, to, hasEnd := strings.Cut(text, ",")
	s.from, ok = parsePosition(s.takeFlags(from), 1)
	if ok && hasEnd {
		s.to, ok = parsePosition(s.takeFlags(to), 0)
	}
	return s, ok && s.from.char > 0
}

func parsePosition(text string, defaultChar int) (position, bool) {
	fieldText, charText, hasChar := strings.Cut(text, ".")
	field, err := strconv.ParseUint(fieldText, 10, 31)
	char := uint64(defaultChar)
	if err == nil && hasChar {
		char, err = strconv.ParseUint(charText, 10, 31)
	}
	return position{int(field), int(char)}, err == nil
}

// field finds the nth field of key. Hadoop steps over only one byte of each
// separator when it measures fields, and over all of it when it adds them up.
// That shifts the fields after a longer separator, and is kept: it decides
// which part file a key is in.
func (o *Options) field(key []byte, n int) (start, length int, found bool) {
	for rest := key; ; n-- {
		length = bytes.Index(rest, o.separator)
		switch {
		case length < 0 || len(rest) == 0:
			return start, len(rest), n <= 1
		case n <= 1:
			return start, length, true
		}
		start, rest = start+length+len(o.separator), rest[length+1:]
	}
}

// cut returns the bytes of key that s covers.
func (o *Options) cut(key []byte, s span) (_ []byte, found bool) {
	start, length, found := o.field(key, s.from.field)
	from := start + s.from.char - 1
	if !found || from >= len(key) {
		return nil, false
	}
	if s.to.field != s.from.field {
		start, length, found = o.field(key, s.to.field)
	}
	to := len(key)
	if s.to.field > 0 && found {
		if s.to.char > 0 {
			length = s.to.char
		}
		to = min(to, start+length)
	}
	return key[from:max(from, to)], true
}

func (s span) codec() codec.Key[[]byte] {
	if s.reverse {
		return codec.Bytes.Desc()
	}
	return codec.Bytes
}

// An Order encodes keys for one goroutine.
type Order struct {
	options *Options
	codecs  []codec.Key[[]byte]

	part, encoded []byte
}

// NewOrder returns the comparator's order.
func (o *Options) NewOrder() *Order {
	order := &Order{options: o}
	for _, s := range o.spans {
		order.codecs = append(order.codecs, s.codec())
	}
	return order
}

// Encode returns a part for each span and then key itself, valid until the next
// call. So keys that the comparator finds equal, which Hadoop leaves in any
// order, come in byte order.
func (o *Order) Encode(key []byte) []byte {
	if len(o.codecs) == 0 {
		return key // apart from the rest, so that it is inlined
	}
	return o.encode(key)
}

func (o *Order) encode(key []byte) []byte {
	o.encoded = o.encoded[:0]
	for i, s := range o.options.spans {
		o.part = o.part[:0] // a missing field is the empty part, and sorts first
		if text, found := o.options.cut(key, s); found && s.numeric {
			o.part = appendNumber(o.part, text)
		} else if found {
			o.part = append(append(o.part, '+'), text...)
		}
		o.encoded = o.codecs[i].AppendPart(o.encoded, o.part)
	}
	o.encoded = append(o.encoded, key...)
	return o.encoded
}

// appendNumber reads text as GNU sort -n would, except that Hadoop skips no blanks.
func appendNumber(dst, text []byte) []byte {
	if len(text) > 0 && text[0] <= ' ' {
		text = nil
	}
	return linekey.AppendNumber(dst, text)
}

// Decode returns the key that Encode was given. It may be called concurrently.
func (o *Order) Decode(encoded []byte) []byte {
	for _, c := range o.codecs {
		encoded = encoded[c.PartLen(encoded):]
	}
	return encoded
}

// Hash returns the partitioner's hash of key.
func (o *Options) Hash(key []byte) (hash int32) {
	if !utf8.Valid(key) { // Hadoop makes a Java string of the key first
		key, _ = unicode.UTF8.NewDecoder().Bytes(key)
	}
	if len(o.spans) == 0 {
		return stringHash(key)
	}
	for _, s := range o.spans {
		text, _ := o.cut(key, s)
		for _, b := range text {
			hash = 31*hash + int32(int8(b))
		}
	}
	return hash
}

// stringHash is Java's String.hashCode, which counts in UTF-16.
func stringHash(text []byte) (hash int32) {
	for _, r := range string(text) {
		if utf16.RuneLen(r) == 2 {
			var high rune
			high, r = utf16.EncodeRune(r)
			hash = 31*hash + high
		}
		hash = 31*hash + r
	}
	return hash
}
