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
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"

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
	size, most  int64 // of the memory that it holds
	describedTo int64 // the end of the last thing in the file that the footer tells of
}

// A RowGroup is some rows that can be read apart from the others.
type RowGroup struct {
	Rows, First   int64 // First is the number of rows before it
	Offset, Bytes int64 // of its pages

	described, describedEnd int64 // its place in the footer
}

// Open reads a file's footer. Its errors, like a Reader's, lack the file's name.
func Open(src io.ReaderAt, size int64) (*File, error) { return OpenWithin(src, size, math.MaxInt64) }

// A FooterError says that a footer would take more memory than it was allowed.
type FooterError struct {
	Need int64 // at least
}

func (e *FooterError) Error() string {
	return fmt.Sprintf("its footer takes %d bytes of memory at least", e.Need)
}

// OpenWithin is Open, but gives a [FooterError] before the File's Size would pass most.
func OpenWithin(src io.ReaderAt, size, most int64) (_ *File, err error) {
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
	f := &File{footerStart: size - trailerSize - length, most: most, describedTo: int64(len(Magic))}
	if f.footerStart < int64(len(Magic)) {
		damaged("its footer of %d bytes is longer than the file", length)
	}
	if length <= keptFooter {
		f.footer, f.size = make([]byte, length), length
		missing := max(length+trailerSize-int64(len(tail)), 0)
		readAt(src, f.footer[:missing], f.footerStart)
		copy(f.footer[missing:], tail[int64(len(tail))-trailerSize-(length-missing):])
	}
	var in input
	f.seekFooter(&in, src, f.footerStart, size-trailerSize)
	f.parse(thrift{&in})
	f.refuseJoined(src)
	return f, nil
}

// refuseJoined fails if the footer is that of a file which follows others, as cat makes them.
// Its offsets would lead into the first, whose pages may well decode. The bytes that it does not
// account for are then as many as come before its own file, and a few that some writers add.
func (f *File) refuseJoined(src io.ReaderAt) {
	const leastFile, mostAdded, seam = 24, 32 << 10, Magic + Magic
	unaccounted := f.footerStart - f.describedTo
	if unaccounted < leastFile {
		return
	}
	start := max(unaccounted-mostAdded, 0)
	near := make([]byte, unaccounted+int64(len(Magic))-start)
	readAt(src, near, start)
	if i := bytes.LastIndex(near, []byte(seam)); i >= 4 && int64(binary.LittleEndian.Uint32(near[i-4:])) < start+int64(i) {
		fail(errors.New("it is several Parquet files joined end to end; name each, or their directory, as an input"))
	}
}

// seekFooter points an input at a part of the footer.
func (f *File) seekFooter(in *input, src io.ReaderAt, start, end int64) {
	in.reset(src, start, end, end, footerReads)
	if f.footer != nil {
		in.held = f.footer[start-f.footerStart : end-f.footerStart]
	}
}

// Size is about how many bytes of memory f holds.
func (f *File) Size() int64 { return f.size }

// hold accounts for memory that f is about to take.
func (f *File) hold(bytes int64) {
	if f.size += bytes; f.size > f.most {
		fail(&FooterError{f.size})
	}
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
