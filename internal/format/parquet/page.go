package parquet

import (
	"cmp"
	"math/bits"

	"github.com/mrbatch/mrbatch/internal/query/types"
)

// The values of PageType.
const (
	dataPage       = 0
	dictionaryPage = 2
	dataPageV2     = 3
)

// A header is a PageHeader.
type header struct {
	kind          int
	plain, stored int
	checksum      uint32
	hasChecksum   bool
	values        int
	encoding      encoding
	// These are the encodings of the levels in the first version, and their sizes in the second.
	definitions, repetitions int
	uncompressed             bool
}

func parseHeader(in *input) (h header) {
	for outer := range (thrift{in}).root().fields() {
		switch outer.id {
		case 1:
			h.kind = outer.size()
		case 2:
			h.plain = outer.size()
		case 3:
			h.stored = outer.size()
		case 4:
			h.checksum, h.hasChecksum = uint32(outer.int()), true
		case 5, 7, 8:
			h.parseDetails(outer)
		}
	}
	if int64(h.stored) > in.left() {
		damaged("a page of %d bytes does not end within the file", h.stored)
	}
	return h
}

func (h *header) parseDetails(details member) {
	v1, v2 := details.id == 5, details.id == 8
	for m := range details.fields() {
		switch {
		case m.id == 1:
			h.values = m.size()
		case m.id == 2 && !v2, m.id == 4 && v2:
			h.encoding = encoding(m.size())
		case m.id == 3 && v1, m.id == 5 && v2:
			h.definitions = m.size()
		case m.id == 4 && v1, m.id == 6 && v2:
			h.repetitions = m.size()
		case m.id == 7 && v2:
			h.uncompressed = !m.bool()
		}
	}
}

// nextPage goes to the next data page that has values, and reads its header and no more.
func (l *leaf) nextPage() {
	for l.left == 0 {
		switch offset := l.readHeader(); {
		case l.spool != nil && !l.spooled && l.pageMemory() > l.body.share:
			l.spool.rewrite(l, offset)
		case l.page.kind == dictionaryPage:
			l.readDictionary()
		case l.page.kind == dataPage || l.page.kind == dataPageV2:
			l.enterDataPage()
		}
	}
}

// readHeader goes to the next page of any kind, and returns its offset.
func (l *leaf) readHeader() (offset int64) {
	s := &l.body.stored
	l.leavePage()
	if offset = s.in.offset; l.unread <= 0 || offset >= s.in.end {
		damaged("its pages have fewer values than its row group")
	}
	if l.spooled {
		l.page = parseSpooledHeader(&s.in)
	} else {
		l.page = parseHeader(&s.in)
	}
	s.end, s.summed, s.sum = s.in.offset+int64(l.page.stored), s.in.offset, 0
	s.checksum, s.hasChecksum = l.page.checksum, l.page.hasChecksum
	return offset
}

func (l *leaf) enterDataPage() {
	if l.left, l.unread = l.page.values, l.unread-int64(l.page.values); l.unread < 0 {
		damaged("its pages have more values than its row group")
	}
}

func (l *leaf) leavePage() {
	s := &l.body.stored
	if l.opened {
		s.verify()
	}
	s.in.seek(s.end)
	l.opened, l.valuesBegun = false, false
}

// openPage reads the page's levels.
func (l *leaf) openPage() {
	h, b := &l.page, &l.body
	l.opened = true
	if h.kind == dataPage {
		b.begin(l.chunk.codec, h.plain)
		l.repetitions.readV1(l, encoding(h.repetitions), l.repetition)
		l.definitions.readV1(l, encoding(h.definitions), l.definition)
		return
	}
	size := h.plain - h.repetitions - h.definitions
	if size < 0 {
		damaged("a page's levels are longer than the page")
	}
	l.repetitions.copy(l, h.repetitions, l.repetition, b.stored.some)
	l.definitions.copy(l, h.definitions, l.definition, b.stored.some)
	if h.uncompressed {
		b.begin(noCodec, size)
	} else {
		b.begin(l.chunk.codec, size)
	}
}

// A levelRun is one kind of a page's levels. They are copied, as the values come after all of them.
type levelRun struct {
	hybrid
	copied window
}

func (r *levelRun) copy(l *leaf, size int, greatest uint32, some func(int) []byte) {
	buf := r.copied.buf[:0]
	for len(buf) < size {
		buf = l.memory.extend(buf, some(size-len(buf)))
	}
	r.copied = window{buf: buf}
	r.begin(&r.copied, bits.Len32(greatest))
}

func (r *levelRun) readV1(l *leaf, e encoding, greatest uint32) {
	b := &l.body
	switch {
	case greatest == 0:
	case e == rleEncoding:
		r.copy(l, b.length(), greatest, func(n int) []byte { return b.take(min(n, len(b.need(1)))) })
	case e == bitPackedEncoding:
		// These are packed from the high bit down. Each becomes a run of one.
		width := bits.Len32(greatest)
		src, buf := b.take((l.left*width+7)/8), r.copied.buf[:0]
		for i := range l.left {
			level := 0
			for bit := i * width; bit < (i+1)*width; bit++ {
				level = level<<1 | int(src[bit/8]>>(7-bit%8)&1)
			}
			buf = l.memory.extend(buf, []byte{2, byte(level)})
		}
		r.copied = window{buf: buf}
		r.begin(&r.copied, width)
	default:
		damaged("a page's levels have the encoding %d", e)
	}
}

// entrySize is the memory of a dictionary's entry, beside its bytes.
func (c *conversion) entrySize() int {
	switch {
	case c.form == uuidForm:
		return 64
	case c.t.Physical() == types.Ints || c.t.IsFloat():
		return 9
	}
	return 17
}

func (l *leaf) openDictionary() {
	h := &l.page
	l.opened = true
	l.body.begin(l.chunk.codec, h.plain)
	most := l.body.size / cmp.Or(l.width, 4)
	if l.physical == booleanType {
		most = min(8*l.body.size, 2)
	}
	switch {
	case l.dictionary.size >= 0:
		damaged("it has a second dictionary")
	case h.encoding != plainEncoding && h.encoding != plainDictionaryEncoding:
		damaged("a dictionary has the encoding %d", h.encoding)
	case h.values > most:
		damaged("a dictionary of %d bytes cannot have %d values", l.body.size, h.values)
	}
}

// readDictionary decodes the page's entries, and adds one that stands for NULL.
func (l *leaf) readDictionary() {
	h, b, d := &l.page, &l.body, &l.dictionary
	l.openDictionary()
	if l.form == bytesForm { // whose entries point at the page
		b.buf, d.text = d.text[:0], b.buf
		b.need(b.size)
	}
	if h.values >= d.room {
		room := h.values + 1 + min(h.values/8, 1024)
		l.memory.take((room - d.room) * l.entrySize())
		d.values.Reset(room)
		d.room = room
	}
	d.values.Reset(h.values + 1)
	h.encoding, l.valuesBegun = plainEncoding, false
	for at := 0; at < h.values; {
		at += l.decode(d.values, at, min(h.values-at, len(l.scratch.codes)))
	}
	d.size, d.longest = h.values, 0
	for _, s := range d.values.Strs {
		d.longest = max(d.longest, len(s))
	}
	if l.form == bytesForm {
		b.buf, d.text = d.text[:0], b.buf
	}
}
