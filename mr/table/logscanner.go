package table

import (
	"github.com/mrbatch/mrbatch/internal/format/accesslog"
	"github.com/mrbatch/mrbatch/mr"
)

// logLines ends records at NUL too. A log that was truncated in place opens
// with megabytes of them, which would otherwise be one record over the limit.
var logLines = mr.EndedBy("\n\x00")

type logReader struct{ mr.Framing }

func (logReader) newScanner(r *Row) scanner {
	s := &logScanner{row: r, log: accesslog.NewScanner(r.clock)}
	r.parsedTime, r.parsedPosition = &s.log.Time, accesslog.Time
	return s
}

type logScanner struct {
	row *Row
	log *accesslog.Scanner
}

func (s *logScanner) reset(chunk []byte) { s.log.Reset(chunk) }

func (s *logScanner) next() bool {
	r := s.row
	for !r.failed && s.log.Next() {
		r.raw = s.log.Record
		r.records++
		if s.take() {
			return true
		}
	}
	return false
}

// take cuts the columns out of the line, or rejects it.
func (s *logScanner) take() bool {
	r := s.row
	switch {
	case !s.log.Timed:
		r.Reject("not an access log line: it has no time such as [17/May/2015:10:05:03 +0000]")
		return false
	case r.lastPosition > accesslog.Time && !r.source.table.Lenient && !s.log.Whole():
		r.Reject("the line ends before its status")
		return false
	}
	for i, position := range r.source.Positions {
		r.texts[i] = s.log.Field(position)
	}
	if r.lastPosition > accesslog.Time && s.log.RunsOn() {
		r.Flag("two lines have run together, in the first one's bytes; only the first is read")
	}
	return true
}

func (s *logScanner) fields(fields [][]byte) ([][]byte, bool) {
	for i := range fields {
		fields[i] = s.log.Field(i)
	}
	fields[accesslog.Time] = s.row.printTime(Time, s.log.Time)
	return fields, accesslog.Extra+s.log.Extras() <= len(fields)
}
