package table

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/mrbatch/mrbatch/internal/format/accesslog"
	"github.com/mrbatch/mrbatch/internal/format/clock"
)

// logSettings are the options that say how a log is written.
type logSettings struct{}

// logFlags declares the flags that set them.
func (o *Options) logFlags(*pflag.FlagSet) {}

// detectLog claims a file that the options or its first lines show to be a log.
func (s *source) detectLog(sample) (learner, error) {
	if s.table.Format == Log {
		return s.learnLog, nil
	}
	return nil, nil
}

// detectDamagedLog claims a file that opens with NULs, or that has some requests
// among other lines. It is asked after the JSON formats.
func (s *source) detectDamagedLog(head sample) (learner, error) {
	if !s.table.detects() {
		return nil, nil
	}
	if head.blank() && head.text[0] == 0 && s.logPositions() == nil {
		return s.learnLog, nil
	}
	if requests := countRequests(head.lines()); requests > 0 && head.isEnough(requests) {
		return s.learnLog, nil
	}
	return nil, nil
}

// countRequests returns how many lines of text are from an access log.
func countRequests(text []byte) (requests int) {
	if bytes.IndexByte(text, '[') < 0 {
		return 0
	}
	log := accesslog.NewScanner(clock.New(time.UTC))
	for log.Reset(text); log.Next(); {
		if log.Typical() {
			requests++
		}
	}
	return requests
}

func (s *source) learnLog(head sample) error {
	s.Format, s.reader = Log, logReader{logLines}
	extras := 0
	log := accesslog.NewScanner(clock.New(time.UTC))
	for log.Reset(head.lines()); log.Next(); {
		if log.Timed {
			extras = max(extras, log.Extras())
		}
	}
	s.Names = accesslog.Names(extras)
	s.Width = len(s.Names)
	if err := s.logPositions(); err != nil {
		return err
	}
	for i, position := range s.Positions {
		if position == accesslog.Time && !s.Types[i].IsTime() {
			s.Types[i] = Time
		}
		if position >= s.Width {
			s.notef("no line at its start has %s, which is blank where it is missing", s.columns[i].name)
		}
	}
	return nil
}

func (s *source) logPositions() error {
	const mostExtras = 1000
	names := accesslog.Names(max(s.Width-accesslog.Extra, 0))
	s.Positions = nil
	for i, c := range s.columns {
		position, numbered := c.position()
		if name, _, ok := s.nameInFirstFile(i); ok {
			c.name, numbered = name, false
		}
		if !numbered {
			position = findName(names, c.name)
		}
		if number, ok := strings.CutPrefix(strings.ToLower(c.name), "extra"); ok {
			if n, err := strconv.Atoi(number); err == nil && n > 0 && n <= mostExtras {
				position = accesslog.Extra + n - 1
			}
		}
		if position < 0 || numbered && position >= len(names) {
			return fmt.Errorf("an access log has %s", unknownColumn(c.name, names))
		}
		s.Positions = append(s.Positions, position)
	}
	return nil
}
