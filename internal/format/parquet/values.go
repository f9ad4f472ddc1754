package parquet

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/mrbatch/mrbatch/internal/query/vector"
)

// encoding is an Encoding.
type encoding int

const (
	plainEncoding           encoding = 0
	plainDictionaryEncoding encoding = 2
	rleEncoding             encoding = 3
	bitPackedEncoding       encoding = 4
	deltaEncoding           encoding = 5
	deltaLengthEncoding     encoding = 6
	deltaBytesEncoding      encoding = 7
	dictionaryEncoding      encoding = 8
	splitEncoding           encoding = 9
)

func (e encoding) usesDictionary() bool {
	return e == dictionaryEncoding || e == plainDictionaryEncoding
}

// values is where the decoding of a page's values has got to.
type values struct {
	codes             hybrid // or booleans
	numbers, prefixes *lengths
	previous          []byte // the last string of DELTA_BYTE_ARRAY
	built             []byte // the values of a read that are not in the page as they stand
	split             split
}

func (l *leaf) beginValues() {
	l.valuesBegun = true
	in, e := &l.body.window, l.page.encoding
	if e >= deltaEncoding && e <= deltaBytesEncoding && l.numbers == nil {
		l.numbers, l.prefixes = new(lengths), new(lengths)
	}
	switch {
	case e.usesDictionary():
		if l.dictionary.size < 0 {
			damaged("a page refers to a dictionary that is not there")
		}
		l.codes.begin(in, int(in.take(1)[0]))
	case e == plainEncoding && l.physical == booleanType:
		l.codes = hybrid{in: in, width: 1, packed: math.MaxInt32}
	case e == plainEncoding:
	case e == rleEncoding && l.physical == booleanType:
		in.length()
		l.codes.begin(in, 1)
	case e == deltaEncoding && (l.physical == int32Type || l.physical == int64Type):
		l.numbers.begin(in)
	case e == deltaBytesEncoding && l.physical >= bytesType:
		l.prefixes.record(in, l.memory)
		l.prefixes.ahead, l.previous = nil, l.previous[:0]
		fallthrough
	case e == deltaLengthEncoding && l.physical >= bytesType:
		l.numbers.record(in, l.memory)
		l.numbers.ahead = nil
	case e == splitEncoding && l.width > 0 && l.physical != booleanType:
		l.split.begin(&l.body, l.width)
	default:
		fail(fmt.Errorf("the column %s has the encoding numbered %d, which is not supported for its type", l.path, e))
	}
}

// decode sets rows from at to the page's next values: at least one, and at most n.
func (l *leaf) decode(v *vector.Vector, at, n int) int {
	if !l.valuesBegun {
		l.beginValues()
	}
	if l.width > 0 {
		n = min(n, max(l.textShare, len(l.scratch.plain))/l.width+1)
		l.checkLength(l.width)
		l.bytes = n * l.width * 3 // which covers a UUID's text
	}
	switch e := l.page.encoding; {
	case l.physical == booleanType:
		bits := l.scratch.codes[:n]
		l.codes.read(bits)
		for i, bit := range bits {
			v.Ints[at+i] = int64(bit & 1)
		}
	case e == plainEncoding && l.width > 0:
		l.setFixed(v, at, n, l.body.take(n*l.width))
	case e == plainEncoding:
		return l.plainStrings(v, at, n)
	case e == deltaEncoding:
		l.deltas(v, at, n)
	case e == splitEncoding:
		l.built = l.memory.room(l.built[:0], n*l.width)
		l.split.read(l.built[:n*l.width], &l.body, l.width)
		l.setFixed(v, at, n, l.built)
	case e == deltaLengthEncoding:
		return l.measuredStrings(v, at, n)
	default:
		return l.prefixedStrings(v, at, n)
	}
	return n
}

func (l *leaf) setFixed(v *vector.Vector, at, n int, src []byte) {
	if l.warn != nil && l.cutsNanos(src[:n*l.width]) {
		l.warn(fmt.Sprintf("the column %s has digits past the microsecond, which are dropped", l.path))
		l.warn = nil
	}
	l.fixed(v, at, n, src)
}

func (l *leaf) canSkipValues() bool {
	return l.page.encoding.usesDictionary() || l.page.encoding == plainEncoding && l.width > 0
}

func (l *leaf) skipValues(n int) {
	if !l.valuesBegun {
		l.beginValues()
	}
	if l.page.encoding == plainEncoding && l.physical != booleanType {
		l.body.skip(n * l.width)
	} else {
		l.codes.skip(n)
	}
}

func (l *leaf) deltas(v *vector.Vector, at, n int) {
	ints, plain := l.scratch.ints[:n], l.scratch.plain[:]
	l.numbers.read(ints)
	for i, number := range ints {
		// Four bytes of each are overwritten by the next, if the type has 32 bits.
		binary.LittleEndian.PutUint64(plain[i*l.width:], uint64(number))
	}
	l.setFixed(v, at, n, plain)
}

