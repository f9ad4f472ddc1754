package table

import (
	"fmt"
	"slices"

	"github.com/mrbatch/mrbatch/internal/format/jsonl"
	"github.com/mrbatch/mrbatch/mr"
)

type jsonReader struct{ mr.Framing }

func (jsonReader) newScanner(r *Row) scanner {
	r.json = jsonl.NewScanner(r.source.paths, r.texts)
	return &jsonScanner{row: r, json: r.json}
}

type jsonScanner struct {
	row  *Row
	json *jsonl.Scanner
}

func (s *jsonScanner) reset(chunk []byte) { s.json.Reset(chunk) }

func (s *jsonScanner) next() bool {
	r := s.row
	for !r.failed && s.json.Next() {
		r.raw = s.json.Record
		r.records++
		if s.json.Fault == jsonl.Sound {
			return true
		}
		r.Reject(jsonFault(s.json.Fault))
	}
	return false
}

func jsonFault(fault jsonl.Fault) string {
	switch fault {
	case jsonl.NotObject:
		return "not a JSON object"
	case jsonl.TooDeep:
		return fmt.Sprintf("JSON nested more than %d deep", jsonl.MaxDepth)
	}
	return "not valid JSON"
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
