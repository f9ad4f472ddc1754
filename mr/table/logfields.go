package table

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/mrbatch/mrbatch/internal/format/log"
	"github.com/mrbatch/mrbatch/mr"
)

// learnFields reads words between blanks. The table is as wide as the longest of
// its first lines, but any position may be asked for.
func (s *source) learnFields(head sample) error {
	s.Format, s.Delimiter, s.unbounded = Fields, '\t', true
	for line := range bytes.Lines(head.lines()) {
		s.Width = max(s.Width, len(appendWords(nil, bytes.TrimRight(line, "\r\n"), maxWidth)))
	}
	names := s.logHints().Names
	if s.table.Header == NoHeader && len(names) > 0 {
		return fmt.Errorf("with --no-header there is no column %q: give its position, from 1", names[0])
	}
	if s.table.Header == WithHeader || len(names) > 0 {
		s.takeFieldsHeader(head)
	}
	for i, c := range s.columns {
		position, _ := c.position()
		if name, named := s.logColumnName(i); named {
			position = s.Find(name)
			if position < 0 {
				return errors.New(unknownColumn(name, s.Names) + "; if it has no header, give positions from 1")
			}
		}
		if position >= maxWidth {
			return fmt.Errorf("no column %s: a table has at most %d", c.name, maxWidth)
		}
		s.Positions, s.Width = append(s.Positions, position), max(s.Width, position+1)
	}
	s.reader = fieldsReader{mr.Lines, &logReader{format: log.Words(), selection: log.Select(s.Positions)}}
	return nil
}

func (s *source) takeFieldsHeader(head sample) {
	for line := range bytes.Lines(head.lines()) {
		s.skip += len(line)
		for _, word := range appendWords(nil, bytes.TrimRight(line, "\r\n"), maxWidth) {
			s.Names = append(s.Names, string(word))
		}
		if s.Names != nil {
			s.Header = bytes.Clone(line)
			return
		}
	}
}

// appendWords appends the words of a line, until there are most.
func appendWords(words [][]byte, line []byte, most int) [][]byte {
	for word, rest := log.NextWord(line); len(word) > 0 && len(words) < most; word, rest = log.NextWord(rest) {
		words = append(words, word)
	}
	return words
}

type fieldsReader struct {
	mr.Framing
	lines *logReader
}

func (f fieldsReader) newScanner(r *Row) scanner { return fieldsScanner{f.lines.newScanner(r), r} }

type fieldsScanner struct {
	scanner
	row *Row
}

func (s fieldsScanner) fields(blanks [][]byte) ([][]byte, bool) {
	words := appendWords(blanks[:0], s.row.raw, maxWidth+1)
	if len(words) < len(blanks) {
		return blanks, true
	}
	return words[:min(len(words), maxWidth)], len(words) <= maxWidth
}
