package table

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"

	"github.com/mrbatch/mrbatch/internal/format/jsonl"
	"github.com/mrbatch/mrbatch/internal/format/log"
)

var (
	jsonArray    = lazyPattern(`^\s*\[\s*(\{\s*["}]|\]\s*$|(null\s*,\s*)+\{)`)
	jsonBrackets = lazyPattern(`^\[[ \t\r]*\n`)
	jsonIndented = lazyPattern(`^\s*\{[ \t\r]*\n\s*"`)
	jsonOpening  = lazyPattern(`^\{\s*"([^"\\]|\\.)*"\s*:`)
)

// detectJSON claims a file that opens with a JSON object, or that has some among
// other lines.
func (s *source) detectJSON(head sample) (learner, error) {
	told := s.table.Format == JSONL
	if !told && !s.table.detects() {
		return nil, nil
	}
	content := bytes.TrimLeft(head.text, " \t\r\n\x00")
	if len(content) > 0 && (content[0] == '[' || content[0] == '{') {
		firstLine, _, _ := bytes.Cut(content, []byte("\n"))
		switch {
		case jsonArray().Match(content), jsonIndented().Match(content), content[0] == '{' && ignoresLines(head):
			return s.learnJSONObjects, nil
		case !told && content[0] == '[' && (json.Valid(content) || json.Valid(firstLine) || head.cut && len(firstLine) == len(content) || jsonBrackets().Match(content)):
			return nil, errors.New("it holds JSON arrays of something other than objects; if that is text, give --input-format csv")
		case jsonOpening().Match(firstLine) && !bytes.Contains(firstLine, []byte("}\t")):
			return s.learnJSONLines, nil
		}
	}
	if told {
		return s.learnJSONLines, nil
	}
	if objects := countObjects(head.lines()); objects > 0 && head.isEnough(objects) && objects > log.CountRequests(head.lines()) {
		return s.learnJSONLines, nil
	}
	return nil, nil
}

// linesAboveJSON returns how many lines, such as a comment, come before what opens
// as an array or an indented object does, or 0.
func linesAboveJSON(text []byte) int {
	for above := range firstRows {
		if jsonArray().Match(text) || jsonIndented().Match(text) {
			return above
		}
		_, text, _ = bytes.Cut(text, []byte("\n"))
	}
	return 0
}

// countObjects returns how many lines of text are JSON objects.
func countObjects(text []byte) (objects int) {
	if bytes.IndexByte(text, '{') < 0 {
		return 0
	}
	records := jsonl.NewScanner(nil, nil)
	for records.Reset(text); records.Next(); {
		if records.Fault == jsonl.Sound && bytes.IndexByte(records.Record, ':') >= 0 {
			objects++
		}
	}
	return objects
}

// learnJSONLines sees through prefixes if any of the first lines has one.
func (s *source) learnJSONLines(head sample) error {
	if format := log.PrefixedObjects(head.lines()); format != nil {
		return s.logLearner(format)(head)
	}
	return s.learnJSON(head)
}

// learnJSON settles how the file spells each path. Any record may bring a new
// name, so one that is missing is an error only if the whole file was seen.
func (s *source) learnJSON(head sample) error {
	s.Format, s.reader = JSONL, jsonReader{logLines}
	known := s.jsonPaths(head.lines())
	s.Width, s.everyPath = len(s.Names), known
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
			twin := slices.IndexFunc(known, func(other string) bool { return other != path && sameName(other, path) })
			if twin >= 0 && !s.asksFor(known[twin]) {
				s.notef("its records have both %s and %s; reading only the former, which is blank where it is missing", quote(path), quote(known[twin]))
			}
		case s.table.known[c.name] || len(known) == 0:
		case head.cut:
			s.notef("its first 64 KiB have %s; it is blank where it is missing", unknownColumn(path, known))
		default:
			return errors.New(unknownColumn(path, known) + adviseOnArray(head, path))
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

// asksFor reports whether one of the source's columns has exactly this name.
func (s *source) asksFor(name string) bool {
	return slices.ContainsFunc(s.columns, func(c column) bool { return c.name == name })
}
