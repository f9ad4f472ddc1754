package log

import (
	"bytes"
	"slices"
)

// sampleLines is about how many of a file's first lines are tried in each format.
const sampleLines = 64

// share is one in how many lines must have a format that no table has by chance.
// The others may be anything, such as a stack trace.
const share = 20

// Hints are what a job says about the file that it reads.
type Hints struct {
	// Names are the columns that it asks for by name. Where a file can be read in
	// two ways, as syslog or as the access log inside that, they decide.
	Names []string
	// Positions is set if it asks for columns, and only by position. Text that is
	// not unmistakably a log is then left to be read as a table.
	Positions bool
	// Certain is set if the file is known to be a log.
	Certain bool
}

// A candidate is a format, and how many lines of the sample have it.
type candidate struct {
	format *Format
	lines  int
}

// Detect returns the format of the file that opens with head, already learnt, or
// nil if it is no log.
func Detect(head []byte, hints Hints) *Format {
	if hasSections(head) {
		f := sectionFormat()
		f.Learn(head)
		return f
	}
	if !has(head, ' ') && !has(head, '=') {
		return nil
	}
	candidates := findCandidates(head, hints)
	for _, c := range candidates {
		c.format.Learn(head)
	}
	return choose(candidates, hints)
}

// hasSections reports whether a #Fields line is among the comments that open head.
func hasSections(head []byte) bool {
	for line := range bytes.Lines(head) {
		line = bytes.Trim(line, "\x00\r\n")
		if names, ok := cutFieldsDirective(line); ok {
			// With commas between the names, it is the header of a CSV file.
			return len(names) > 0 && !has(names, ',')
		}
		if len(trimBlanks(line)) > 0 && line[0] != '#' {
			break
		}
	}
	return false
}

// findCandidates returns the formats that head may have, the more particular first.
func findCandidates(head []byte, hints Hints) (candidates []candidate) {
	sample, requests, lines := takeSample(head)
	consider := func(f *Format, percent int) {
		if n := count(f, sample); n > 0 && 100*n >= percent*lines {
			candidates = append(candidates, candidate{f.Copy(), n})
		}
	}
	if mayBeKnown(sample) {
		for _, f := range compiledFormats() {
			consider(f, 100/share)
		}
	}
	requests += count(Combined(), sample)
	if 2*requests > lines || hasEnoughRequests(head) {
		candidates = append(candidates, candidate{Combined(), requests})
	}
	if opensWithHeader(head, hints.Names) {
		// A table may have a log's lines in one of its columns.
		return slices.DeleteFunc(candidates, func(c candidate) bool { return !hints.Certain && !c.format.HasAll(hints.Names) })
	}
	if hints.Positions && !hints.Certain {
		return candidates
	}
	// A job that names no column can read any text, and gains little from a guess.
	least := 0
	if len(hints.Names) == 0 && !hints.Certain {
		least = 90
	}
	consider(objectFormat(), max(100/share, least))
	consider(logfmtFormat(), max(50, least))
	consider(syslogFormat(), max(25, least))
	if len(candidates) == 0 && len(hints.Names) > 0 && Combined().HasAll(hints.Names) && 2*countLines(Combined(), sample, resemblesRequest) > lines {
		candidates = append(candidates, candidate{Combined(), lines})
	}
	return candidates
}

// takeSample looks at head's first lines, and at some that are spread over the
// rest. It returns those that need a closer look, how many others are plainly
// Combined, and how many there were in all.
func takeSample(head []byte) (sample []byte, requests, lines int) {
	s := newProbe(Combined())
	for at := 0; at < len(head); {
		line, _, _ := bytes.Cut(head[at:], []byte("\n"))
		at += len(line) + 1
		for s.Reset(line); s.Next(); lines++ {
			switch {
			case s.fits && s.combined.isNoOther():
				requests++
			case has(s.Record, ' ') || has(s.Record, '='): // which many a table's rows lack
				sample = append(append(sample, s.Record...), '\n')
			}
		}
		if lines >= sampleLines/2 {
			at = min(at+2*len(head)/sampleLines, len(head))
			passed, _, _ := bytes.Cut(head[at:], []byte("\n"))
			at += len(passed) + 1
		}
	}
	return sample, requests, lines
}

func hasEnoughRequests(head []byte) bool {
	requests, lines := CountRequests(head), 0
	if requests == 0 {
		return false
	}
	s := newProbe(Combined())
	for s.Reset(head); s.Next(); {
		lines++
	}
	return requests*share >= lines
}

// count returns how many lines of text are plainly in a format.
func count(f *Format, text []byte) int {
	return countLines(f, text, func(s *Scanner) bool {
		p, judges := s.parser.(interface{ typical() bool })
		return !judges || p.typical()
	})
}

func resemblesRequest(s *Scanner) bool { return s.combined.resembles() }

func countLines(f *Format, text []byte, counts func(*Scanner) bool) (lines int) {
	if len(text) == 0 {
		return 0
	}
	s := newProbe(f)
	for s.Reset(text); s.Next(); {
		if s.fits && counts(s) {
			lines++
		}
	}
	return lines
}

// CountRequests returns how many lines of text are from an access log.
func CountRequests(text []byte) int {
	if !has(text, '[') {
		return 0
	}
	return count(Combined(), text)
}

// opensWithHeader reports whether the first line is a table's header with these names.
func opensWithHeader(head []byte, names []string) bool {
	first, _, _ := bytes.Cut(bytes.TrimSpace(head), []byte("\n"))
	fields := bytes.FieldsFunc(first, func(c rune) bool { return c == ',' || c == ';' || c == '\t' || c == '|' })
	return len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool {
		return !slices.ContainsFunc(fields, func(field []byte) bool { return bytes.EqualFold(bytes.Trim(field, "\" \r"), []byte(name)) })
	})
}

// choose takes the candidate that has the job's columns, and then the most lines.
// A format that merely contains another, as syslog does, needs twice as many.
func choose(candidates []candidate, hints Hints) *Format {
	var best *candidate
	for i := range candidates {
		if c := &candidates[i]; best == nil || c.beats(best, hints) {
			best = c
		}
	}
	if best == nil {
		return nil
	}
	return best.format
}

// beats compares a candidate with a more particular one.
func (c *candidate) beats(earlier *candidate, hints Hints) bool {
	has, earlierHas := c.format.HasAll(hints.Names), earlier.format.HasAll(hints.Names)
	switch {
	case c.format.extras && earlier.format.Title == ingressTitle:
		// The ingress's lines are Combined ones too, and so they are read for a job
		// that needs no more.
		return has && (len(hints.Names) > 0 || hints.Positions || c.lines > earlier.lines)
	case c.format.extras && c.lines <= 2*earlier.lines:
		return false // they only pass for Combined lines
	case has != earlierHas:
		return has
	case c.format.Title == syslogTitle && has && len(hints.Names) > 0 && slices.ContainsFunc(hints.Names, fromPrefix(earlier.format)):
		return true
	}
	return c.lines > 2*earlier.lines
}

// fromPrefix reports the names that a format has only from its lines' prefixes.
func fromPrefix(f *Format) func(string) bool {
	return func(name string) bool {
		column, _ := f.Column(name)
		return column < None
	}
}
