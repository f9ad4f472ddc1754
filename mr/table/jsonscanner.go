package table

import (
	"fmt"
	"slices"

	"github.com/mrbatch/mrbatch/internal/format/jsonl"
	"github.com/mrbatch/mrbatch/mr"
)

type jsonReader struct{ mr.Framing }

func (jsonReader) newScanner(r *Row) scanner {
	s := &jsonScanner{row: r, json: *jsonl.NewScanner(r.source.paths, r.texts)}
	r.json = &s.json
	return s
}

type jsonScanner struct {
	row  *Row
	json jsonl.Scanner
}

func (s *jsonScanner) reset(chunk []byte) { s.json.Reset(chunk) }

func (s *jsonScanner) next() bool {
	for !s.row.failed && s.json.Next() {
		r, json := s.row, &s.json
		r.raw = json.Record
		r.records++
		if json.Fault == jsonl.Sound {
			return true
		}
		s.reject()
	}
	return false
}

func (s *jsonScanner) reject() {
	switch s.json.Fault {
	case jsonl.NotObject:
		s.row.Reject("not a JSON object")
	case jsonl.TooDeep:
		s.row.Reject(fmt.Sprintf("JSON nested more than %d deep", jsonl.MaxDepth))
	default:
		s.row.Reject("not valid JSON")
	}
}

func (s *jsonScanner) fields(fields [][]byte) ([][]byte, bool) {
	names, next, whole := s.row.source.Names, 0, true
	for _, member := range s.row.Members() {
		if next >= len(names) || names[next] != string(member.Name) {
			next = slices.IndexFunc(names, func(name string) bool { return name == string(member.Name) })
		}
		if next >= 0 {
			fields[next] = member.Text
		}
		whole = whole && (next >= 0 || len(member.Text) == 0)
		next++
	}
	return fields, whole
}
