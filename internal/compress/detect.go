// Package compress tells compressed files and archives by their first bytes, and reads
// and writes compressed data in an amount of memory that is known beforehand.
package compress

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/mrbatch/mrbatch/internal/compress/hadoopcodec"
)

// Codec is a kind of compression or of archive.
type Codec string

// The codecs, mostly by their file name extensions.
const (
	None  Codec = ""
	Gzip  Codec = ".gz"
	Zstd  Codec = ".zst"
	Bzip2 Codec = ".bz2"
	Xz    Codec = ".xz"
	LZ4   Codec = "lz4" // the frame format; ".lz4" is Hadoop's
	Tar   Codec = ".tar"
	Zip   Codec = ".zip"
	// Parquet compresses its own pages, and is read at random like an archive.
	Parquet Codec = ".parquet"
)

// HeaderSize is how much of a file's start [Detect] and [Needs.Add] want.
const HeaderSize = 4 << 10

const (
	zstdMagic = "\x28\xb5\x2f\xfd"
	lz4Magic  = "\x04\x22\x4d\x18"
	tarBlock  = 512
)

// ErrSpreadsheet refuses a workbook, which only its members tell from other zip archives.
var ErrSpreadsheet = errors.New("spreadsheets and other office documents are not supported; save the sheet as CSV")

// A format is known by its magic number and, where text could start with that, a further test.
// It has a codec or a refusal. Its extension counts only if no format knows the bytes.
type format struct {
	magic     string
	test      func(head []byte) bool
	extension string
	codec     Codec
	refusal   error
}

var formats = []format{
	{test: isTar, codec: Tar}, // first, as it opens with a name, which may be anything
	{magic: "\x1f\x8b\x08", extension: ".gz", codec: Gzip},
	{magic: zstdMagic, extension: ".zst", codec: Zstd},
	{magic: "BZh", test: isBzip2, extension: ".bz2", codec: Bzip2},
	{magic: "\xfd7zXZ\x00", extension: ".xz", codec: Xz},
	{magic: lz4Magic, codec: LZ4},
	{magic: "PK\x03\x04", test: hasNUL, extension: ".zip", codec: Zip},
	{magic: "PK\x05\x06\x00\x00", codec: Zip}, // of no files
	{magic: "PAR1\x15", test: hasNUL, extension: ".parquet", codec: Parquet},
	{magic: "PAR1", test: isBinary, codec: Parquet},
	{magic: "PARE", test: isBinary, codec: Parquet}, // with an encrypted footer
	{extension: ".deflate", codec: ".deflate"},
	{extension: ".snappy", codec: ".snappy"},
	{extension: ".lz4", codec: ".lz4"},

	{magic: "\x89LZO\x00\r\n\x1a\n", refusal: pipeIn("LZO", "lzop -dc")},
	{magic: "\x1f\x9d", refusal: pipeIn(".Z", "gzip -dc")},
	{magic: "LZIP\x01", test: isBinary, refusal: pipeIn("lzip", "lzip -dc")},
	{magic: "\x5d\x00\x00", test: isLZMA, refusal: pipeIn(".lzma", "xz -dc")},
	{magic: "\x02\x21\x4c\x18", refusal: pipeIn("legacy LZ4", "lz4 -dc")},
	{magic: "\xff\x06\x00\x00sNaPpY", refusal: pipeIn("framed Snappy", "snzip -dc")},
	{magic: "7z\xbc\xaf\x27\x1c", refusal: pipeIn("7z", "7z x -so")},
	{magic: "Rar!\x1a\x07", refusal: pipeIn("RAR", "unrar p -inul")},
	{magic: "ORC", test: isBinary, refusal: export("ORC")},
	{magic: "Obj\x01", test: isAvro, refusal: export("Avro")},
	{magic: "ARROW1\x00\x00", refusal: export("Arrow")},
	{magic: "SQLite format 3\x00", test: isBinary, refusal: export("SQLite")},
	{magic: "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", extension: ".xlsx", refusal: ErrSpreadsheet},
}

func pipeIn(name, command string) error {
	return fmt.Errorf("%s files are not supported; pipe it in with: %s FILE |", name, command)
}

func export(name string) error {
	return fmt.Errorf("%s files are not supported; export it as CSV or JSON Lines", name)
}

func (f *format) opens(head []byte) bool {
	if f.magic == "" && f.test == nil {
		return false
	}
	return len(head) >= len(f.magic) && string(head[:len(f.magic)]) == f.magic && (f.test == nil || f.test(head))
}

