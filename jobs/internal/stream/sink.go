package stream

import (
	"cmp"
	"io"
	"strconv"
	"strings"

	"github.com/mrbatch/mrbatch/codec/writable"
	"github.com/mrbatch/mrbatch/internal/compress/hadoopcodec"
	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/seqfile"
	"github.com/mrbatch/mrbatch/mr/tool"
)

// A sink writes the job's records, as one of Hadoop's output formats would.
type sink struct {
	separator []byte
	keyOnly   bool // the values are NullWritables
	longKeys  bool // the keys are the input's offsets
	sequence  bool
}

func (j *job) newSink(class string) (*sink, error) {
	s, cfg := j.settings, j.cfg
	out := &sink{separator: []byte(s.text("mapreduce.output.textoutputformat.separator", "\t"))}
	switch {
	case j.reducer != nil:
		out.keyOnly = j.reduceOut.keyOnly
	case j.aggregates:
	case j.mapper != nil:
		out.keyOnly = j.mapOut.keyOnly
	default:
		out.longKeys = j.source.kind == textInput && j.combiner == nil
	}

	const compressKey = "mapreduce.output.fileoutputformat.compress"
	var codec hadoopcodec.Codec
	if s.flag(compressKey, false) {
		codec = hadoopcodec.Codec(s.word(compressKey+".codec", string(hadoopcodec.Default)))
		if err := codec.CheckWritable(); err != nil {
			s.refuse(compressKey+".codec", err.Error())
		}
	}
	var format mr.OutputFormat
	switch hadoopClass(class) {
	case "", "TextOutputFormat":
		if codec != "" {
			format = compressedText{codec}
		}
	case "SequenceFileOutputFormat":
		out.sequence, format = true, sequenceOutput{out.header(s, codec)}
	default:
		return nil, needsJava("-outputformat", class, "TextOutputFormat and SequenceFileOutputFormat")
	}
	if cfg.Format > mr.TSV || format != nil && cfg.OutputFormat != nil {
		return nil, tool.Usagef("--format does not apply here: -outputformat and -D %s choose how records are written", compressKey)
	}
	cfg.OutputFormat = cmp.Or(format, cfg.OutputFormat)
	return out, nil
}

func (k *sink) header(s *settings, codec hadoopcodec.Codec) seqfile.Header {
	h := seqfile.Header{KeyClass: writable.Text.Class(), ValueClass: writable.Text.Class(), Codec: string(codec)}
	if k.longKeys {
		h.KeyClass = writable.Long.Class()
	}
	if k.keyOnly {
		h.ValueClass = writable.Null.Class()
	}
	const typeKey = "mapreduce.output.fileoutputformat.compress.type"
	layouts := map[string]seqfile.Compression{"NONE": seqfile.Uncompressed, "RECORD": seqfile.PerRecord, "BLOCK": seqfile.PerBlock}
	if layout, ok := layouts[strings.ToUpper(s.word(typeKey, "RECORD"))]; !ok {
		s.refuse(typeKey, "it takes NONE, RECORD or BLOCK")
	} else if codec != "" {
		h.Compression = layout
	}
	return h
}

func (k *sink) writer(out *mr.Output) recordFunc {
	switch {
	case k.sequence:
		return k.sequenceWriter(out)
	case k.keyOnly:
		return func(key, _ []byte) error {
			out.Line(key, '\n')
			return nil
		}
	}
	return func(key, value []byte) error {
		out.Raw(key).Raw(k.separator).Line(value, '\n')
		return nil
	}
}

// sequenceWriter hands each record to a sequenceFile as a row: the serialized
// key and value, each as a Text, and a line's end.
func (k *sink) sequenceWriter(out *mr.Output) recordFunc {
	var field, row []byte
	return func(key, value []byte) error {
		if k.longKeys {
			offset, _ := strconv.ParseInt(string(key), 10, 64) // the source wrote it
			field = writable.Long.Append(field[:0], offset)
		} else {
			field = writable.Text.Append(field[:0], key)
		}
		row, field = writable.Text.Append(row[:0], field), field[:0]
		if !k.keyOnly {
			field = writable.Text.Append(field, value)
		}
		row = writable.Text.Append(row, field)
		out.Line(row, '\n')
		return nil
	}
}

type sequenceOutput struct{ header seqfile.Header }

func (sequenceOutput) Extension() string { return "" }

func (o sequenceOutput) Wrap(w io.Writer) (io.WriteCloser, error) {
	records, err := seqfile.NewWriter(w, o.header)
	return &sequenceFile{Writer: records}, err
}

type sequenceFile struct {
	*seqfile.Writer
	rows []byte // the last may be unfinished
}

func (f *sequenceFile) Write(p []byte) (int, error) {
	f.rows = append(f.rows, p...)
	for rest := f.rows; ; {
		keySize := writable.Text.PartLen(rest)
		size := keySize + writable.Text.PartLen(rest[max(keySize, 0):])
		if keySize < 0 || size < keySize || size == len(rest) {
			f.rows = append(f.rows[:0], rest...)
			return len(p), nil
		}
		key, _ := writable.Text.Decode(rest[:keySize], nil)
		value, _ := writable.Text.Decode(rest[keySize:size], nil)
		if err := f.Append(key, value); err != nil {
			return 0, err
		}
		rest = rest[size+1:]
	}
}

type compressedText struct{ hadoopcodec.Codec }

func (c compressedText) Wrap(w io.Writer) (io.WriteCloser, error) {
	encoder, err := c.NewEncoder()
	if err == nil {
		encoder.Reset(w)
	}
	return encoder, err
}
