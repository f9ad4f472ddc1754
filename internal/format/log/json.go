package log

import (
	"bytes"

	"github.com/mrbatch/mrbatch/internal/format/jsonl"
)

// objectFormat finds the JSON object after a line's prefixes, which is its
// column 0. Reading the object is left to the reader of JSON Lines.
func objectFormat() *Format {
	f := newFormat("a log of JSON objects", nil)
	f.JSON, f.misfit.Reason = true, "not a JSON object"
	f.newParser = func(s *Scanner) parser { return &objectParser{s: s} }
	return f
}

// PrefixedObjects returns the format of JSON Lines of which some in head have a
// prefix, already learnt, or nil if none has.
func PrefixedObjects(head []byte) *Format {
	var others []byte
	for line := range bytes.Lines(head) {
		if line[0] != '{' {
			others = append(others, line...)
		}
	}
	f := objectFormat()
	if count(f, others) == 0 {
		return nil
	}
	f.Learn(others)
	return f
}

type objectParser struct {
	s       *Scanner
	objects *jsonl.Scanner
}

func (p *objectParser) parse(line []byte) bool { return len(line) > 0 && line[0] == '{' }
func (p *objectParser) field(int) []byte       { return p.s.body }

// typical leaves plain JSON Lines to their own reader.
func (p *objectParser) typical() bool {
	if len(trimBlanks(p.s.Record[:p.s.prefixLength()])) == 0 || !has(p.s.body, ':') {
		return false
	}
	if p.objects == nil {
		p.objects = jsonl.NewScanner(nil, nil)
	}
	p.objects.Reset(p.s.body)
	return p.objects.Next() && p.objects.Fault == jsonl.Sound
}
