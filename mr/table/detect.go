package table

import (
	"bytes"
	"regexp"
	"sync"

	"github.com/mrbatch/mrbatch/mr"
)

// A sample is the start of a file.
type sample struct {
	text []byte
	cut  bool // the file may go on
}

func newSample(head []byte) sample { return sample{head, len(head) > 0 && len(head)%mr.HeadSize == 0} }

// lines returns the sample without a last line that is cut short, unless there
// is no other.
func (h sample) lines() []byte {
	if end := bytes.LastIndexByte(h.text, '\n'); h.cut && end >= 0 {
		return h.text[:end+1]
	}
	return h.text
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

// learn works out which of the file's lines hold its table, and then all else.
func (s *source) learn(head sample) error {
	written, loneCR := head.text, endsLinesInCR(head.text)
	if loneCR {
		head.text = appendWithLF(nil, head.text)
	}
	start, err := s.passLinesAbove(head)
	if err != nil {
		return err
	}
	if err := s.learnTable(sample{head.text[start:], head.cut}); err != nil {
		return err
	}
	s.skip += start
	if comment := s.table.Comment; comment != "" && !s.isDelimited() {
		s.reader = commentReader{s.reader, []byte(comment)}
	}
	if loneCR {
		s.reader = crReader{s.reader}
		copy(s.Header, written[s.skip-len(s.Header):])
	}
	return nil
}

// learnTable works out the format, where the columns are, and how values are written.
func (s *source) learnTable(head sample) error {
	if head.blank() && !head.cut {
		return nil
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

// A shortHead is an error that a longer head may put right.
type shortHead struct{ error }

func (shortHead) Is(target error) bool { return target == mr.ErrShortHead }
