package stream

import (
	"bytes"
	"errors"
)

// shortLine is the longest line that any task has room for.
const shortLine = 64 << 10

var errLongLine = errors.New("a line is too long")

// A lineCutter cuts a stream that comes in pieces into lines. As in Hadoop,
// LF, CRLF and a lone CR each end one.
type lineCutter struct {
	use   func(line []byte) error
	limit int
	// clip cuts a line down to the limit; otherwise a longer one is errLongLine.
	clip bool
	// awaitRoom, if set, is called before a long line is held.
	awaitRoom func(size int) error

	partial []byte
	afterCR bool
	lines   int64 // so far
}

func (c *lineCutter) write(piece []byte) error {
	if len(piece) == 0 {
		return nil
	}
	skipLF := c.afterCR && piece[0] == '\n'
	c.afterCR = piece[len(piece)-1] == '\r'
	if skipLF {
		piece = piece[1:]
	}
	for len(piece) > 0 {
		// Text without a CR, the usual kind, is searched for one only once.
		run, rest, hasCR := bytes.Cut(piece, []byte{'\r'})
		for {
			end := bytes.IndexByte(run, '\n')
			if end < 0 {
				break
			}
			if err := c.endLine(run[:end]); err != nil {
				return err
			}
			run = run[end+1:]
		}
		if !hasCR {
			return c.keep(run)
		}
		if err := c.endLine(run); err != nil {
			return err
		}
		piece = bytes.TrimPrefix(rest, []byte{'\n'})
	}
	return nil
}

func (c *lineCutter) keep(text []byte) error {
	if room := c.limit - len(c.partial); len(text) > room {
		if !c.clip {
			return errLongLine
		}
		text = text[:room]
	}
	if size := len(c.partial) + len(text); size > shortLine && c.awaitRoom != nil {
		if err := c.awaitRoom(size); err != nil {
			return err
		}
	}
	c.partial = append(c.partial, text...)
	return nil
}

func (c *lineCutter) endLine(line []byte) error {
	c.lines++
	if len(c.partial) > 0 || len(line) > c.limit {
		if err := c.keep(line); err != nil {
			return err
		}
		line, c.partial = c.partial, c.partial[:0]
	}
	return c.use(line)
}

// finish passes on a last line that has no end.
func (c *lineCutter) finish() error {
	if len(c.partial) == 0 {
		return nil
	}
	return c.endLine(nil)
}

// A wire is how records are written as lines, on the way to or from a script.
type wire struct {
	separator []byte
	keyFields int
	keyOnly   bool // the line is the key, and there is no value
}

// cut divides a line at the separator that follows its last key field. A line
// that has too few is all key.
func (w *wire) cut(line []byte) (key, value []byte) {
	if w.keyOnly {
		return line, nil
	}
	if w.keyFields <= 1 && len(w.separator) == 1 { // nearly every job
		if end := bytes.IndexByte(line, w.separator[0]); end >= 0 {
			return line[:end], line[end+1:]
		}
		return line, nil
	}
	for field, start := 1, 0; ; field++ {
		length := bytes.Index(line[start:], w.separator)
		if length < 0 {
			return line, nil
		}
		end := start + length
		start = end + len(w.separator)
		if field >= w.keyFields {
			return line[:end], line[start:]
		}
	}
}

func (w *wire) appendLine(dst, key, value []byte) []byte {
	dst = append(dst, key...)
	switch {
	case w.keyOnly:
	case len(w.separator) == 1: // saves a call
		dst = append(append(dst, w.separator[0]), value...)
	default:
		dst = append(append(dst, w.separator...), value...)
	}
	return append(dst, '\n')
}
