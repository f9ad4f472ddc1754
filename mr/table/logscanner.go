package table

import (
	"github.com/mrbatch/mrbatch/internal/format/log"
	"github.com/mrbatch/mrbatch/mr"
)

// logLines ends records at NUL too. A log that was truncated in place opens
// with megabytes of them, which would otherwise be one record over the limit.
var logLines = mr.EndedBy("\n\x00")

type logReader struct {
	format    *log.Format
	options   log.Options
	selection *log.Selection
}

func (l *logReader) guessesYear() bool { return l.format.Yearless && l.options.Year == 0 }

// States asks to see a file in order if its lines can rename its columns.
func (l *logReader) States() int {
	if l.format.Sections != nil {
		return 0
	}
	return 1
}

func (l *logReader) Scan(state int, data []byte) (next, first, last int) {
	if l.format.Sections != nil {
		l.format.Sections.Scan(data)
	}
	return logLines.Scan(state, data)
}

func (l *logReader) newScanner(r *Row) scanner {
	s := &logScanner{row: r, reader: l, offset: -1, log: log.NewScanner(l.format, r.clock, l.options)}
	if r.in == nil && l.format.Sections != nil {
		l.format.Sections.Forget() // Scan was shown only a sample, and has the file still to see
	}
	if s.log.ReadsTime() {
		r.parsedTime, r.parsedPosition = &s.log.Time, l.format.Time
	}
	return s
}

type logScanner struct {
	row      *Row
	reader   *logReader
	log      *log.Scanner
	wholeRow *log.Selection
	offset   int64 // of the chunk in its file
}

func (s *logScanner) reset(chunk []byte) {
	s.log.Reset(chunk)
	if s.row.in == nil || s.reader.format.Sections == nil {
		return
	}
	// One chunk comes in several pieces if comments are cut out of it.
	if offset := s.row.in.Offset(0); offset != s.offset {
		s.offset = offset
		s.log.StartAt(offset - int64(s.row.source.skip))
	}
}

func (s *logScanner) next() bool {
	r := s.row
	for !r.failed && s.log.Next() {
		r.raw = s.log.Record
		r.records++
		fault := s.log.Pick(s.reader.selection, r.texts)
		if fault == nil || s.report(fault) {
			return true
		}
	}
	return false
}

// report reports a fault, and whether the line is still a row.
func (s *logScanner) report(fault *log.Fault) bool {
	r, t := s.row, s.row.source.table
	switch {
	case fault.Extent == log.CutShort && t.Lenient:
	case fault.Extent == log.NextLine, fault.Extent == log.SomeColumns && t.Lenient && !t.Lossless:
		r.Flag(fault.Reason)
	default:
		r.Reject(fault.Reason)
		return false
	}
	return true
}

func (s *logScanner) fields(fields [][]byte) ([][]byte, bool) {
	r, time := s.row, s.reader.format.Time
	if s.wholeRow == nil {
		s.wholeRow = log.SelectFirst(len(fields))
		if s.reader.guessesYear() && time >= 0 {
			r.warn(yearNote)
		}
	}
	fault := s.log.Pick(s.wholeRow, fields)
	if r.parsedTime != nil {
		fields[time] = r.printTime(Time, *r.parsedTime)
	} else if time >= 0 && time < len(fields) {
		if at, ok := r.clock.ParseWritten(fields[time]); ok {
			fields[time] = r.printTime(Time, at)
		}
	}
	if fault == nil || fault.Extent != log.SomeColumns {
		return fields, !s.log.HoldsMore()
	}
	// The first report of a row is the one that is shown, so the cause goes first.
	s.report(fault)
	return fields, false
}
