// Package parquet reads Parquet files into batches of vectors, in little memory.
//
// [Open] walks the footer once, and keeps the schema and where each row group is
// described. A [Reader] then reads the chosen columns of one row group at a time.
// Each leaf column is a chain of buffers that are refilled as they are used up:
//
//	ranges of the file (input) ─► a page's bytes (body) ─► levels and values (leaf) ─► a vector
//
// So neither a footer nor a page need fit in memory, but a dictionary must. Every
// length in a file is checked against the bytes that are there, or against the
// reader's memory, before it is believed.
package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"unsafe"

	"github.com/mrbatch/mrbatch/internal/query/types"
)

// Magic begins and ends a file.
const Magic = "PAR1"

const (
	encryptedMagic = "PARE"
	trailerSize    = 8         // the footer's length, and the magic
	tailSize       = 64 << 10  // read at first, in the hope that it holds the footer
	keptFooter     = 256 << 10 // a longer one is read again, a row group at a time
	footerReads    = 512 << 10
)

var errEncrypted = errors.New("it is an encrypted Parquet file, which is not supported")

// A File is what a footer says. It never changes, so readers may share it.
type File struct {
	Columns   []types.Field // whose names may repeat
	Rows      int64
	RowGroups []RowGroup // those that have rows

	shapes      []*shape // of each column
	leaves      []*field
	footerStart int64
	footer      []byte // or nil
	writer      string
}

// A RowGroup is some rows that can be read apart from the others.
type RowGroup struct {
	Rows, First   int64 // First is the number of rows before it
	Offset, Bytes int64 // of its pages

	described, describedEnd int64 // its place in the footer
}

// Open reads a file's footer. Its errors, like a Reader's, lack the file's name.
func Open(src io.ReaderAt, size int64) (_ *File, err error) {
	defer catch(&err)
	tail := make([]byte, min(size, tailSize))
	readAt(src, tail, size-int64(len(tail)))
	if len(tail) < len(Magic)+trailerSize {
		fail(errCutShort)
	}
	trailer := tail[len(tail)-trailerSize:]
	switch string(trailer[4:]) {
	case Magic:
	case encryptedMagic:
		fail(errEncrypted)
	default:
		fail(errCutShort)
	}
	length := int64(binary.LittleEndian.Uint32(trailer))
	f := &File{footerStart: size - trailerSize - length}
	if f.footerStart < int64(len(Magic)) {
		damaged("its footer of %d bytes is longer than the file", length)
	}
	if length <= keptFooter {
		f.footer = make([]byte, length)
		missing := max(length+trailerSize-int64(len(tail)), 0)
		readAt(src, f.footer[:missing], f.footerStart)
		copy(f.footer[missing:], tail[int64(len(tail))-trailerSize-(length-missing):])
	}
	var in input
	f.seekFooter(&in, src, f.footerStart, size-trailerSize)
	f.parse(thrift{&in})
	return f, nil
}

// seekFooter points an input at a part of the footer.
func (f *File) seekFooter(in *input, src io.ReaderAt, start, end int64) {
	in.reset(src, start, end, end, footerReads)
	if f.footer != nil {
		in.held = f.footer[start-f.footerStart : end-f.footerStart]
	}
}

// Size is about how many bytes of memory f holds.
func (f *File) Size() int64 {
	const perLeaf = 512
	return int64(len(f.footer) + cap(f.RowGroups)*int(unsafe.Sizeof(RowGroup{})) + len(f.leaves)*perLeaf)
}

var errCutShort = errors.New("it does not end as a Parquet file does; it is cut short, still being written, or not Parquet")

// failure carries an error out of the decoding loops, which would be slower and
// longer if each passed it on. It never leaves the package.
type failure struct{ err error }

func fail(err error) { panic(failure{err}) }

// A damage is a file's breach of the format.
type damage struct{ what string }

func (d *damage) Error() string { return "damaged Parquet: " + d.what }

func damaged(format string, args ...any) { fail(&damage{fmt.Sprintf(format, args...)}) }

func catch(err *error) {
	switch r := recover().(type) {
	case nil:
	case failure:
		*err = r.err
	default:
		panic(r)
	}
}
