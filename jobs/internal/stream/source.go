package stream

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"iter"
	"math"
	"strconv"
	"unicode/utf8"

	"github.com/mrbatch/mrbatch/codec/writable"
	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/seqfile"
)

type inputKind int

const (
	textInput     inputKind = iota // the key is the line's offset
	keyValueInput                  // the key ends at a separator
	sequenceInput
)

// A source reads the input's records, as one of Hadoop's input formats would.
type source struct {
	kind        inputKind
	delimiter   *delimited // nil for lines
	separator   byte       // of keyValueInput
	droppedSize int        // a record that takes this many bytes is skipped
	withKey     bool       // the mapper is given keys, not just values
}

func (j *job) newSource(class string, splitSizeGiven bool) (*source, error) {
	s := j.settings
	const separatorKey = "mapreduce.input.keyvaluelinerecordreader.key.value.separator"
	separator, _ := utf8.DecodeRuneInString(s.separator(separatorKey))
	src := &source{
		separator:   byte(separator), // Hadoop, too, keeps only that much
		droppedSize: int(min(s.number("mapreduce.input.linerecordreader.line.maxlength", math.MaxInt32), math.MaxInt32)),
	}
	const delimiterKey = "textinputformat.record.delimiter"
	if text := s.text(delimiterKey, ""); len(text) > longestDelimiter {
		s.refuse(delimiterKey, fmt.Sprintf("it can be at most %d bytes long", longestDelimiter))
	} else if text != "" {
		src.delimiter = newDelimited(text)
	}

	leastSplit := int64(1)
	switch short := hadoopClass(class); short {
	case "", "TextInputFormat":
	case "KeyValueTextInputFormat":
		src.kind = keyValueInput
	case "SequenceFileInputFormat", "SequenceFileAsTextInputFormat":
		src.kind, leastSplit = sequenceInput, 100<<10
		line := src.sequenceLine(j, short == "SequenceFileAsTextInputFormat")
		j.cfg.InputFormats = []mr.InputFormat{onlySequences{seqfile.Input{Line: line}}}
	default:
		return nil, needsJava("-inputformat", class,
			"TextInputFormat, KeyValueTextInputFormat, SequenceFileInputFormat and SequenceFileAsTextInputFormat")
	}
	src.withKey = j.mapper == nil || j.mapIn.keyOnly || !s.flag("stream.map.input.ignoreKey", src.kind == textInput)

	const blockSize = 32 << 20 // of Hadoop's local file system
	j.splitSize = max(leastSplit, s.number("mapreduce.input.fileinputformat.split.minsize", 1), s.number("fs.local.block.size", blockSize))
	if j.cfg.SplitSize > 0 && !splitSizeGiven {
		j.cfg.SplitSize = 0
		j.cfg.Warn("mapreduce.input.fileinputformat.split.maxsize has no effect on a streaming job, as under Hadoop; --split-size has")
	}
	return src, nil
}

// onlySequences claims every file, so that one of another kind is an error.
type onlySequences struct{ seqfile.Input }

func (onlySequences) Recognizes(head []byte) bool { return len(head) > 0 }

// sequenceLine makes the very line that the mapper is to read. With no mapper
// it writes key and value in hex, so that they survive whatever they hold.
func (s *source) sequenceLine(j *job, asText bool) func(dst []byte, key, value seqfile.Field) ([]byte, error) {
	appendField := func(dst []byte, f seqfile.Field) ([]byte, error) {
		if asText || f.Class != writable.Bytes.Class() {
			return f.AppendText(dst)
		}
		raw, err := writable.Bytes.Decode(f.Data, nil)
		return append(dst, raw...), err
	}
	if j.mapper == nil {
		return func(dst []byte, key, value seqfile.Field) (_ []byte, err error) {
			for _, f := range [...]seqfile.Field{key, value} {
				if !asText && f.Class != writable.Text.Class() {
					return dst, fmt.Errorf("without a -mapper, a %s needs -inputformat SequenceFileAsTextInputFormat", f.Class)
				}
				start := len(dst)
				if dst, err = f.AppendText(dst); err != nil {
					return dst, err
				}
				end := len(dst)
				dst = append(hex.AppendEncode(dst, dst[start:]), '\t')
				dst = append(dst[:start], dst[end:]...)
			}
			return append(dst, '\n'), nil
		}
	}
	return func(dst []byte, key, value seqfile.Field) (_ []byte, err error) {
		if s.withKey {
			if dst, err = appendField(dst, key); err != nil || j.mapIn.keyOnly {
				return append(dst, '\n'), err
			}
			dst = append(dst, j.mapIn.separator...)
		}
		dst, err = appendField(dst, value)
		return append(dst, '\n'), err
	}
}

