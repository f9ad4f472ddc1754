package input

import (
	"bytes"
	"io"
	"math"
	"sync/atomic"
	"unsafe"

	"github.com/mrbatch/mrbatch/internal/compress"
)

// File is one input file.
type File struct {
	Name  string // as it was given or found; "-" for standard input
	Index int    // among all the files, in input order
	Arg   int    // which of the inputs it is, or was found in
	Size  int64  // as stored, or -1 for a pipe
	// Parquet is set for such a file while it is open: in a FrameFunc, and in a task.
	Parquet *ParquetFile `json:"-"`
}

// UnknownSize is that of a pipe.
const UnknownSize = -1

const (
	stdinName  = "-"
	maxDepth   = 100
	listedSize = int(unsafe.Sizeof(listed{}))
)

// Listing is the files of an input. It is packed, as there may be millions.
type Listing struct {
	entries  []listed
	folders  []folder
	paths    []string // as they were given
	names    []byte
	prefixes int // bytes in those of the folders
	bytes    int64
	piped    int // how many of the entries are pipes
	Decoders compress.Needs
	stdin    io.ReaderAt // if it is a regular file

	unpacked   bool
	extracted  extracted
	pipes      map[int]*pipe // that are open already, by index
	pipeMemory int64         // beyond their first bytes

	parquetDemand int64

	// HasText is set once a file has proved not to be empty.
	HasText atomic.Bool
}

type listed struct {
	size      int64
	name      uint32 // offset in names, ended by NUL
	folderID  uint32
	stamp     Stamp // or, if it was extracted, an index of the offsets
	packed    bool  // it is compressed, or is an archive that is not yet unpacked
	extracted bool
	parquet   bool
}

// givenByName as a listed's name makes its folderID an index of paths.
const givenByName = math.MaxUint32

// folder is what the files of one directory have in common.
type folder struct {
	prefix string
	arg    int
}

func (l *Listing) base(e listed) []byte {
	name := l.names[e.name:]
	return name[:bytes.IndexByte(name, 0)]
}

// AppendName appends the name of a file.
func (l *Listing) AppendName(dst []byte, index int) []byte {
	e := l.entries[index]
	if e.name == givenByName {
		return append(dst, l.paths[e.folderID]...)
	}
	return append(append(dst, l.folders[e.folderID].prefix...), l.base(e)...)
}

func (l *Listing) name(index int) string { return string(l.AppendName(make([]byte, 0, 256), index)) }

// Len is the number of files.
func (l *Listing) Len() int { return len(l.entries) }

// Bytes is the size of the regular files.
func (l *Listing) Bytes() int64 { return l.bytes }

// File describes one of them.
func (l *Listing) File(index int) File {
	e := l.entries[index]
	arg := int(e.folderID)
	if e.name != givenByName {
		arg = l.folders[arg].arg
	}
	return File{Name: l.name(index), Index: index, Arg: arg, Size: e.size}
}

// Memory is what the list holds.
func (l *Listing) Memory() int64 {
	return int64(cap(l.names)+cap(l.entries)*listedSize+cap(l.folders)*int(unsafe.Sizeof(folder{}))+l.prefixes+8*cap(l.extracted.offsets)+l.piped*compress.HeaderSize) + l.pipeMemory
}

// KnownTotal is 0 if any of the input is a pipe.
func (l *Listing) KnownTotal() int64 {
	if l.HasPipe() {
		return 0
	}
	return l.bytes
}

// Listed is what one process tells another of a file.
type Listed struct {
	File
	Stamp      Stamp
	Compressed bool
}

// Listed describes a file for [Relist].
func (l *Listing) Listed(index int) Listed {
	e := l.entries[index]
	return Listed{l.File(index), e.stamp, e.packed}
}

// Relist makes the listing of files that another process has listed.
func Relist(files []Listed, decoders compress.Needs) *Listing {
	l := &Listing{names: []byte{0}, Decoders: decoders, unpacked: true}
	for i, file := range files {
		l.folders = append(l.folders, folder{file.Name, file.Arg})
		l.entries = append(l.entries, listed{size: file.Size, folderID: uint32(i), stamp: file.Stamp, packed: file.Compressed})
		l.bytes += file.Size
	}
	return l
}

// HasPipe reports whether some file can be read only once.
func (l *Listing) HasPipe() bool { return l.piped > 0 }
