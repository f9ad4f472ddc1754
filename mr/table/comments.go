package table

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mrbatch/mrbatch/internal/format/delimited"
)

// linesAbove counts what is passed over before a table's header or first row.
type linesAbove struct {
	told     int // by --skip and --comment, and not part of the sample
	comments int // found without those
	titles   int
}

// passLinesAbove returns where the head goes on after the lines of --skip, and
// the comments that follow them.
func (s *source) passLinesAbove(head sample) (start int, err error) {
	for line := range bytes.Lines(head.text) {
		if s.above.told >= s.table.syntax.skip && !s.table.isComment(line) {
			return start, nil
		}
		start += len(line)
		s.above.told++
	}
	if head.cut {
		return 0, shortHead{errors.New("the lines that --skip and --comment pass over at its start are too long")}
	}
	return start, nil
}

func (o *Options) isComment(line []byte) bool {
	return o.Comment != "" && bytes.HasPrefix(line, []byte(o.Comment))
}

// surelyComment reports whether a line opens as a comment does, and not as a value
// such as #ff0000 or a header such as #CHROM.
func surelyComment(line []byte) bool {
	line = bytes.TrimSpace(line)
	return len(line) > 0 && line[0] == '#' && (len(line) == 1 || strings.IndexByte(" #!", line[1]) >= 0)
}

// hashLines returns the length of the lines at the start of text that open with #,
// and of the blank ones among them.
func (s *source) hashLines(text sample) (length int, err error) {
	if !s.table.findsComments() {
		return 0, nil
	}
	last := 0
	for line := range bytes.Lines(text.text) {
		switch {
		case line[0] == '#':
			last = length
		case len(bytes.TrimSpace(line)) > 0:
			return length, nil
		}
		length += len(line)
	}
	switch {
	case !surelyComment(text.text), !s.seeksHeader():
		return 0, nil // with nothing below them, they are the rows
	case text.cut:
		return 0, shortHead{errors.New("no header follows the lines at its start that open with #")}
	}
	return last, nil // a header without rows
}

// passComments moves skip past those lines of text that are comments, where text is
// what hashLines measured and rows follow it. The others are a header or data.
func (s *source) passComments(text []byte, rows []sampleRow) {
	names := s.requiredNames()
	headerFollows := len(rows) > 0 && !rows[0].hasValue() && rows[0].holds(names)
	scanner := delimited.NewScanner(s.dialect, maxWidth)
	rest := text
	for line := range bytes.Lines(text) {
		rest = rest[len(line):]
		scanner.Reset(line)
		scanner.Next()
		row := newSampleRow(scanner)
		fits, named := len(row.fields) == s.Width, len(names) > 0 && row.holds(names)
		var kept bool
		switch {
		case line[0] != '#':
		case !surelyComment(line):
			kept = fits || named || len(row.fields) > 1 && !s.seeksHeader()
		case len(names) > 0:
			kept = fits && named && !headerFollows
		default:
			kept = fits && s.seeksHeader() && !headerFollows && len(bytes.TrimSpace(rest)) == 0
		}
		if kept {
			break
		}
		s.skip += len(line)
		if line[0] == '#' {
			s.above.comments++
		}
	}
	if s.above.comments > 0 {
		s.notef("skipped %s at its start for opening with #; choose with --comment", countOf(s.above.comments, "line"))
	}
}

func countOf(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// A commentReader hides comment lines from a reader that has no notion of them.
type commentReader struct {
	reader
	comment []byte
}

func (c commentReader) newScanner(r *Row) scanner {
	return &commentScanner{scanner: c.reader.newScanner(r), row: r, opening: slices.Concat([]byte("\n"), c.comment)}
}

type commentScanner struct {
	scanner
	row     *Row
	opening []byte // a line end, and what opens a comment
	rest    []byte
}

// reset hands on the stretch up to the next comment.
func (s *commentScanner) reset(chunk []byte) {
	for bytes.HasPrefix(chunk, s.opening[1:]) {
		_, chunk, _ = bytes.Cut(chunk, s.opening[:1])
	}
	end := len(chunk)
	if at := bytes.Index(chunk, s.opening); at >= 0 {
		end = at + 1
	}
	s.rest = chunk[end:]
	s.scanner.reset(chunk[:end])
}

func (s *commentScanner) next() bool {
	for !s.scanner.next() {
		if len(s.rest) == 0 || s.row.failed {
			return false
		}
		s.reset(s.rest)
	}
	return true
}
