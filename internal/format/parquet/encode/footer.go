package encode

import (
	"encoding/binary"
	"errors"
	"io"
	"math"
	"slices"
)

const (
	magic = "PAR1"
	// heldFooter is how much of a footer waits in memory. The rest is in a temporary file.
	heldFooter = 64 << 10
	// footerMemory covers that, the file and reading it back.
	footerMemory = 2*heldFooter + TapeMemory
)

// A footer gathers what a file says of its row groups.
type footer struct {
	schema  *Schema
	codec   Codec
	offset  int64 // of the next row group
	groups  int
	rows    int64
	notText []bool // of each leaf

	recent thrift
	older  *Tape
	onTape int64
}

// add notes the next row group.
func (f *footer) add(rows int, chunks []chunk) error {
	t, start := &f.recent, f.offset
	var rawSize int64
	var err error
	t.object(func() {
		t.list(1, thriftStruct, len(chunks))
		for i := range chunks {
			c := &chunks[i]
			t.object(func() {
				t.int64(2, 0)
				t.member(3, func() { f.describe(f.schema.leaves[i], c) })
			})
			f.offset, rawSize, f.notText[i] = f.offset+c.size, rawSize+c.rawSize, f.notText[i] || c.notText
			if len(t.buf) > heldFooter && err == nil {
				_, err = f.older.Write(t.buf)
				f.onTape, t.buf = f.onTape+int64(len(t.buf)), t.buf[:0]
			}
		}
		t.int64(2, rawSize)
		t.int64(3, int64(rows))
		t.int64(5, start)
		t.int64(6, f.offset-start)
	})
	f.groups, f.rows = f.groups+1, f.rows+int64(rows)
	return err
}

// describe adds the fields of a ColumnMetaData.
func (f *footer) describe(leaf *node, c *chunk) {
	t := &f.recent
	t.int32(1, int(leaf.physical))
	encodings := slices.Compact([]int{hybrid, plain, c.encoding})
	t.list(2, thriftInt32, len(encodings))
	for _, encoding := range encodings {
		t.number(int64(encoding))
	}
	t.list(3, thriftBinary, len(leaf.path))
	for _, name := range leaf.path {
		t.text(name)
	}
	t.int32(4, int(f.codec))
	t.int64(5, int64(c.entries))
	t.int64(6, c.rawSize)
	t.int64(7, c.size)
	if t.int64(9, f.offset+c.dictionarySize); c.encoding == indexed {
		t.int64(11, f.offset)
	}
	t.member(12, func() {
		if t.int64(3, int64(c.nulls)); c.bounds.known {
			t.string(5, c.bounds.most)
			t.string(6, c.bounds.least)
			t.bool(7, !c.bounds.cutMost)
			t.bool(8, !c.bounds.cutLeast)
		}
	})
	if c.encoding != indexed {
		return
	}
	// This tells readers that the dictionary has every value, so that they can filter by it.
	t.list(13, thriftStruct, 2)
	for _, pages := range [][3]int{{dictionaryPage, plain, 1}, {dataPage, indexed, c.pages - 1}} {
		t.object(func() {
			for i, n := range pages {
				t.int32(i+1, n)
			}
		})
	}
}

// writeTo ends the file.
func (f *footer) writeTo(w io.Writer) error {
	var t thrift
	t.int32(1, 1)
	f.schema.encode(&t, f.notText)
	t.int64(3, f.rows)
	t.list(4, thriftStruct, f.groups)
	size := int64(len(t.buf)) + f.onTape
	if _, err := w.Write(t.buf); err != nil {
		return err
	}
	older, err := f.older.Cut()
	if err == nil {
		err = older.CopyTo(w)
	}
	if err != nil {
		return err
	}
	t.buf = f.recent.buf
	t.string(6, "mrbatch")
	t.list(7, thriftStruct, len(f.schema.leaves))
	for range f.schema.leaves {
		t.object(func() { t.member(1, nil) }) // statistics are in the order of their type
	}
	t.buf = append(t.buf, 0)
	if size += int64(len(t.buf)); size > math.MaxInt32 {
		return errors.New("the file has more row groups than a Parquet footer can list; raise -S, or write several files")
	}
	_, err = w.Write(append(binary.LittleEndian.AppendUint32(t.buf, uint32(size)), magic...))
	return err
}
