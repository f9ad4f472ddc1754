package table

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/mrbatch/mrbatch/internal/format/accesslog"
	"github.com/mrbatch/mrbatch/internal/format/clock"
	"github.com/mrbatch/mrbatch/internal/format/jsonl"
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

// learn works out the file's format, and where its columns are.
func (s *source) learn(head sample) (err error) {
	if len(bytes.Trim(head.text, " \t\r\n\x00")) == 0 && !head.cut {
		return nil
	}
	if endsLinesInCR(head.text) {
		return errors.New(`its lines end in a lone CR, as on old Macs; convert it with: tr '\r' '\n'`)
	}
	if s.Format, err = s.detectFormat(head); err != nil {
		return err
	}
	for _, c := range s.columns {
		s.Types = append(s.Types, c.as)
	}
	switch s.Format {
	case JSONL:
		return s.learnJSON(head)
	case Log:
		return s.learnLog(head)
	}
	return s.learnDelimited(head)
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

var (
	jsonArray    = lazyPattern(`^\s*\[\s*(\{\s*["}]|\]\s*$|\n)`)
	jsonIndented = lazyPattern(`^\s*\{[ \t\r]*\n\s*"`)
	jsonOpening  = lazyPattern(`^\{\s*"([^"\\]|\\.)*"\s*:`)
)

func lazyPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

func (s *source) detectFormat(head sample) (Format, error) {
	format := s.table.Format
	if format == 0 && s.table.Delimiter != 0 {
		return CSV, nil
	}
	content := bytes.TrimLeft(head.text, " \t\r\n\x00")
	if len(content) > 0 && (content[0] == '[' || content[0] == '{') && (format == 0 || format == JSONL) {
		firstLine, _, _ := bytes.Cut(content, []byte("\n"))
		switch {
		case jsonArray().Match(content):
			return 0, errors.New("it holds one JSON array, not one object a line; convert it with: jq -c '.[]'")
		case format == 0 && content[0] == '[' && (json.Valid(content) || json.Valid(firstLine) || head.cut && len(firstLine) == len(content)):
			return 0, errors.New("it holds JSON arrays, not one object a line; if that is text, give --input-format csv")
		case jsonIndented().Match(content):
			return 0, errors.New("its JSON objects run over several lines, not one each; convert it with: jq -c '.'")
		case jsonOpening().Match(firstLine) && !bytes.Contains(firstLine, []byte("}\t")):
			return JSONL, nil
		}
	}
	switch {
	case format != 0:
		return format, nil
	case len(content) == 0 && head.text[0] == 0 && s.logPositions() == nil:
		return Log, nil
	case len(content) == 0:
		return 0, errors.New("its first 64 KiB hold no text, so its format is not known; give --input-format")
	}
	return formatOfLines(head.lines()), nil
}

// formatOfLines takes a file for JSON Lines or a log even if most of its lines
// are something else, such as a stack trace: no table has such lines by chance.
func formatOfLines(text []byte) Format {
	const share = 20
	if bytes.IndexByte(text, '{') < 0 && bytes.IndexByte(text, '[') < 0 {
		return CSV
	}
	lines, objects, requests := 0, 0, 0
	records := jsonl.NewScanner(nil, nil)
	for records.Reset(text); records.Next(); lines++ {
		if records.Fault == jsonl.Sound && bytes.IndexByte(records.Record, ':') >= 0 {
			objects++
		}
	}
	if bytes.IndexByte(text, '[') >= 0 {
		log := accesslog.NewScanner(clock.New(time.UTC))
		for log.Reset(text); log.Next(); {
			if log.Typical() {
				requests++
			}
		}
	}
	switch {
	case objects > requests && objects*share >= lines:
		return JSONL
	case requests > 0 && requests*share >= lines:
		return Log
	}
	return CSV
}

func (s *source) learnLog(head sample) error {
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

// learnJSON settles how the file spells each path. Any record may bring a new
// name, so one that is missing is an error only if the whole file was seen.
func (s *source) learnJSON(head sample) error {
	known := s.jsonPaths(head.lines())
	s.Width = len(s.Names)
	if s.table.known == nil {
		s.table.known = map[string]bool{}
	}
	for column, c := range s.columns {
		path := c.name
		if name, _, ok := s.nameInFirstFile(column); ok {
			path = name
		}
		switch i := findName(known, path); {
		case i >= 0:
			path, s.table.known[c.name] = known[i], true
			if twin := slices.IndexFunc(known, func(other string) bool { return other != path && sameName(other, path) }); twin >= 0 {
				s.notef("its records have both %s and %s; reading only the former, which is blank where it is missing", quote(path), quote(known[twin]))
			}
		case s.table.known[c.name] || len(known) == 0:
		case head.cut:
			s.notef("its first 64 KiB have %s; it is blank where it is missing", unknownColumn(path, known))
		default:
			return errors.New(unknownColumn(path, known))
		}
		s.paths = append(s.paths, path)
		s.Positions = append(s.Positions, slices.Index(s.Names, path))
	}
	return nil
}

// jsonPaths sets Names, and returns the paths that the records in text have.
func (s *source) jsonPaths(text []byte) (paths []string) {
	const longestPath = 256
	isPath, isName := map[string]bool{}, map[string]bool{}
	var path, scratch []byte
	var visit func(name, value []byte)
	visit = func(name, value []byte) {
		outer := len(path)
		scratch = scratch[:0]
		path = append(path, jsonl.Text(name, &scratch)...)
		if !isPath[string(path)] {
			paths = append(paths, string(path))
			isPath[string(path)] = true
		}
		if outer == 0 && !isName[string(path)] {
			s.Names = append(s.Names, string(path))
			isName[string(path)] = true
		}
		if value[0] == '{' && len(path) < longestPath {
			path = append(path, '.')
			jsonl.EachMember(value, visit)
		}
		path = path[:outer]
	}
	records := jsonl.NewScanner(nil, nil)
	for records.Reset(text); records.Next(); {
		if records.Fault == jsonl.Sound {
			jsonl.EachMember(records.Record, visit)
		}
	}
	return paths
}
