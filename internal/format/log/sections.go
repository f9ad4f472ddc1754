package log

import (
	"bytes"
	"cmp"
	"slices"
	"sync"
)

// Sections remembers where a file's lines name its columns, so that a task that
// starts in the middle knows which names hold there.
type Sections struct {
	// Scan's own:
	scanned int64
	line    []byte // the current line, while it may be a directive
	skips   bool   // it is not one

	mu      sync.Mutex
	changes []change
	lines   map[string]string // each directive, held once
	size    int
	full    int64 // the offset from which changes are not remembered, or 0
}

// A change is a directive that differs from the one before, and where it ends.
type change struct {
	end  int64
	line string
}

const (
	longestDirective = 64 << 10
	sectionsMemory   = 1 << 20
)

var (
	faultOfSections = &Fault{Reason: "the file changes its #Fields too often to remember; split it"}
	faultOfNoNames  = &Fault{Reason: "no #Fields line above it names its columns" + otherFormat}
)

// Scan must see all of the file, once and in order. data may be cut anywhere.
func (s *Sections) Scan(data []byte) {
	s.scanned += int64(len(data))
	for len(data) > 0 {
		if len(s.line) == 0 {
			data = s.skipToHash(data)
		}
		if len(data) == 0 {
			return
		}
		part, rest, ended := bytes.Cut(data, []byte("\n"))
		s.line = append(s.line, part[:min(len(part), longestDirective-len(s.line))]...)
		if ended {
			s.add(bytes.TrimRight(s.line, "\r"), s.scanned-int64(len(rest)))
			s.line, s.skips = s.line[:0], false
		}
		data = rest
	}
}

// skipToHash returns data from the first line that opens with #. NULs end a line
// too, and a byte-order mark is left over from joining files.
func (s *Sections) skipToHash(data []byte) []byte {
	for from := 0; ; from++ {
		n := bytes.IndexByte(data[from:], '#')
		if n < 0 {
			s.skips = !opensLine(data[len(data)-1])
			return nil
		}
		from += n
		if from == 0 && !s.skips || from > 0 && opensLine(data[from-1]) {
			return data[from:]
		}
	}
}

// opensLine reports whether a directive may follow the byte. 0xBF ends a byte-order mark.
func opensLine(before byte) bool { return before == '\n' || before == 0 || before == 0xBF }

func (s *Sections) add(line []byte, end int64) {
	if _, ok := cutFieldsDirective(line); !ok {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if n := len(s.changes); s.full > 0 || n > 0 && s.changes[n-1].line == string(line) {
		return
	}
	const perChange = 32
	held, seen := s.lines[string(line)]
	if !seen {
		held = string(line)
		s.lines[held] = held
		s.size += len(line) + 2*perChange
	}
	s.size += perChange
	if s.size > sectionsMemory {
		s.full = end
		return
	}
	s.changes = append(s.changes, change{end, held})
}

// before returns the last directive that ends at or before an offset. As a
// directive is longer than a byte-order mark, the offset may count one or not.
func (s *Sections) before(offset int64) (line string, known bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	i, _ := slices.BinarySearchFunc(s.changes, offset+1, func(c change, offset int64) int { return cmp.Compare(c.end, offset) })
	if i > 0 {
		line = s.changes[i-1].line
	}
	return line, s.full == 0 || offset < s.full
}

// StartAt tells a scanner of a format with Sections where its data starts, among
// the bytes that [Sections.Scan] has seen.
func (s *Scanner) StartAt(offset int64) {
	line, known := s.format.Sections.before(offset)
	s.sections.setNames([]byte(line))
	if !known {
		s.sections.names, s.sections.unnamed = nil, faultOfSections
	}
}

// Forget undoes what Scan has seen, so that it can start again.
func (s *Sections) Forget() { *s = Sections{lines: map[string]string{}} }
