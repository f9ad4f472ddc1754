package mr

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/mrbatch/mrbatch/internal/compress"
)

// source is an open input file. It is read in one of three ways: plain text
// and containers by splits, and anything else as one stream.
type source struct {
	File
	framing      Framing
	marked       bool // it opens with a byte-order mark
	skippedLines int64
	memory       int64 // that a reader of it holds

	raw       io.ReaderAt // with format, or plain from dataStart on
	dataStart int64
	format    InputFormat
	rawHead   []byte
	stream    io.Reader

	closeLines func() // of the container's reader behind stream
	closers    []func()
	users      atomic.Int32
}

func (s *source) release() {
	if s.users.Add(-1) == 0 {
		for _, closeOne := range slices.Backward(s.closers) {
			closeOne()
		}
	}
}

func lookUpEncoding(name string) (encoding.Encoding, error) {
	if name == "" {
		return encoding.Nop, nil
	}
	found, err := htmlindex.Get(name)
	if err != nil || found == encoding.Replacement {
		return nil, configErrorf("--encoding %s is not known; some that are: latin1, windows-1252, gbk, big5, shift_jis, euc-kr, utf-16le", name)
	}
	return found, nil
}

// checkedDecoder reports U+FFFD, which a decoder puts for bytes that it cannot read.
type checkedDecoder struct {
	transform.Transformer
	run    *run
	file   string
	warned bool
}

