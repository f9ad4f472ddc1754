package parquet

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"os"

	"github.com/mrbatch/mrbatch/internal/sys/disk"
)

// Temp is where a Reader may make a temporary file.
type Temp struct {
	Context context.Context
	Dir     string // or empty for the system's
}

// A spool is for row groups whose dictionaries and decompressors do not fit together.
// It rewrites a chunk at a time to a temporary file, as pages that need neither.
type spool struct {
	temp    *Temp
	file    *disk.File
	size    int64 // with what is pending
	pending []byte

	source  leaf     // that reads the chunk
	entries []byte   // its dictionary's page
	starts  []uint32 // of each entry in that, and the end of the last, if their lengths vary
}

const (
	spoolBuffer = 64 << 10
	// A spooled page has five numbers for its header, and is otherwise of the second version.
	spooledHeader = 5 * 8
)

func parseSpooledHeader(in *input) header {
	b := in.take(spooledHeader)
	field := func(i int) int { return int(binary.LittleEndian.Uint64(b[8*i:])) }
	return header{
		kind: dataPageV2, uncompressed: true, plain: field(0), stored: field(0),
		values: field(1), encoding: encoding(field(2)), repetitions: field(3), definitions: field(4),
	}
}

// pageMemory is about the least that reading the current page takes.
func (l *leaf) pageMemory() (bytes int) {
	if l.physical == booleanType && l.page.kind == dictionaryPage {
		return 0 // whose entries are not whole bytes
	}
	h := &l.page
	switch l.chunk.codec {
	case noCodec:
	case snappyCodec, lz4Codec, hadoopLZ4Codec:
		bytes = min(h.plain, leastBody)
	default:
		bytes = min(h.plain, usualWindow)
	}
	if h.kind == dictionaryPage {
		bytes += h.values * l.entrySize()
		if l.form == bytesForm {
			bytes += h.plain
		}
	}
	return bytes
}

// rewrite spools a leaf's chunk from the page at an offset on, and points the leaf at the copy.
func (s *spool) rewrite(l *leaf, offset int64) {
	from, own := &s.source, &l.body.stored
	from.field, from.chunk, from.unread, from.opened, from.dictionary.size = l.field, l.chunk, l.unread, false, -1
	from.body.stored.in.reset(own.in.src, offset, own.in.end, own.in.limit, bestBody)
	from.body.stored.end, from.body.share, from.body.far = offset, bestBody, false
	start := s.size
	for from.unread > 0 {
		switch from.readHeader(); from.page.kind {
		case dictionaryPage:
			s.readEntries()
		case dataPage, dataPageV2:
			if from.enterDataPage(); from.left > 0 {
				s.writePage()
			}
		}
	}
	from.leavePage()
	s.flush()
	own.in.reset(s.file, start, s.size, s.size, own.in.ahead)
	own.end, l.spooled = start, true
}

func (s *spool) readEntries() {
	from := &s.source
	b, count := &from.body, from.page.values
	from.openDictionary()
	s.entries = from.memory.room(s.entries[:0], b.size)
	for b.unread() > 0 {
		s.entries = append(s.entries, b.take(len(b.need(1)))...)
	}
	if from.dictionary.size = count; from.width > 0 {
		return
	}
	if count >= cap(s.starts) {
		from.memory.take(4 * (count + 1 - cap(s.starts)))
		s.starts = make([]uint32, 0, count+1)
	}
	page := window{buf: s.entries}
	for s.starts = append(s.starts[:0], 0); len(s.starts) <= count; s.starts = append(s.starts, uint32(page.at)) {
		page.take(page.length())
	}
}

func (s *spool) writePage() {
	from := &s.source
	from.openPage()
	var header [spooledHeader]byte
	s.write(header[:])
	start, e := s.size, from.page.encoding
	if from.repetition > 0 {
		s.write(from.repetitions.copied.buf)
	}
	repetitions := s.size - start
	if from.definition > 0 {
		s.write(from.definitions.copied.buf)
	}
	definitions := s.size - start - repetitions
	if b := &from.body; e.usesDictionary() && from.dictionary.size >= 0 {
		e = plainEncoding
		s.writeEntries()
	} else {
		for b.unread() > 0 {
			s.write(b.take(len(b.need(1))))
		}
	}
	for i, n := range [...]int64{s.size - start, int64(from.left), int64(e), repetitions, definitions} {
		binary.LittleEndian.PutUint64(header[8*i:], uint64(n))
	}
	s.flush()
	s.writeAt(header[:], start-spooledHeader)
}

// writeEntries writes the entries that a page's codes stand for.
func (s *spool) writeEntries() {
	from := &s.source
	for left := from.left; left > 0; left -= len(from.scratch.codes) {
		count := min(left, len(from.scratch.codes))
		if from.definition > 0 {
			count = from.readDefinitions(from.scratch.levels[:count])
		}
		if count == 0 {
			continue
		}
		from.readCodes(from.scratch.codes[:count])
		for _, code := range from.scratch.codes[:count] {
			if from.width > 0 {
				s.write(s.entries[int(code)*from.width:][:from.width])
			} else {
				s.write(s.entries[s.starts[code]:s.starts[code+1]])
			}
		}
	}
}

func (s *spool) write(b []byte) {
	if len(s.pending)+len(b) > cap(s.pending) {
		s.flush()
		s.pending = s.source.memory.room(s.pending, spoolBuffer)
	}
	if len(b) > spoolBuffer && len(s.pending) == 0 {
		s.writeAt(b, s.size)
	} else {
		s.pending = append(s.pending, b...)
	}
	s.size += int64(len(b))
}

func (s *spool) flush() {
	s.writeAt(s.pending, s.size-int64(len(s.pending)))
	s.pending = s.pending[:0]
}

func (s *spool) writeAt(b []byte, offset int64) {
	dir, err := cmp.Or(s.temp.Dir, os.TempDir()), s.temp.Context.Err()
	if err != nil {
		fail(err)
	}
	if s.file == nil {
		s.file, err = disk.Temp(s.temp.Context, dir)
	}
	if err == nil {
		_, err = s.file.WriteAt(b, offset)
	}
	if err != nil {
		fail(fmt.Errorf("temporary directory %s: %w (choose another with -T)", dir, err))
	}
}

func (s *spool) close() {
	if s.file != nil {
		_ = s.file.Close() // its bytes are no longer wanted
	}
	s.file, s.size, s.pending = nil, 0, s.pending[:0]
}
