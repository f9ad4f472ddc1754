package log

import (
	"bytes"
	"slices"
	"time"

	"github.com/mrbatch/mrbatch/internal/format/clock"
)

// Options are the choices that hold for every format.
type Options struct {
	// Unescape undoes \x22, \xC3\xBC, \t and the like, where they stand for text.
	Unescape bool
	// Year is that of a time that names none. If it is 0, each such time is the
	// last that is no more than two days after Now.
	Year int
	Now  time.Time
}

// A Scanner reads lines that end in LF or NUL, and skips blank ones. A log that
// was truncated in place, or cut by a crash, holds long runs of NUL.
type Scanner struct {
	// Record is the current line, without its end.
	Record []byte
	// Time is the instant in the format's Time column, if [Scanner.ReadsTime].
	Time clock.Instant

	format   *Format
	options  Options
	clock    *clock.Clock
	parser   parser
	combined *combinedParser // the parser, if it is that one
	sections *sectionParser  // likewise

	data         []byte
	at, searched int    // where the next line starts, and how far ends have been sought
	body         []byte // the line without its prefixes
	fits         bool
	learning     bool // the format is still being learnt
	scratch      []byte

	// The current batch of lines.
	taken, listed, outlined int
	ends                    [maxEnds]int
	outlines                [maxEnds]outline
}

// NewScanner returns a scanner that reads times with c.
func NewScanner(f *Format, c *clock.Clock, options Options) *Scanner {
	s := &Scanner{format: f, clock: c, options: options}
	s.parser = f.newParser(s)
	s.combined, _ = s.parser.(*combinedParser)
	s.sections, _ = s.parser.(*sectionParser)
	return s
}

// newProbe returns a scanner that only finds out whether lines fit. Every date
// is in a leap year.
func newProbe(f *Format) *Scanner { return NewScanner(f, clock.New(time.UTC), Options{Year: 2024}) }

// ReadsTime reports whether Time is set for each line that has columns.
func (s *Scanner) ReadsTime() bool {
	template, ok := s.parser.(*templateParser)
	return s.combined != nil || ok && template.timed
}

// Reset starts on data, which holds whole lines. The last may lack its end.
func (s *Scanner) Reset(data []byte) {
	s.data = slices.Clip(data) // a parser may look a few bytes past its line
	s.at, s.searched, s.taken, s.listed = 0, 0, 0, 0
}

// Next moves to the next line that is a record.
func (s *Scanner) Next() bool {
	for s.taken < s.listed || s.findLines() {
		i, end := s.taken, s.ends[s.taken]
		line := s.data[s.at:end]
		for len(line) > 0 && line[len(line)-1] == '\r' {
			line = line[:len(line)-1]
		}
		s.Record, s.scratch, s.at, s.taken = line, s.scratch[:0], end+1, i+1
		if s.combined != nil {
			s.fits = i < s.outlined && s.combined.parseOutlined(line, s.outlines[i]) || s.combined.parse(line)
			if s.fits {
				return true
			}
		}
		if s.take(line) {
			return true
		}
	}
	return false
}

// findLines lists the next lines, and reports whether there are any.
func (s *Scanner) findLines() bool {
	data, other := s.data, byte('\n')
	if !s.format.everyLine {
		for other = 0; s.at < len(data) && data[s.at] == 0; {
			s.at++
		}
	}
	s.taken, s.listed, s.searched = 0, 0, max(s.searched, s.at)
	for s.listed == 0 && s.searched < len(data) {
		s.listed, s.searched = findEnds(&s.ends, data, s.searched, other)
	}
	if s.listed == 0 && s.at < len(data) {
		s.ends[0], s.listed = len(data), 1
	}
	if s.combined != nil {
		for s.outlined = s.listed; s.outlined > 0 && s.ends[s.outlined-1]+outlineReach > len(data); {
			s.outlined--
		}
		outlineLines(&s.outlines, s.ends[:s.outlined], data, s.at)
	}
	return s.listed > 0
}

// take parses a line, and reports whether it is a record.
func (s *Scanner) take(line []byte) bool {
	if (len(line) == 0 || line[0] <= ' ' || line[0] >= 0x80) && !s.format.everyLine && len(bytes.TrimSpace(line)) == 0 {
		return false
	}
	if s.sections != nil && s.sections.takeDirective(line) {
		return false
	}
	s.fits = s.combined == nil && s.parseThroughPrefixes(line)
	return s.fits || !isBlankAfterPrefixes(line)
}

func (s *Scanner) parseThroughPrefixes(line []byte) bool {
	s.body = line
	if s.parser.parse(line) {
		return true
	}
	var prefix prefixFields
	for layers := 0; ; layers++ {
		s.body = trimBlanks(s.body)
		if len(s.body) < len(line) && s.parser.parse(s.body) {
			return true
		}
		rest, ok := prefix.cut(s.body)
		if !ok || layers == maxPrefixes {
			return false
		}
		s.body = rest
	}
}

// A Selection is some columns of a format.
type Selection struct {
	columns []int
	parts   part // of a Common or Combined line, that they lie in
}

// Select returns the selection of these columns.
func Select(columns []int) *Selection {
	selection := &Selection{columns: columns}
	for _, column := range columns {
		selection.parts |= partOf(column)
	}
	return selection
}

// SelectFirst returns the selection of the first so many columns.
func SelectFirst(count int) *Selection {
	columns := make([]int, count)
	for i := range columns {
		columns[i] = i
	}
	return Select(columns)
}

// Pick sets texts to the selected columns of the line, valid until the next
// line. It returns what keeps it from reading them all, or nil.
func (s *Scanner) Pick(selection *Selection, texts [][]byte) *Fault {
	if !s.fits {
		return s.misfit()
	}
	if s.combined != nil {
		return s.combined.pick(selection, texts)
	}
	for i, column := range selection.columns {
		if column >= 0 {
			texts[i] = s.parser.field(column)
		} else {
			texts[i] = s.prefixField(column)
		}
	}
	return nil
}

func (s *Scanner) misfit() *Fault {
	if s.sections != nil && s.sections.names == nil {
		return s.sections.unnamed
	}
	return s.format.misfit
}

// HoldsMore reports whether a line that fits has values that no column among the
// format's Names has.
func (s *Scanner) HoldsMore() bool {
	p, ok := s.parser.(interface{ holdsMore() bool })
	return ok && p.holdsMore()
}
