package rowcopy

import (
	"github.com/mrbatch/mrbatch/internal/format/columnar"
	"github.com/mrbatch/mrbatch/mr/table"
)

// An Origin is one of the [Columns] of a source.
type Origin struct {
	Source *Source
	Column int
}

// From says where one of the output's columns gets its values, so that they
// keep their type in a format that has types. Columns are given in order.
func (f *Form) From(origins ...Origin) {
	if !f.style.typed {
		return
	}
	first := origins[0].Source.Table.First()
	f.origins = append(f.origins, append([]Origin{}, origins...))
	f.hasStrings = append(f.hasStrings, first != nil && (first.Format == table.JSONL || first.Format == table.Parquet))
}

// types has the type of each column on which all files agree, which is known only once all are framed.
func (f *Form) types() []string {
	var types []string
	for _, origins := range f.origins {
		agreed := origins[0].typeName()
		for _, other := range origins[1:] {
			if other.typeName() != agreed {
				agreed = ""
			}
		}
		types = append(types, agreed)
	}
	return types
}

func (o Origin) typeName() string {
	s, at := o.Source, o.Column
	if s.Picked && s.typed != nil {
		at = s.Table.First().Positions[at]
	}
	if at < 0 || at >= len(s.typed) || s.retyped[at].Load() {
		return ""
	}
	return s.typed[at].Type
}

// compareTypes notes the first file's columns to which a later one, which may be text, gives another type.
func (s *Source) compareTypes(later []columnar.Column) {
	for i, column := range s.typed {
		if i >= len(later) || later[i].Name != column.Name || later[i].Type != column.Type {
			s.retyped[i].Store(true)
		}
	}
}

// forEngine makes a field literal unless it is known to be text. A string that has the form of a date is not.
func (f *Form) forEngine(column int, field Field) Field {
	isDate := len(field.text) >= len("2006-01-02") && field.text[4] == '-'
	if field = field.Present(); f.style.typed && len(field.text) > 0 && (!f.hasStrings[column] || isDate) {
		field.kind = literal
	}
	return field
}

func (w *Writer) toEngine(f Field) {
	switch {
	case f.kind != literal:
		w.out.Text(f.text)
	case len(f.text) == 0:
		w.out.BeginText().EndText() // which is empty and not blank, where the two differ
	default:
		w.out.Untyped(f.text)
	}
}
