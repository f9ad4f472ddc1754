package table

import (
	"fmt"
	"slices"

	"github.com/mrbatch/mrbatch/internal/format/accesslog"
	"github.com/mrbatch/mrbatch/internal/format/jsonl"
)

// Fields returns the text of every column of the row's file, in the order of its
// [Layout]: Width of them, blank where the row has none. Whole is false if the
// row holds more, as a JSON record or a log line may that is unlike the first ones.
func (r *Row) Fields() (fields [][]byte, whole bool) {
	layout := &r.source.Layout
	r.fields = slices.Grow(r.fields[:0], layout.Width)[:layout.Width]
	clear(r.fields)
	whole = true
	switch {
	case r.csv != nil:
		for i := range min(r.csv.Fields, layout.Width) {
			r.fields[i] = r.csv.Field(i)
		}
		// Only the width of a table with a very long first row is in doubt.
		for i := layout.Width; layout.unbounded && i < min(r.csv.Fields, maxWidth); i++ {
			r.fields = append(r.fields, r.csv.Field(i))
		}
	case r.log != nil:
		for i := range r.fields {
			r.fields[i] = r.log.Field(i)
		}
		r.fields[accesslog.Time] = r.printTime(Time, r.log.Time)
		whole = accesslog.Extra+r.log.Extras() <= layout.Width
	default:
		next := 0
		for _, member := range r.Members() {
			if next >= layout.Width || layout.Names[next] != string(member.Name) {
				next = slices.IndexFunc(layout.Names, func(name string) bool { return name == string(member.Name) })
			}
			if next >= 0 {
				r.fields[next] = member.Text
			}
			whole = whole && (next >= 0 || len(member.Text) == 0)
			next++
		}
	}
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
		jsonl.EachMember(r.raw, func(name, value []byte) {
			if len(r.members) < maxWidth {
				r.members = append(r.members, Member{jsonl.Text(name, &r.scratch), jsonl.Text(value, &r.scratch), value})
			} else if !r.failed {
				r.fail(r.raw, fmt.Errorf("a record of more than %d members cannot be copied", maxWidth))
			}
		})
	}
	return r.members
}
