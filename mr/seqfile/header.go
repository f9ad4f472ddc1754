// Package seqfile reads and writes Hadoop's SequenceFiles, version 6.
//
// [Input] lets any job read them as lines of text, in parallel splits, and
// [Output] writes a job's rows as one. [Reader] and [Writer] work on records,
// whose bytes package codec/writable makes and reads.
//
// After its header, a file is laid out in one of three ways:
//
//	Uncompressed  records:  key and value length | key length | key | value
//	PerRecord     the same, with each value compressed by itself
//	PerBlock      blocks:   sync | count | key lengths | keys | value lengths | values
//
// A block's four buffers are each compressed by themselves. A sync is the length
// -1 and then the file's own 16-byte marker; one also stands between records now
// and then. A split runs from the first sync at or after its start to the first
// at or after its end.
package seqfile

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/mrbatch/mrbatch/codec/writable"
)

// Compression says what is compressed as one piece.
type Compression int

// Hadoop calls these NONE, RECORD and BLOCK.
const (
	Uncompressed Compression = iota
	PerRecord
	PerBlock
)

// A Header describes a file.
type Header struct {
	// KeyClass and ValueClass are Java class names, such as writable.Text.Class().
	KeyClass, ValueClass string
	Compression          Compression
	// Codec is the Java class that compresses, such as
	// org.apache.hadoop.io.compress.SnappyCodec. DefaultCodec, GzipCodec,
	// SnappyCodec and ZStandardCodec are read and written; BZip2Codec and
	// Lz4Codec are only read.
	Codec    string
	Metadata map[string]string
}

const (
	magic         = "SEQ"
	version       = 6
	maxHeaderSize = 64 << 10

	syncEscape = "\xff\xff\xff\xff"
	markerSize = 16
	syncSize   = len(syncEscape) + markerSize
)

func hasMagic(head []byte) bool {
	return len(head) > len(magic) && bytes.HasPrefix(head, []byte(magic)) &&
		1 <= head[len(magic)] && head[len(magic)] <= version
}

// appendTo appends all of the header but the marker that ends it.
func (h Header) appendTo(dst []byte) []byte {
	dst = append(append(dst, magic...), version)
	dst = writable.Text.Append(dst, []byte(h.KeyClass))
	dst = writable.Text.Append(dst, []byte(h.ValueClass))
	dst = writable.Boolean.Append(dst, h.Compression != Uncompressed)
	dst = writable.Boolean.Append(dst, h.Compression == PerBlock)
	if h.Compression != Uncompressed {
		dst = writable.Text.Append(dst, []byte(h.Codec))
	}
	dst = writable.Int.Append(dst, int32(len(h.Metadata)))
	for _, name := range slices.Sorted(maps.Keys(h.Metadata)) {
		dst = writable.Text.Append(dst, []byte(name))
		dst = writable.Text.Append(dst, []byte(h.Metadata[name]))
	}
	return dst
}

// parseHeader returns the header that opens head, and its size with the marker.
func parseHeader(head []byte) (h Header, size int, err error) {
	if !hasMagic(head) {
		return h, 0, errors.New("not a SequenceFile")
	}
	if v := head[len(magic)]; v != version {
		return h, 0, fmt.Errorf("a SequenceFile of version %d; only version %d is read", v, version)
	}
	in := fields{rest: head[len(magic)+1:]}
	h.KeyClass = string(take(&in, writable.Text))
	h.ValueClass = string(take(&in, writable.Text))
	compressed, inBlocks := take(&in, writable.Boolean), take(&in, writable.Boolean)
	if compressed {
		h.Compression, h.Codec = PerRecord, string(take(&in, writable.Text))
		if inBlocks {
			h.Compression = PerBlock
		}
	}
	pairs := take(&in, writable.Int)
	if pairs > 0 {
		h.Metadata = map[string]string{}
	}
	for i := int32(0); i < pairs && !in.failed; i++ {
		name := string(take(&in, writable.Text))
		h.Metadata[name] = string(take(&in, writable.Text))
	}
	if in.failed || pairs < 0 || inBlocks && !compressed || len(in.rest) < markerSize {
		return h, 0, errors.New("the SequenceFile's header is damaged, cut short or longer than 64 KiB")
	}
	return h, len(head) - len(in.rest) + markerSize, nil
}

// fields is a row of Writables. A failure sticks, so one check covers many.
type fields struct {
	rest   []byte
	failed bool
}

func take[T any](in *fields, c writable.Codec[T]) (v T) {
	size := c.PartLen(in.rest)
	if size < 0 {
		in.failed = true
		return v
	}
	v, err := c.Decode(in.rest[:size], nil)
	in.rest, in.failed = in.rest[size:], in.failed || err != nil
	return v
}