// Detect returns the codec of the data that opens with head, or says what to do with
// a format that cannot be read.
func Detect(head []byte) (Codec, error) {
	head = head[:min(len(head), HeaderSize)]
	if rest := afterSkippable(head); len(rest) < len(head) {
		if codec, _ := Detect(rest); codec == LZ4 {
			return LZ4, nil
		}
		return Zstd, nil
	}
	for i := range formats {
		if f := &formats[i]; f.opens(head) {
			return f.codec, f.refusal
		}
	}
	return None, nil
}

// ByName is [Detect] for Hadoop's codecs, which have no magic number, and for damaged files.
func ByName(name string) (Codec, error) {
	ext := extension(name)
	for i := range formats {
		if f := &formats[i]; ext != "" && f.extension == ext {
			return f.codec, f.refusal
		}
	}
	return None, nil
}

// ForWriting returns the codec of an output. It refuses a name that would lie about the content.
func ForWriting(name string) (Codec, error) {
	codec, err := ByName(name)
	if codec == Parquet {
		return None, errors.New("the output is text, unless --format parquet is given")
	}
	if err != nil || codec != None && codec != Gzip && codec != Zstd {
		return None, fmt.Errorf("%s files cannot be written; the output is text, which a name ending in .gz or .zst compresses", extension(name))
	}
	return codec, nil
}

func extension(name string) string { return strings.ToLower(path.Ext(name)) }

// IsArchive reports whether c holds files.
func (c Codec) IsArchive() bool { return c == Tar || c == Zip }

// IsStream reports whether c is one that a [Reader] decompresses.
func (c Codec) IsStream() bool { return c != None && c != Parquet && !c.IsArchive() }

// IsHadoop reports whether c is one of those that Hadoop gives its output.
func (c Codec) IsHadoop() bool { return c.hadoop() != "" }

func (c Codec) hadoop() hadoopcodec.Codec {
	switch c {
	case ".deflate":
		return hadoopcodec.Default
	case ".snappy":
		return hadoopcodec.Snappy
	case ".lz4":
		return hadoopcodec.LZ4
	}
	return ""
}

// afterSkippable passes the frames that zstd and LZ4 both ignore (RFC 8878, section 3.1.2).
func afterSkippable(head []byte) []byte {
	for len(head) >= 8 && isSkippable(head) {
		head = head[min(8+int64(binary.LittleEndian.Uint32(head[4:])), int64(len(head))):]
	}
	return head
}

func isSkippable(magic []byte) bool { return binary.LittleEndian.Uint32(magic)>>4 == 0x184d2a5 }

func hasNUL(head []byte) bool { return bytes.IndexByte(head, 0) >= 0 }

// isBinary wants a NUL, and a control character that is no separator, blank or escape.
func isBinary(head []byte) bool {
	return hasNUL(head) && slices.ContainsFunc(head, func(c byte) bool { return c >= 4 && c <= 8 || c >= 14 && c <= 26 })
}

func isAvro(head []byte) bool {
	return bytes.Contains(head, []byte("\x16avro.schema")) || bytes.Contains(head, []byte("\x14avro.codec"))
}

// isLZMA wants the rest of a dictionary's size, and then the mark of an unknown length.
func isLZMA(head []byte) bool {
	return len(head) > 13 && string(head[5:13]) == "\xff\xff\xff\xff\xff\xff\xff\xff"
}

// isBzip2 wants the end of a stream, or a block. A block's magic number is text too, but
// the checksum and the place of the first row that follow it are not.
func isBzip2(head []byte) bool {
	if len(head) < 14 || head[3] < '1' || head[3] > '9' {
		return false
	}
	const highestRow = 900_000 >> 17 // the top seven of its 24 bits
	magic := string(head[4:10])
	return magic == "\x17\x72\x45\x38\x50\x90" || magic == "1AY&SY" && len(head) > 14 && head[14]&0x7f <= highestRow
}

// isTar wants a header with a right checksum, which is all that the oldest archives have.
func isTar(head []byte) bool {
	const sumStart, sumEnd = 148, 156
	if len(head) < tarBlock || !hasNUL(head[:tarBlock]) {
		return false
	}
	stated, err := strconv.ParseUint(strings.Trim(string(head[sumStart:sumEnd]), " \x00"), 8, 32)
	sum := uint64(' ' * (sumEnd - sumStart))
	for i, c := range head[:tarBlock] {
		if i < sumStart || i >= sumEnd {
			sum += uint64(c)
		}
	}
	return err == nil && sum == stated
}

// IsEmptyTar reports whether a file is named as a tar archive, and opens with the zeros that end one.
func IsEmptyTar(name string, head []byte) bool {
	name = strings.ToLower(name)
	named := strings.Contains(path.Base(name), ".tar") || path.Ext(name) == ".tgz"
	return named && len(head) >= 2*tarBlock && len(bytes.TrimLeft(head, "\x00")) == 0
}
