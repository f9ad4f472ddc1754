package table

import (
	"bytes"
	"errors"
	"regexp"
	"sync"

	"github.com/mrbatch/mrbatch/mr"
)

// A sample is the start of a file.
type sample struct {
	text []byte
	cut  bool // the file may go on
}

func newSample(head []byte) sample { return sample{head, len(head) >= mr.HeadSize} }

// lines returns the sample without a last line that is cut short, unless there
// is no other.
func (h sample) lines() []byte {
	if end := bytes.LastIndexByte(h.text, '\n'); h.cut && end >= 0 {
		return h.text[:end+1]
	}
	return h.text
}

func endsLinesInCR(text []byte) bool {
	if bytes.IndexByte(text, '\r') < 0 {
		return false
	}
	loneCRs, lineFeeds, quoted := 0, 0, false
	for i, c := range text {
		switch {
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '\n':
			lineFeeds++
		case c == '\r' && i+1 < len(text) && text[i+1] != '\n' && text[i+1] != '\r':
			loneCRs++
		}
	}
	return loneCRs > 0 && loneCRs >= lineFeeds
}

func lazyPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

func (h sample) blank() bool { return len(bytes.TrimLeft(h.text, " \t\r\n\x00")) == 0 }

// isEnough reports whether so many lines of one kind settle the format, even if
// most are something else, such as a stack trace: no table has them by chance.
func (h sample) isEnough(matching int) bool {
	const share = 20
	lines := 0
	for line := range bytes.Lines(h.lines()) {
		if len(bytes.Trim(line, " \t\r\n\x00")) > 0 {
			lines++
		}
	}
	return matching*share >= lines
}

// A detector returns the learner for a file of its format, and nil for any other.
// It heeds the options as well as the text.
type detector func(*source, sample) (learner, error)

// A learner sets the source's Layout and reader. Types are already as the
// columns' suffixes say.
type learner func(sample) error

// detectors are asked in this order. The last claims every file.
var detectors = []detector{
	(*source).detectLog,
	(*source).detectJSON,
	(*source).detectDamagedLog,
	(*source).detectDelimited,
}

// detects reports whether the options leave each file's format open.
func (o *Options) detects() bool { return o.Format == 0 && o.Delimiter == 0 }

// learn works out the file's format, where its columns are, and how it writes values.
func (s *source) learn(head sample) error {
	if head.blank() && !head.cut {
		return nil
	}
	if endsLinesInCR(head.text) {
		return errors.New(`its lines end in a lone CR, as on old Macs; convert it with: tr '\r' '\n'`)
	}
	s.preferWholeNames(head)
	for _, c := range s.columns {
		s.Types = append(s.Types, c.as)
	}
	learnLayout, err := s.detect(head)
	if err != nil {
		return err
	}
	if err := learnLayout(head); err != nil {
		return err
	}
	return s.learnValues(head)
}

func (s *source) detect(head sample) (learn learner, err error) {
	for _, detect := range detectors {
		learn, err = detect(s, head)
		if learn != nil || err != nil {
			break
		}
	}
	return learn, err
}
