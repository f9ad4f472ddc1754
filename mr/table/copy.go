package table

import (
	"strings"

	"github.com/mrbatch/mrbatch/internal/format/jsonl"
)

// SameSyntax reports whether a row that is copied from one file to the other
// would be cut into the same fields there.
func (l *Layout) SameSyntax(other *Layout) bool {
	return l.Format == other.Format && l.dialect == other.dialect
}

// Plain reports whether [Row.Raw] is just what [Layout.AppendField] would make of
// the row's fields with delimiters between them, so that a copy can skip that work.
func (r *Row) Plain() bool {
	s := r.source
	if r.csv == nil || r.csv.Fields != s.Width || s.dialect.Padded || s.dialect.Escape != 0 || s.dialect.Delimiter != s.Delimiter {
		return false
	}
	return !r.csv.HasQuoteOrCR()
}

// JSON returns column i of a JSON record as it was written, which tells 5 from
// "5". It is nil for a missing member, and in other formats but Parquet.
func (r *Row) JSON(i int) []byte {
	if r.parquet != nil {
		start := len(r.scratch)
		r.scratch = appendJSON(r.scratch, r.parquet.picked[i], r.texts[i])
		return r.scratch[start:]
	}
	if r.json == nil {
		return nil
	}
	return r.findJSON(r.json.Record, r.source.paths[i], nil)
}

// findJSON returns the last value at path, or else found.
func (r *Row) findJSON(object []byte, path string, found []byte) []byte {
	jsonl.EachMember(object, func(rawName, value []byte) {
		name := jsonl.Text(rawName, &r.scratch)
		if len(name) > len(path) || path[:len(name)] != string(name) {
			return
		}
		if rest := path[len(name):]; rest == "" {
			found = value
		} else if inner, ok := strings.CutPrefix(rest, "."); ok && value[0] == '{' {
			found = r.findJSON(value, inner, found)
		}
	})
	return found
}
