package encode

import (
	"encoding/binary"
	"hash/crc32"
	"math"
	"math/bits"
	"slices"

	"github.com/mrbatch/mrbatch/internal/query/types"
)

// Parquet's encodings.
const (
	plain   = 0
	hybrid  = 3
	deltas  = 5
	indexed = 8
)

// Parquet's types of page.
const (
	dataPage       = 0
	dictionaryPage = 2
)

// A chunk is what the footer says of one leaf in one row group.
type chunk struct {
	entries, nulls int
	encoding       int
	pages          int
	dictionarySize int64
	size, rawSize  int64
	bounds         bounds
	notText        bool
}

// A pageSink takes the pages of a row group.
type pageSink interface {
	takePage(header, body []byte) error
	// flush returns once the row group is the oldest that is not written.
	flush() error
}

// A chunkEncoder makes the pages of one chunk after another.
type chunkEncoder struct {
	sizes      sizes
	compressor compressor
	dictionary dictionary
	page       []byte
	levels     []byte
	words      []int64
	header     thrift

	leaf  *node
	chunk chunk
	sink  pageSink
}

func (e *chunkEncoder) encode(leaf *node, segments []segment, sink pageSink) (chunk, error) {
	e.leaf, e.chunk, e.sink = leaf, chunk{}, sink
	count := 0
	for _, s := range segments {
		e.chunk.entries, count = e.chunk.entries+s.entries, count+s.count
	}
	if e.chunk.nulls = e.chunk.entries - count; count > 0 {
		if err := e.choose(segments, count); err != nil {
			return chunk{}, err
		}
	}
	if e.chunk.encoding == indexed {
		e.page = e.appendPlain(e.page[:0], e.dictionary.values())
		if err := e.writePage(len(e.dictionary.keys), plain, true); err != nil {
			return chunk{}, err
		}
		e.chunk.dictionarySize = e.chunk.size
	}
	for done := 0; len(segments) > 0; {
		n, size, values := 0, 0, 0
		for ; n < len(segments); n++ {
			s := &segments[n]
			more := len(s.content) + s.entries
			if n > 0 && size+more > e.sizes.page {
				break
			}
			size, values = size+more, values+s.count
		}
		var err error
		if size <= e.sizes.page {
			err = e.writeDataPage(segments[:n], done, values)
		} else if err = sink.flush(); err == nil { // there is memory for one such page
			err = e.writeDataPage(segments[:n], done, values)
			e.page, e.levels, e.words, e.compressor.packed = nil, nil, nil, nil
		}
		if err != nil {
			return chunk{}, err
		}
		segments, done = segments[n:], done+values
	}
	return e.chunk, nil
}

// choose settles the chunk's encoding and statistics.
func (e *chunkEncoder) choose(segments []segment, count int) (err error) {
	leaf, c, distinct := e.leaf, &e.chunk, count/4
	isInteger := leaf.inWords() && !leaf.of.IsFloat()
	if isInteger {
		var flip uint64
		if leaf.of.Kind == types.UBigInt {
			flip = 1 << 63
		}
		least, most := wordRange(segments, flip)
		c.bounds = wordBounds(leaf, uint64(least), uint64(most))
		if leaf.physical == boolean {
			return nil
		}
		if distinct, err = e.tryDeltas(segments, count, least, most); err != nil {
			return err
		}
	}
	if count <= e.sizes.entries && e.dictionary.build(leaf, segments, count, distinct, e.sizes.page) {
		c.encoding, segments = indexed, e.dictionary.values()
	}
	switch {
	case isInteger:
	case leaf.of.IsFloat():
		c.bounds = floatBounds(leaf, segments)
	default:
		c.bounds, c.notText = stringBounds(leaf, segments), leaf.isText() && !isUTF8(segments)
	}
	return nil
}

// tryDeltas chooses between deltas and plain integers by compressing some of them both ways.
// It returns how many distinct values a dictionary may have, if it is to be smaller still.
func (e *chunkEncoder) tryDeltas(segments []segment, count int, least, most int64) (distinct int, err error) {
	const sampled, alwaysIndexed = 1024, 16
	// Readers differ on deltas that wrap around.
	spread := bits.Len64(uint64(most - least))
	if count < sampled || most < least || spread > 8*e.leaf.width-2 || e.leaf.physical == int32s && most > math.MaxInt32 {
		return count / 4, nil
	}
	var sample []segment
	for i, left := 0, 8*sampled; left > 0; i++ {
		content := segments[i].content
		sample, left = append(sample, segment{content: content[:min(len(content), left)]}), left-len(content)
	}
	e.page = appendDeltas(e.page[:0], e.gather(sample))
	packed, err := e.compressor.compress(e.page)
	if err != nil {
		return 0, err
	}
	size := len(packed)
	e.chunk.encoding = deltas
	if e.page = e.appendPlain(e.page[:0], sample); size > sampled/2 {
		if packed, err = e.compressor.compress(e.page); err != nil {
			return 0, err
		}
		if len(packed) < size-size/8 { // deltas are much quicker
			size, e.chunk.encoding = len(packed), plain
		}
	}
	distinct = alwaysIndexed
	for width := 5; width <= 16; width++ {
		spare := size*8*count/sampled - width*count // bits, for the dictionary itself
		distinct = max(distinct, min(1<<width, spare/(spread+4)))
	}
	return min(distinct, count/4), nil
}