func (c *checkedDecoder) Transform(dst, src []byte, atEOF bool) (nDst, nSrc int, err error) {
	nDst, nSrc, err = c.Transformer.Transform(dst, src, atEOF)
	if c.warned || !bytes.Contains(dst[:nDst], []byte("\uFFFD")) {
		return nDst, nSrc, err
	}
	const problem = "its decoded text holds U+FFFD, which stands for bytes that could not be decoded; check --encoding"
	if c.run.cfg.Strict {
		return 0, 0, errors.New(problem + " (--strict fails on this)")
	}
	c.warned = true
	c.run.warn(displayName(c.file) + ": " + problem)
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

// open opens a file and frames it. buf has room for a head and a byte-order mark.
func (d *dealer) open(file File, buf []byte) (*source, error) {
	s := &source{File: file, framing: Lines}
	s.users.Store(1)
	if err := d.prepare(s, buf); err != nil {
		s.release()
		return nil, err
	}
	return s, nil
}

func (d *dealer) prepare(s *source, buf []byte) error {
	stored, err := d.openRaw(s)
	if err != nil {
		return readError(s.Name, err)
	}
	// What is read now is progress only if the file turns out to be a stream.
	counted := &countingReader{stored, new(atomic.Int64)}
	head, err := d.decode(s, counted, buf)
	if err != nil {
		return readError(s.Name, err)
	}
	if len(head) > 0 {
		if err := d.applyFrame(s, head); err != nil {
			return err
		}
	}
	return d.settle(s, counted)
}

// openRaw returns the file's bytes, and sets s.raw if they can be read at random.
func (d *dealer) openRaw(s *source) (io.Reader, error) {
	r := d.run
	var stream io.Reader
	if s.Name == stdinName {
		stream, s.raw = r.cfg.Stdin, d.files.stdin
	} else {
		system, err := r.fileSystem(s.Name)
		if err != nil {
			return nil, err
		}
		f, err := system.Open(r.ctx, s.Name)
		if err != nil {
			return nil, err
		}
		s.closers = append(s.closers, func() { f.Close() })
		stream, s.raw = f, f
	}
	switch raw := s.raw; s.Size {
	case unknownSize:
		s.raw = nil
		return stream, nil
	case 0: // as the files in /proc claim to be
		s.raw = nil
		// One that has grown since it was listed may be this run's standard output.
		if info, err := os.Stat(s.Name); err == nil && info.Size() > 0 {
			return bytes.NewReader(nil), nil
		}
		return io.NewSectionReader(raw, 0, math.MaxInt64), nil
	}
	return &section{s.raw, 0, s.Size}, nil
}

// decode sets s up to yield text, and returns the head of that.
func (d *dealer) decode(s *source, text io.Reader, buf []byte) (head []byte, err error) {
	r := d.run
	codec, _ := compress.ForReading(s.Name)
	if codec != compress.None {
		decoder := r.decoders.take(codec)
		s.closers = append(s.closers, func() { r.decoders.give(codec, decoder) })
		s.raw, s.memory = nil, d.files.decoders.Readers[codec]
		if text, err = decoder.Reset(codec, text, s.memory); err != nil {
			return nil, err
		}
	}
	if head, text, err = peek(text, buf); err != nil {
		return nil, err
	}
	if suffix := compress.Looks(head); suffix != "" {
		r.warn(fmt.Sprintf("%s looks compressed, but is read as it is; only a name that ends in %s is decompressed", s.Name, suffix))
	}

	rawHead := head[:min(len(head), HeadSize)]
	if i := slices.IndexFunc(r.cfg.InputFormats, func(f InputFormat) bool { return f.Recognizes(rawHead) }); i >= 0 {
		s.format, s.rawHead, s.memory = r.cfg.InputFormats[i], slices.Clone(rawHead), s.memory+inputFormatMemory
		if text, err = s.format.Open(s.rawHead, text, 0, math.MaxInt64, d.plan.MaxRecord); err != nil {
			return nil, err
		}
		if closer, ok := text.(io.Closer); ok {
			s.closeLines = sync.OnceFunc(func() { closer.Close() })
			s.closers = append(s.closers, s.closeLines)
		}
		if head, text, err = peek(text, buf); err != nil {
			return nil, err
		}
		if r.cfg.Encoding == "" { // what looks like a byte-order mark is part of the first key
			s.stream = text
			return head[:min(len(head), HeadSize)], nil
		}
	}

	if bytes.HasPrefix(head, []byte("\xff\xfe\x00\x00")) || bytes.HasPrefix(head, []byte("\x00\x00\xfe\xff")) {
		return nil, errors.New("it is UTF-32 text; save it as UTF-8")
	}
	if r.cfg.Encoding != "" || bytes.HasPrefix(head, []byte("\xff\xfe")) || bytes.HasPrefix(head, []byte("\xfe\xff")) {
		named, _ := lookUpEncoding(r.cfg.Encoding)
		s.raw = nil
		decoder := &checkedDecoder{Transformer: unicode.BOMOverride(named.NewDecoder()), run: r, file: s.Name}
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

func (d *dealer) applyFrame(s *source, head []byte) error {
	if d.files == d.run.files {
		d.run.sawText.Store(true)
	}
	if d.frame == nil {
		return nil
	}
	framing, err := d.frame(s.File, head)
	length := len(head)
	for size := 2 * HeadSize; errors.Is(err, ErrShortHead) && length == size/2; size *= 2 {
		if int64(size/2) > d.plan.MaxRecord {
			return fmt.Errorf("%w (--max-record raises the limit)", err)
		}
		buf := make([]byte, int(s.dataStart)+size+1)
		if head, s.stream, err = peek(s.stream, buf[:len(buf)-1]); err != nil {
			return readError(s.Name, err)
		}
		head = head[s.dataStart:]
		if length = len(head); length < size && length%HeadSize == 0 {
			head = append(head, '\n')
		}
		framing, err = d.frame(s.File, head)
	}
	if err != nil {
		return err
	}
	s.framing = cmp.Or(framing, Lines)
	skip := min(s.framing.Skip(), length)
	s.dataStart += int64(skip)
	s.skippedLines = int64(bytes.Count(head[:skip], newline))
	return nil
}

// settle decides between splits and a stream, now that the framing is known.
func (d *dealer) settle(s *source, counted *countingReader) error {
	// A container splits between its own records, which are then lines.
	if s.framing.States() == 0 || s.format != nil && (s.dataStart > 0 || s.framing.States() > 1 || !endsAtNewline(s.framing)) {
		s.raw = nil
	}
	if s.raw != nil {
		if s.stream = nil; s.closeLines != nil {
			s.closeLines() // each split opens its own
		}
		return nil
	}
	total := &d.run.meter.inputBytes
	total.Add(counted.count.Load())
	counted.count = total
	if _, err := io.CopyN(io.Discard, s.stream, s.dataStart); err != nil {
		return readError(s.Name, err)
	}
	return nil
}

func endsAtNewline(framing Framing) bool {
	_, first, _ := framing.Scan(0, newline)
	return first == 1
}
