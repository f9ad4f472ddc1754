package seqfile

import (
	"fmt"
	"io"
	"io/fs"

	"github.com/mrbatch/mrbatch/codec/writable"
)

// Input is the mr.InputFormat that reads SequenceFiles, whatever their names.
// It knows the classes of package codec/writable, and refuses any other.
//
// A record becomes the line that Hadoop's TextOutputFormat would write: key,
// tab, value, with a NullWritable left out along with the tab. As there, nothing
// is escaped, so a Text that holds a line break makes two lines.
type Input struct {
	// Line, if set, appends a record's line and its LF to dst in that one's place.
	Line func(dst []byte, key, value Field) ([]byte, error)
}

// A Field is a record's key or value.
type Field struct {
	Class string
	Data  []byte // as serialized
	print printer
}

// AppendText appends what the field's Java class gives for toString.
func (f Field) AppendText(dst []byte) ([]byte, error) { return f.print(dst, f.Data) }

type printer func(dst, data []byte) ([]byte, error)

func printerOf(class string) printer {
	switch class {
	case writable.Text.Class():
		return printing(writable.Text)
	case writable.Bytes.Class():
		return printing(writable.Bytes)
	case writable.Int.Class():
		return printing(writable.Int)
	case writable.Long.Class():
		return printing(writable.Long)
	case writable.VInt.Class():
		return printing(writable.VInt)
	case writable.VLong.Class():
		return printing(writable.VLong)
	case writable.Float.Class():
		return printing(writable.Float)
	case writable.Double.Class():
		return printing(writable.Double)
	case writable.Boolean.Class():
		return printing(writable.Boolean)
	case writable.Null.Class():
		return printing(writable.Null)
	}
	return nil
}

func printing[T any](c writable.Codec[T]) printer {
	return func(dst, data []byte) ([]byte, error) {
		v, err := c.Decode(data, nil)
		if err != nil {
			return dst, fmt.Errorf("%w: a field is not a valid %s", errDamaged, c.Class())
		}
		return c.AppendText(dst, v), nil
	}
}

func textLine(dst []byte, key, value Field) (_ []byte, err error) {
	hasKey, hasValue := key.Class != writable.Null.Class(), value.Class != writable.Null.Class()
	if hasKey {
		if dst, err = key.AppendText(dst); err != nil {
			return dst, err
		}
	}
	if hasKey && hasValue {
		dst = append(dst, '\t')
	}
	if hasValue {
		dst, err = value.AppendText(dst)
	}
	if hasKey || hasValue {
		dst = append(dst, '\n')
	}
	return dst, err
}

// Recognizes reports whether head is the start of a SequenceFile.
func (Input) Recognizes(head []byte) bool { return hasMagic(head) }

// Open returns the lines of the split from start to end. head opens the file,
// and r reads it from start on.
func (in Input) Open(head []byte, r io.Reader, start, end, maxRecord int64) (io.Reader, error) {
	records, err := newSplitReader(head, r, start, end, maxRecord)
	if err != nil {
		return nil, err
	}
	h := records.Header()
	l := &lineReader{
		records: records,
		line:    in.Line,
		key:     Field{Class: h.KeyClass, print: printerOf(h.KeyClass)},
		value:   Field{Class: h.ValueClass, print: printerOf(h.ValueClass)},
	}
	for _, f := range []Field{l.key, l.value} {
		if f.print == nil {
			return nil, fmt.Errorf("the SequenceFile holds the class %q, which needs Java; `hadoop fs -text` turns it into text", f.Class)
		}
	}
	if l.line == nil {
		l.line = textLine
	}
	return l, nil
}

type lineReader struct {
	records        *Reader
	line           func(dst []byte, key, value Field) ([]byte, error)
	key, value     Field
	buffer, unread []byte
	err            error
}

func (l *lineReader) Read(p []byte) (n int, err error) {
	for n < len(p) && l.err == nil {
		if len(l.unread) == 0 {
			l.err = l.nextLine()
		}
		copied := copy(p[n:], l.unread)
		n, l.unread = n+copied, l.unread[copied:]
	}
	return n, l.err
}

// Close hands the decoder on to the next split.
func (l *lineReader) Close() error {
	if l.records != nil && l.records.decoder != nil {
		l.records.decoder.release()
	}
	*l = lineReader{err: fs.ErrClosed}
	return nil
}

func (l *lineReader) nextLine() (err error) {
	if l.key.Data, l.value.Data, err = l.records.Next(); err != nil {
		return err
	}
	if l.buffer, err = l.line(l.buffer[:0], l.key, l.value); err != nil {
		return fmt.Errorf("near byte %d: %w", l.records.offset(), err)
	}
	l.unread = l.buffer
	return nil
}