func (e *chunkEncoder) gather(segments []segment) []int64 {
	size := 0
	for _, s := range segments {
		size += len(s.content)
	}
	e.words = resize(e.words, max(size, e.sizes.page)/8)[:size/8]
	words := e.words
	for _, s := range segments {
		n := len(s.content) / 8
		for i := range words[:n] {
			words[i] = int64(load64(s.content[8*i:]))
		}
		words = words[n:]
	}
	return e.words
}

func (e *chunkEncoder) appendPlain(dst []byte, segments []segment) []byte {
	leaf := e.leaf
	if leaf.physical == boolean {
		words := e.gather(segments)
		return appendPacked(dst, words, len(words), 1)
	}
	for _, s := range segments {
		dst = slices.Grow(dst, len(s.content))
		switch content := s.content; {
		case leaf.physical == fixedArray:
			for ; len(content) > 0; content = content[4+leaf.width:] {
				dst = append(dst, content[4:4+leaf.width]...)
			}
		case leaf.width == 4:
			for ; len(content) >= 8; content = content[8:] {
				dst = binary.LittleEndian.AppendUint32(dst, uint32(load64(content)))
			}
		default:
			dst = append(dst, content...)
		}
	}
	return dst
}

// writeDataPage writes segments that have count values, after so many that are done.
func (e *chunkEncoder) writeDataPage(segments []segment, done, count int) error {
	entries := 0
	for _, s := range segments {
		entries += s.entries
	}
	e.page = resize(e.page, e.sizes.page+1<<10)[:0]
	if e.leaf.depth > 0 {
		e.levels = e.levels[:0]
		for _, s := range segments {
			e.levels = append(e.levels, s.repeats...)
		}
		e.appendLevels(e.leaf.depth, entries)
	}
	if e.levels = e.levels[:0]; count < entries {
		for _, s := range segments {
			e.levels = appendRepeated(append(e.levels, s.defines...), e.leaf.defined, s.entries-len(s.defines))
		}
	}
	e.appendLevels(e.leaf.defined, entries)
	encoding, first := e.chunk.encoding, &segments[0]
	switch {
	case encoding == indexed:
		width := max(bits.Len(uint(len(e.dictionary.keys)-1)), 1)
		e.page = appendHybrid(append(e.page, byte(width)), e.dictionary.indexes[done:done+count], width)
	case encoding == deltas && count > 0:
		e.page = appendDeltas(e.page, e.gather(segments))
	case len(first.content) > e.sizes.page && e.leaf.physical == byteArray && len(e.page) <= len(first.whole)-len(first.content):
		// A long value is not copied. The levels take the place of what has been read before it.
		page := first.whole[len(first.whole)-len(first.content)-len(e.page):]
		copy(page, e.page)
		e.page = page
	default:
		e.page, encoding = e.appendPlain(e.page, segments), plain
	}
	return e.writePage(entries, encoding, false)
}

// appendLevels adds e.levels to the page. If there are none, all entries are at the top.
func (e *chunkEncoder) appendLevels(top byte, entries int) {
	start, width := len(e.page), bits.Len8(top)
	if e.page = append(e.page, 0, 0, 0, 0); len(e.levels) == 0 {
		e.page = appendRun(e.page, uint16(top), entries, width)
	} else {
		e.page = appendHybrid(e.page, e.levels, width)
	}
	binary.LittleEndian.PutUint32(e.page[start:], uint32(len(e.page)-start-4))
}

func (e *chunkEncoder) writePage(entries, encoding int, isDictionary bool) error {
	body, err := e.compressor.compress(e.page)
	if err != nil {
		return err
	}
	kind, field := dataPage, 5
	if isDictionary {
		kind, field = dictionaryPage, 7
	}
	t := &e.header
	t.buf = t.buf[:0]
	t.object(func() {
		t.int32(1, kind)
		t.int32(2, len(e.page))
		t.int32(3, len(body))
		t.int32(4, int(int32(crc32.ChecksumIEEE(body))))
		t.member(field, func() {
			t.int32(1, entries)
			if t.int32(2, encoding); !isDictionary {
				t.int32(3, hybrid)
				t.int32(4, hybrid)
			}
		})
	})
	e.chunk.pages++
	e.chunk.size += int64(len(t.buf) + len(body))
	e.chunk.rawSize += int64(len(t.buf) + len(e.page))
	return e.sink.takePage(t.buf, body)
}
