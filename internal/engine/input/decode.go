package input

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"sync"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/mrbatch/mrbatch/internal/compress"
	"github.com/mrbatch/mrbatch/internal/engine/control"
)

// decode sets s up to yield text, and returns the head of that.
func (q *Queue) decode(s *source, text io.Reader, buf []byte) (head []byte, err error) {
	if head, text, err = q.decompress(s, text, buf); err != nil {
		return nil, err
	}
	if s.format = q.formatOf(head); s.format != nil {
		s.rawHead, s.memory = slices.Clone(head[:min(len(head), HeadSize)]), s.memory+formatMemory
		if text, err = s.format.Open(s.rawHead, text, 0, math.MaxInt64, q.plan.MaxRecord); err != nil {
			return nil, err
		}
		if closer, ok := text.(io.Closer); ok {
			s.closeLines = sync.OnceFunc(func() { closer.Close() })
			s.closers = append(s.closers, s.closeLines)
		}
		if head, text, err = peek(text, buf); err != nil {
			return nil, err
		}
		if q.opts.Encoding == "" { // what looks like a byte-order mark is part of the first key
			s.stream = text
			return head[:min(len(head), HeadSize)], nil
		}
	}

	if bytes.HasPrefix(head, []byte("\xff\xfe\x00\x00")) || bytes.HasPrefix(head, []byte("\x00\x00\xfe\xff")) {
		return nil, errors.New("it is UTF-32 text; save it as UTF-8")
	}
	if q.opts.Encoding != "" || bytes.HasPrefix(head, []byte("\xff\xfe")) || bytes.HasPrefix(head, []byte("\xfe\xff")) {
		named, _ := lookUpEncoding(q.opts.Encoding)
		s.raw = nil
		decoder := &checkedDecoder{Transformer: unicode.BOMOverride(named.NewDecoder()), reader: q.Reader, file: s.Name}
		if head, text, err = peek(transform.NewReader(text, decoder), buf); err != nil {
			return nil, err
		}
	}
	s.stream = text
	if rest, ok := bytes.CutPrefix(head, []byte(byteOrderMark)); ok {
		head, s.dataStart, s.marked = rest, int64(len(byteOrderMark)), true
	}
	return head[:min(len(head), HeadSize)], nil
}

// decompress returns the head and the whole of what a file holds.
func (q *Queue) decompress(s *source, stored io.Reader, buf []byte) (head []byte, text io.Reader, err error) {
	if head, stored, err = peek(stored, buf); err != nil {
		return nil, nil, err
	}
	codec, err := q.detect(s.Name, head)
	switch {
	case err != nil:
		return nil, nil, err
	case len(head) == 0:
		return nil, stored, q.reportEmpty(s.Name)
	case codec == compress.Parquet && s.raw != nil && q.files.HasParquet():
		return nil, nil, errNotLines
	case codec == compress.None:
		return head, stored, nil
	}
	size, planned := q.files.Decoders.Readers[codec]
	if !planned {
		// Every worker has room for gzip's.
		size = codec.ReaderMemory(head, q.opts.Memory)
		planned = codec == compress.Gzip || codec.IsStream() && q.plan.FitsAnyWorker(size)
	}
	if !planned {
		return nil, nil, unforeseen(s, codec)
	}
	decoder := q.decoders.take(codec)
	s.closers = append(s.closers, func() { q.decoders.give(codec, decoder) })
	s.raw, s.memory = nil, size
	if text, err = decoder.Reset(codec, stored, size); err != nil {
		return nil, nil, err
	}
	if head, text, err = peek(text, buf); err != nil {
		return nil, nil, err
	}
	inner, err := q.detectContent(s.Name, head)
	if inner != compress.None {
		err = unforeseen(s, inner)
	}
	return head, text, err
}

// unforeseen refuses what [Reader.Unpack] could not see.
func unforeseen(s *source, codec compress.Codec) error {
	if s.Size == UnknownSize && codec == compress.Parquet {
		return errors.New("its Parquet data came after the memory was divided; save it as a file")
	}
	if s.Size == UnknownSize {
		return fmt.Errorf("its %s data came after the memory was divided; save it as a file, or unpack it in the pipe", codec)
	}
	return fmt.Errorf("it holds %s data, which was not found when it was listed; unpack it first", codec)
}

// reportEmpty tells of a compressed file of no bytes, which no compressor writes.
func (q *Queue) reportEmpty(name string) error {
	if codec, _ := compress.ByName(name); codec == compress.None || codec.IsHadoop() {
		return nil
	} else if codec == compress.Parquet {
		return errors.New("it has no bytes, though even Parquet without rows has some; whatever wrote it may have failed")
	}
	const problem = "it has no bytes, though even empty text compresses to some; whatever wrote it may have failed"
	if q.opts.Strict {
		return errors.New(problem + " (--strict fails on this)")
	}
	q.control.Warn(name + ": " + problem)
	return nil
}

func lookUpEncoding(name string) (encoding.Encoding, error) {
	if name == "" {
		return encoding.Nop, nil
	}
	found, err := htmlindex.Get(name)
	if err != nil || found == encoding.Replacement {
		return nil, control.ConfigErrorf("--encoding %s is not known; some that are: latin1, windows-1252, gbk, big5, shift_jis, euc-kr, utf-16le", name)
	}
	return found, nil
}

// checkedDecoder reports U+FFFD, which a decoder puts for bytes that it cannot read.
type checkedDecoder struct {
	transform.Transformer
	reader *Reader
	file   string
	warned bool
}

func (c *checkedDecoder) Transform(dst, src []byte, atEOF bool) (nDst, nSrc int, err error) {
	nDst, nSrc, err = c.Transformer.Transform(dst, src, atEOF)
	if c.warned || !bytes.Contains(dst[:nDst], []byte("\uFFFD")) {
		return nDst, nSrc, err
	}
	const problem = "its decoded text holds U+FFFD, which stands for bytes that could not be decoded; check --encoding"
	if c.reader.opts.Strict {
		return 0, 0, errors.New(problem + " (--strict fails on this)")
	}
	c.warned = true
	c.reader.control.Warn(displayName(c.file) + ": " + problem)
	return nDst, nSrc, err
}

// decoders keeps decompressors from file to file.
type decoders struct {
	mu   sync.Mutex
	idle map[compress.Codec][]*compress.Reader
}

func (d *decoders) take(codec compress.Codec) *compress.Reader {
	d.mu.Lock()
	defer d.mu.Unlock()
	idle := d.idle[codec]
	if len(idle) == 0 {
		return &compress.Reader{}
	}
	d.idle[codec] = idle[:len(idle)-1]
	return idle[len(idle)-1]
}

func (d *decoders) give(codec compress.Codec, reader *compress.Reader) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.idle == nil {
		d.idle = map[compress.Codec][]*compress.Reader{}
	}
	d.idle[codec] = append(d.idle[codec], reader)
}

func (d *decoders) close() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.idle = nil
}
