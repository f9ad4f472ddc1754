package table

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/mrbatch/mrbatch/internal/format/log"
)

// detectLog claims a file that the options say is a log.
func (s *source) detectLog(head sample) (learner, error) {
	given := s.table.log.format
	switch {
	case given != nil && (s.table.Delimiter != 0 || s.table.Format != 0 && s.table.Format != Log):
		return nil, errors.New("--log-format and --pattern say how lines are cut, so leave out --input-format and --delimiter")
	case given != nil:
		format := given.Copy()
		format.Learn(head.lines())
		return s.logLearner(format), nil
	case s.table.Format == Fields:
		return s.learnFields, nil
	case s.table.Format != Log:
		return nil, nil
	}
	format := log.Detect(head.lines(), s.logHints())
	if format == nil {
		format = log.Combined()
		format.Learn(head.lines())
	}
	return s.logLearner(format), nil
}

// detectDamagedLog claims a file whose first lines show it to be a log, even if
// most are something else, or that opens with NULs. It is asked after the JSON formats.
func (s *source) detectDamagedLog(head sample) (learner, error) {
	if !s.table.detects() {
		return nil, nil
	}
	format := log.Detect(head.lines(), s.logHints())
	if head.blank() && head.text[0] == 0 && log.Combined().HasAll(s.logHints().Names) {
		format = log.Combined()
	}
	if format == nil {
		return nil, nil
	}
	return s.logLearner(format), nil
}

func (s *source) logHints() log.Hints {
	hints := log.Hints{Certain: s.table.Format == Log}
	for i := range s.columns {
		if name, named := s.logColumnName(i); named {
			hints.Names = append(hints.Names, name)
		}
	}
	hints.Positions = len(hints.Names) == 0 && len(s.columns) > 0
	return hints
}

// logColumnName returns the name of column i, unless it has only a position.
func (s *source) logColumnName(i int) (name string, named bool) {
	if name, _, ok := s.nameInFirstFile(i); ok {
		return name, true
	}
	_, numbered := s.columns[i].position()
	return s.columns[i].name, !numbered
}

func (s *source) logLearner(format *log.Format) learner {
	return func(head sample) error {
		settings := s.table.log
		reader := &logReader{format: format, options: log.Options{Unescape: settings.unescape, Year: settings.year, Now: time.Now()}}
		if format.JSON {
			return s.learnPrefixedJSON(head, reader)
		}
		s.Format, s.Names, s.Width, s.reader = Log, format.Names, len(format.Names), reader
		columns := make([]int, len(s.columns))
		for i := range columns {
			column, err := s.logColumn(format, i, head)
			if err != nil {
				return err
			}
			columns[i] = column
			if column < 0 || column >= s.Width && !format.IsLateExtra(column) {
				column = -1
			}
			s.Positions = append(s.Positions, column)
		}
		s.selectLogColumns(reader, columns)
		return nil
	}
}

// selectLogColumns tells the reader what to pick. A log's time needs no suffix.
func (s *source) selectLogColumns(reader *logReader, columns []int) {
	reader.selection = log.Select(columns)
	if reader.format.Time == log.None || !slices.Contains(columns, reader.format.Time) {
		return
	}
	for i, column := range columns {
		if column == reader.format.Time && !s.Types[i].IsTime() {
			s.Types[i] = Time
		}
	}
	if reader.guessesYear() {
		s.notef(yearNote)
	}
}

const yearNote = "its times have no year, and are taken to lie in the past twelve months; --log-year gives another"

// logColumn returns the format's number for column i.
func (s *source) logColumn(format *log.Format, i int, head sample) (int, error) {
	name, named := s.logColumnName(i)
	if position, _ := s.columns[i].position(); !named && position < s.Width {
		return position, nil
	}
	column, ok := format.Column(name)
	if ok && format.IsLateExtra(column) {
		s.notef("no line at its start has %s, which is blank where it is missing", name)
	}
	if s.table.known == nil {
		s.table.known = map[string]bool{}
	}
	if ok {
		s.table.known[name] = true
		return column, nil
	}
	missing := unknownColumn(name, slices.Concat(format.Names, format.OtherColumns()))
	// As in JSON Lines, a later line or another file may have what these lines lack.
	if named && (head.cut || s.table.known[name]) {
		if column, ok := format.Add(name); ok {
			if !s.table.known[name] {
				s.notef("its first 64 KiB have %s; it is blank where it is missing", missing)
			}
			return column, nil
		}
	}
	// A job that counts requests by their outcome counts those without one, too.
	if name == "status" && s.table.Format == Log && s.table.Lenient {
		s.notef("%s has no status", format.Title)
		return log.None, nil
	}
	return 0, fmt.Errorf("%s has %s%s", format.Title, missing, format.Advice)
}