// frame cuts most files after an LF, and leaves lone CRs to cut. A file
// whose lines seem all to end in CR would be one record that way.
func (s *source) frame(_ mr.File, head []byte) (mr.Framing, error) {
	switch {
	case s.kind == sequenceInput:
	case s.delimiter != nil:
		return s.delimiter, nil
	case bytes.IndexByte(head, '\n') < 0 && bytes.IndexByte(head, '\r') >= 0:
		return mr.EndedBy("\r"), nil
	}
	return mr.Lines, nil
}

// feed writes the task's records to the mapper.
func (s *source) feed(in *mr.Input, stdin *stdin, w *wire) error {
	if s.kind != sequenceInput && s.withKey {
		return s.records(in, func(key, value []byte) error { return stdin.record(w, key, value) })
	}
	plain := s.kind == textInput && in.Framing() == mr.Lines && s.droppedSize == math.MaxInt32
	bare := &wire{keyOnly: true}
	each := s.eachRecord(in, func(_, value []byte) error { return stdin.record(bare, value, nil) })
	for chunk := range in.Chunks() {
		write := each
		if s.kind == sequenceInput || plain && chunk[len(chunk)-1] == '\n' && bytes.IndexByte(chunk, '\r') < 0 {
			write = stdin.lines
		}
		if err := write(chunk); err != nil {
			return err
		}
	}
	return nil
}

func (s *source) records(in *mr.Input, use recordFunc) error {
	each := s.eachRecord(in, use)
	for chunk := range in.Chunks() {
		if err := each(chunk); err != nil {
			return err
		}
	}
	return nil
}

// eachRecord returns a function that passes on the records of in's current chunk.
func (s *source) eachRecord(in *mr.Input, use recordFunc) func(chunk []byte) error {
	var scratch []byte
	if s.kind == sequenceInput {
		return func(chunk []byte) error {
			for line := range bytes.Lines(chunk) {
				key, value, _ := bytes.Cut(line[:len(line)-len("\t\n")], []byte{'\t'})
				scratch, _ = hex.AppendDecode(scratch[:0], key) // sequenceLine wrote both
				scratch, _ = hex.AppendDecode(scratch, value)
				if err := use(scratch[:len(key)/2], scratch[len(key)/2:]); err != nil {
					return err
				}
			}
			return nil
		}
	}
	return func(chunk []byte) error {
		at := 0
		if s.delimiter == nil && in.Framing() != mr.Lines && chunk[0] == '\n' {
			at = 1 // the rest of a CRLF
		}
		for line, size := range s.cut(chunk[at:]) {
			var key, value []byte
			switch {
			case s.kind == keyValueInput:
				key, value, _ = bytes.Cut(line, []byte{s.separator})
			case !s.withKey:
				value = line
			default:
				scratch = strconv.AppendInt(scratch[:0], in.Offset(at), 10)
				key, value = scratch, line
			}
			at += size
			if size >= s.droppedSize {
				in.Reject(line, "it reaches mapreduce.input.linerecordreader.line.maxlength")
			} else if err := use(key, value); err != nil {
				return err
			}
		}
		return nil
	}
}

// cut yields each record of a chunk, and its size with its terminator.
func (s *source) cut(chunk []byte) iter.Seq2[[]byte, int] {
	return func(yield func([]byte, int) bool) {
		for s.delimiter != nil && len(chunk) > 0 {
			record, rest, _ := bytes.Cut(chunk, s.delimiter.text)
			if !yield(record, len(chunk)-len(rest)) {
				return
			}
			chunk = rest
		}
		for untilLF := range bytes.Lines(chunk) {
			for len(untilLF) > 0 {
				line, rest, hasCR := bytes.Cut(untilLF, []byte{'\r'})
				if !hasCR {
					line = bytes.TrimSuffix(line, []byte{'\n'})
				} else if string(rest) == "\n" {
					rest = nil
				}
				if !yield(line, len(untilLF)-len(rest)) {
					return
				}
				untilLF = rest
			}
		}
	}
}
