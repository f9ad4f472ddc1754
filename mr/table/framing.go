package table

import (
	"github.com/mrbatch/mrbatch/internal/format/delimited"
	"github.com/mrbatch/mrbatch/mr"
)

// logLines ends records at NUL too. A log that was truncated in place opens
// with megabytes of them, which would otherwise be one record over the limit.
var logLines = mr.EndedBy("\n\x00")

func (s *source) Skip() int { return s.skip }

func (s *source) States() int {
	if s.dialect.Quoted {
		return delimited.States
	}
	return 1
}

func (s *source) Scan(state int, data []byte) (next, first, last int) {
	switch {
	case s.dialect.Quoted:
		return s.dialect.Scan(state, data)
	case s.Format == Log || s.Format == JSONL:
		return logLines.Scan(state, data)
	}
	return mr.Lines.Scan(state, data)
}
