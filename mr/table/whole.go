package table

import (
	"fmt"
	"slices"

	"github.com/mrbatch/mrbatch/internal/format/jsonl"
)

// Fields returns the text of every column of the row's file, in the order of its
// [Layout]: Width of them, blank where the row has none. Whole is false if the
// row holds more, as a JSON record or a log line may that is unlike the first ones.
// Of Parquet, NULL is nil and an empty string is not.
func (r *Row) Fields() (fields [][]byte, whole bool) {
	width := r.source.Width
	r.fields = slices.Grow(r.fields[:0], width)[:width]
	clear(r.fields)
	r.fields, whole = r.scanner.fields(r.fields)
	return r.fields, whole
}

// A Member is one name and value of a JSON record.
type Member struct {
	Name, Text []byte // without quoting, as [Row.Text] gives them
	Raw        []byte // the value as it was written, quotes included
}

// Members returns the members of a JSON record, in its own order. A row in
// another format has none.
func (r *Row) Members() []Member {
	r.members = r.members[:0]
	if r.json != nil {
		jsonl.EachMember(r.json.Record, func(name, value []byte) {
			if len(r.members) < maxWidth {
				r.members = append(r.members, Member{jsonl.Text(name, &r.scratch), jsonl.Text(value, &r.scratch), value})
			} else if !r.failed {
				r.fail(r.raw, fmt.Errorf("a record of more than %d members cannot be copied", maxWidth))
			}
		})
	}
	return r.members
}
