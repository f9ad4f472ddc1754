package parquet

import (
	"fmt"

	"github.com/mrbatch/mrbatch/internal/query/types"
)

// maxElements bounds a schema, whose elements take a hundred times their bytes in memory.
const maxElements = 1 << 15

// elementSize is about the memory that each takes, beside its name.
const elementSize = 512

// physical is how a leaf's values are stored.
type physical int

const (
	booleanType physical = iota
	int32Type
	int64Type
	int96Type
	floatType
	doubleType
	bytesType
	fixedType
	groupType physical = -1
)

// The values of FieldRepetitionType.
const (
	required = iota
	optional
	repeated
)

// An element is a node of the schema, as the footer has it.
type element struct {
	name       string
	physical   physical
	length     int
	occurrence int
	annotation
	children []*element
}

// A field is a leaf of the schema.
type field struct {
	path       string
	physical   physical
	definition uint32 // the level of a value that is there
	repetition uint32 // the greatest level
	order      order
	demand     Demand // of its largest chunks
	conversion
}

// A shape is how a value is put together from the levels of its leaves.
type shape struct {
	t          types.Type
	definition uint32   // below which it is NULL; a list has elements above it
	repetition uint32   // of a list's later elements
	children   []*shape // none for a leaf, and the element for a list or a map
	first, end int      // its leaves
}

// levels are the greatest of each kind at a node.
type levels struct{ definition, repetition uint32 }

func (f *File) parseSchema(list member) {
	left, next := list.list()
	if left > maxElements {
		fail(fmt.Errorf("its schema has %d fields, and the most is %d", left, maxElements))
	}
	f.hold(left * elementSize)
	var parse func(depth int) *element
	parse = func(depth int) *element {
		if left--; left < 0 || depth > maxDepth {
			damaged("its schema lacks fields, or is nested more than %d deep", maxDepth)
		}
		e, children := parseElement(next)
		f.hold(int64(len(e.name)))
		for range children {
			// A group without leaves stores nothing.
			if child := parse(depth + 1); child.physical != groupType || child.children != nil {
				e.children = append(e.children, child)
			}
		}
		return e
	}
	root := parse(0)
	if left > 0 {
		damaged("its schema has %d fields that belong to no group", left)
	}
	f.shapes = []*shape{}
	for _, e := range root.children {
		s := f.member(e, e.name, levels{})
		f.shapes, f.Columns = append(f.shapes, s), append(f.Columns, types.Field{Name: e.name, Type: s.t})
	}
}

func parseElement(next member) (e *element, children int) {
	e = &element{physical: groupType}
	var logical annotation
	for m := range next.fields() {
		switch m.id {
		case 1:
			e.physical = physical(m.size())
		case 2:
			e.length = int(m.int())
		case 3:
			e.occurrence = int(m.int())
		case 4:
			name, ok := m.bytes(maxName)
			if !ok {
				damaged("the name of a column is longer than %d bytes", maxName)
			}
			e.name = string(name)
		case 5:
			children = m.size()
		case 6:
			e.setConverted(m.int())
		case 7:
			e.scale = m.int()
		case 8:
			e.precision = m.int()
		case 10:
			logical.parse(m)
		}
	}
	if logical.meaning != noMeaning {
		e.annotation = logical
	}
	if children > 0 {
		e.physical = groupType
	}
	return e, children
}

// member returns the shape of a column, or of a group's field. One that is repeated is a list.
func (f *File) member(e *element, path string, at levels) *shape {
	switch e.occurrence {
	case required:
	case optional:
		at.definition++
	case repeated:
		return f.list(at, func(at levels) *shape { return f.value(e, path, at) })
	default:
		damaged("the column %s is neither required, optional nor repeated", path)
	}
	return f.value(e, path, at)
}

func (f *File) list(at levels, element func(levels) *shape) *shape {
	e := element(levels{at.definition + 1, at.repetition + 1})
	return &shape{types.ListOf(e.t), at.definition, at.repetition + 1, []*shape{e}, e.first, e.end}
}

// value returns the shape of one occurrence of e.
func (f *File) value(e *element, path string, at levels) *shape {
	s := &shape{definition: at.definition, first: len(f.leaves)}
	switch {
	case e.children == nil:
		leaf := &field{path: path, physical: e.physical, definition: at.definition, repetition: at.repetition, conversion: e.conversion(path)}
		s.t, f.leaves = leaf.t, append(f.leaves, leaf)
	case (e.meaning == listMeaning || e.meaning == mapMeaning) && len(e.children) == 1 && e.children[0].occurrence == repeated:
		return f.collection(e, path, at)
	default:
		s.t = types.StructOf()
		for _, child := range e.children {
			f.hold(int64(len(path) + len(child.name)))
			m := f.member(child, path+"."+child.name, at)
			s.children, s.t.Fields = append(s.children, m), append(s.t.Fields, types.Field{Name: child.name, Type: m.t})
		}
	}
	s.end = len(f.leaves)
	return s
}

// collection follows LogicalTypes.md, whose rules for old files say when a list's
// repeated field is the element itself. A map without values is a list of its keys.
func (f *File) collection(e *element, path string, at levels) *shape {
	entry := e.children[0]
	wraps := len(entry.children) == 1 && entry.children[0].occurrence != repeated && entry.name != "array" && entry.name != e.name+"_tuple"
	s := f.list(at, func(at levels) *shape {
		if wraps {
			return f.member(entry.children[0], path, at)
		}
		return f.value(entry, path, at)
	})
	if pair := s.children[0]; e.meaning == mapMeaning && len(entry.children) == 2 {
		s.t = types.MapOf(pair.children[0].t, pair.children[1].t)
	}
	return s
}

// TakeBinaryAsText makes VARCHAR of every BLOB, as old writers did not mark text. It is for a File that has not been read yet.
func (f *File) TakeBinaryAsText() {
	var retype func(t *types.Type)
	retype = func(t *types.Type) {
		if t.Kind == types.Blob {
			t.Kind = types.Varchar
		}
		for i := range t.Fields {
			retype(&t.Fields[i].Type)
		}
	}
	for i := range f.Columns {
		retype(&f.Columns[i].Type)
		retype(&f.shapes[i].t)
	}
	for _, leaf := range f.leaves {
		retype(&leaf.t)
	}
}
