package table

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/mrbatch/mrbatch/internal/format/jsonl"
)

// ignoresLines reports whether more of the head is good JSON if objects are told
// by their braces than if each line is one.
func ignoresLines(head sample) bool {
	text := head.lines()
	lines, inLines := jsonl.NewScanner(nil, nil), 0
	for lines.Reset(text); lines.Next(); {
		if lines.Fault != jsonl.Sound {
			continue
		}
		// Lines are read in parallel, and a broken one spoils no other.
		if inLines += len(lines.Record); inLines > len(text)/2 {
			return false
		}
	}
	var objects jsonl.Objects
	inObjects, afterText := 0, false
	for objects.Reset(text); objects.Next(); {
		if objects.Written[0] != '{' && inObjects > 0 && inLines == 0 {
			return false // such as a table whose first column is JSON
		}
		lines.Reset(objects.Line())
		if lines.Next() && lines.Fault == jsonl.Sound && !afterText {
			inObjects += len(objects.Written)
		}
		afterText = objects.Written[0] != '{' // as in a log's line that ends with an object
	}
	return inObjects > max(inLines, len(text)/2) && !bytes.Contains(text, []byte("}\t{"))
}

// learnJSONObjects reads JSON that is in an array, or indented.
func (s *source) learnJSONObjects(head sample) error {
	lines := sample{cut: head.cut}
	var objects jsonl.Objects
	for objects.Reset(head.text); objects.Next() && !objects.Unclosed; {
		lines.text = append(append(lines.text, bytes.TrimRight(objects.Line(), "\n")...), '\n')
	}
	if len(lines.text) == 0 && head.cut {
		return shortHead{errors.New("its first JSON object is too long for a row; if it holds the rows in an array, take them out with: jq -c '.NAME[]'")}
	}
	if err := s.learnJSON(lines); err != nil {
		return err
	}
	s.objects = &objectReader{inArray: bytes.HasPrefix(bytes.TrimSpace(head.text), []byte("["))}
	s.reader = s.objects
	return nil
}

// adviseOnArray ends the complaint about a name that the first record has inside an array.
func adviseOnArray(head sample, name string) (advice string) {
	records := jsonl.NewScanner(nil, nil)
	if records.Reset(head.text); !records.Next() || records.Fault != jsonl.Sound {
		return ""
	}
	jsonl.EachMember(records.Record, func(member, value []byte) {
		if value[0] == '[' && bytes.Contains(value, []byte(`"`+name+`"`)) {
			advice = fmt.Sprintf("; if the rows are in the array %s, take them out with: jq -c '.NAME[]'", quote(string(member[1:len(member)-1])))
		}
	})
	return advice
}

// An objectReader tells JSON objects by their braces. Their depth has no bound,
// so the file is framed in one pass, and only parsed in parallel.
type objectReader struct {
	inArray bool
	closed  bool // what has been scanned ends in a bracket
}

func (*objectReader) States() int { return 0 }

func (o *objectReader) Scan(state int, data []byte) (next, first, last int) {
	if text := bytes.TrimRight(data, " \t\r\n\x00"); len(text) > 0 {
		o.closed = text[len(text)-1] == ']'
	}
	return jsonl.ScanObjects(state, data)
}

// Unfinished gives the engine a warning, if there is one, once it has scanned the whole file.
func (s *source) Unfinished() string {
	if s.objects == nil || !s.objects.inArray || s.objects.closed || s.table.Comment != "" {
		return ""
	}
	return "it does not end with the ] of its JSON array, so it may be cut short"
}

func (*objectReader) newScanner(r *Row) scanner {
	s := &objectScanner{scanner: jsonReader{}.newScanner(r), row: r}
	r.written = func([]byte) []byte { return s.objects.Written }
	return s
}

// An objectScanner hands the scanner of JSON Lines one object at a time.
type objectScanner struct {
	scanner
	row     *Row
	objects jsonl.Objects
}

func (s *objectScanner) reset(chunk []byte) { s.objects.Reset(chunk) }

func (s *objectScanner) next() bool {
	r := s.row
	for !r.failed && s.objects.Next() {
		if s.objects.Unclosed && bytes.IndexByte(s.objects.Written, '}') >= 0 {
			// It may have swallowed the rest of the file, which is more than one bad record.
			r.fail(s.objects.Written, errors.New("a JSON object opens here and never closes"))
			return false
		}
		s.scanner.reset(s.objects.Line())
		if s.scanner.next() {
			return true
		}
	}
	return false
}