func (l *leaf) checkLength(n int) {
	if n > l.maxValue {
		tooLong(l.path, l.maxValue)
	}
}

func tooLong(column string, most int) {
	fail(fmt.Errorf("the column %s has a value of more than %d bytes; --max-record raises that limit", column, most))
}

// expectText makes the next string available, with what is likely to follow it in one read.
func (l *leaf) expectText(first int) []byte {
	b := &l.body
	if first <= b.unread() {
		l.checkLength(first - 4)
	}
	return b.need(max(first, min(l.textShare, b.unread(), len(b.buf)/2)))
}

func (l *leaf) plainStrings(v *vector.Vector, at, n int) int {
	src := l.expectText(4 + int(binary.LittleEndian.Uint32(l.body.need(4))))
	used, i := 0, 0
	for ; i < n && used+4 <= len(src); i++ {
		size := int(binary.LittleEndian.Uint32(src[used:]))
		end := used + 4 + size
		if end > len(src) || size > l.maxValue {
			break
		}
		if l.form == bytesForm {
			v.Strs[at+i] = vector.View(src[used+4 : end])
		} else {
			l.one(v, at+i, src[used+4:end])
		}
		used = end
	}
	l.body.at, l.bytes = l.body.at+used, used
	return i
}

// setString sets a row to a value whose length the page has stated.
func (l *leaf) setString(v *vector.Vector, i int, value []byte) {
	if l.width > 0 && len(value) != l.width {
		damaged("a value has %d bytes, and its type %d", len(value), l.width)
	}
	l.checkLength(len(value))
	l.one(v, i, value)
	l.bytes += len(value)
}

func (l *leaf) measuredStrings(v *vector.Vector, at, n int) (i int) {
	left := len(l.expectText(l.numbers.peek()))
	for ; i < n && l.numbers.peek() <= left; i++ {
		size := l.numbers.peek()
		l.numbers.drop()
		l.setString(v, at+i, l.body.take(size))
		left -= size
	}
	return i
}

func (l *leaf) prefixedStrings(v *vector.Vector, at, n int) (i int) {
	last := l.previous
	for l.built = l.built[:0]; i < n; i++ {
		prefix, suffix := l.prefixes.peek(), l.numbers.peek()
		if prefix > len(last) || suffix > l.body.unread() {
			damaged("a string is longer than its page and the one before it allow")
		}
		l.checkLength(prefix + suffix)
		start := len(l.built)
		if i == 0 {
			l.built = l.memory.room(l.built, max(prefix+suffix, min(l.textShare, 64<<10)))
		} else if start+prefix+suffix > cap(l.built) {
			break
		}
		l.prefixes.drop()
		l.numbers.drop()
		l.built = append(append(l.built, last[:prefix]...), l.body.take(suffix)...)
		last = l.built[start:]
		l.setString(v, at+i, last)
	}
	l.previous = l.memory.extend(l.previous[:0], last)
	return i
}

// split decodes BYTE_STREAM_SPLIT, which has the first byte of every value, then every
// second byte and so on. A page that does not fit is decompressed again for each part.
type split struct {
	start      int // of the values in the body
	count      int // in the page
	done       int // before those that are held
	held, next int
	streams    []byte
}

func (s *split) begin(b *body, width int) {
	if b.unread()%width != 0 {
		damaged("a page of %d bytes has values of %d", b.unread(), width)
	}
	*s = split{start: b.position(), count: b.unread() / width, streams: s.streams}
}

func (s *split) load(b *body, width int) {
	const mostPasses = 64
	s.done, s.next = s.done+s.held, 0
	s.held = min(s.count-s.done, max(b.share/width, s.count/mostPasses, 8*vector.MaxRows))
	if s.held == 0 {
		damaged("a page ends before its values do")
	}
	if s.done > 0 {
		b.rewind()
	}
	s.streams = b.memory.room(s.streams[:0], s.held*width)
	for k := range width {
		b.skip(s.start + k*s.count + s.done - b.position())
		for end := (k + 1) * s.held; len(s.streams) < end; {
			s.streams = append(s.streams, b.take(min(end-len(s.streams), len(b.need(1))))...)
		}
	}
}

func (s *split) read(dst []byte, b *body, width int) {
	for len(dst) > 0 {
		if s.next == s.held {
			s.load(b, width)
		}
		n := min(len(dst)/width, s.held-s.next)
		for k := range width {
			for i, c := range s.streams[k*s.held+s.next:][:n] {
				dst[i*width+k] = c
			}
		}
		s.next, dst = s.next+n, dst[n*width:]
	}
}
