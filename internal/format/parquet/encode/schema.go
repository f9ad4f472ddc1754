package encode

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mrbatch/mrbatch/internal/query/types"
)

// physical is one of Parquet's types of stored value.
type physical int

const (
	boolean    physical = 0
	int32s     physical = 1
	int64s     physical = 2
	float32s   physical = 4
	float64s   physical = 5
	byteArray  physical = 6
	fixedArray physical = 7
)

// The repetitions of a field.
const (
	required = iota
	optional
	repeated
)

// A Schema is the columns of a file.
type Schema struct {
	columns []*node
	leaves  []*node
}

// A node is a column, or a part of a nested one. All may be NULL but a map's keys and entries.
type node struct {
	name       string
	path       []string
	of         types.Type
	repetition int
	children   []*node // a list has its element here; the repeated group between is implied
	first, end int     // its leaves
	defined    byte    // the definition level of a value that is not NULL
	depth      byte    // the lists that it lies in

	// Only of a leaf:
	physical physical
	width    int // of a stored value, or 0 if that varies
}

// NewSchema returns the schema of such columns. Names that repeat are numbered.
func NewSchema(columns []types.Field) (*Schema, error) {
	s := &Schema{}
	root := &node{}
	if err := s.addFields(root, columns); err != nil {
		return nil, err
	}
	s.columns = root.children
	return s, nil
}

// Leaves is the number of columns that the file stores, once nested ones are taken apart.
func (s *Schema) Leaves() int { return len(s.leaves) }

func (s *Schema) addFields(parent *node, fields []types.Field) error {
	taken := make(map[string]bool, len(fields)) // most readers ignore case
	for i, field := range fields {
		name := strings.ToValidUTF8(field.Name, "\ufffd")
		if name == "" {
			name = "c" + strconv.Itoa(i+1)
		}
		free := name
		for n := 1; taken[strings.ToLower(free)]; n++ {
			free = name + "_" + strconv.Itoa(n)
		}
		taken[strings.ToLower(free)] = true
		if err := s.add(parent, field.Type, optional, free); err != nil {
			return err
		}
	}
	return nil
}

func (s *Schema) add(parent *node, of types.Type, repetition int, path ...string) (err error) {
	n := &node{
		name: path[len(path)-1], path: slices.Concat(parent.path, path), of: of, repetition: repetition,
		first: len(s.leaves), defined: parent.defined, depth: parent.depth,
	}
	if parent.isList() {
		n.defined, n.depth = n.defined+1, n.depth+1
	}
	if repetition == optional {
		n.defined++
	}
	parent.children = append(parent.children, n)
	switch {
	case n.defined > math.MaxInt8:
		return fmt.Errorf("the column %s is nested too deeply for Parquet", n.path[0])
	case of.Kind == types.List:
		err = s.add(n, of.Elem(), optional, "list", "element")
	case of.Kind == types.Map:
		err = s.add(n, of.Elem(), repeated, "key_value")
	case repetition == repeated:
		if err = s.add(n, of.Fields[0].Type, required, "key"); err == nil {
			err = s.add(n, of.Fields[1].Type, optional, "value")
		}
	case of.Kind == types.Struct && len(of.Fields) == 0:
		return fmt.Errorf("the column %s has a struct without fields, which Parquet cannot hold", n.path[0])
	case of.Kind == types.Struct:
		err = s.addFields(n, of.Fields)
	default:
		n.physical, n.width = storage(of)
		s.leaves = append(s.leaves, n)
	}
	n.end = len(s.leaves)
	return err
}

func (n *node) isList() bool { return n.of.Kind == types.List || n.of.Kind == types.Map }

// inWords reports whether a block holds each of a leaf's values in eight bytes.
func (n *node) inWords() bool { return n.physical < byteArray }

func (n *node) isText() bool { return n.of.Kind == types.Varchar || n.of.Kind == types.JSON }

func (n *node) title() string { return strings.Join(n.path, ".") }

func storage(of types.Type) (_ physical, width int) {
	switch of.Kind {
	case types.Boolean:
		return boolean, 1
	case types.Null, types.TinyInt, types.SmallInt, types.Integer, types.UTinyInt, types.USmallInt, types.UInteger, types.Date:
		return int32s, 4
	case types.Float:
		return float32s, 4
	case types.Double:
		return float64s, 8
	case types.Varchar, types.Blob, types.JSON:
		return byteArray, 0
	case types.HugeInt, types.UUID:
		return fixedArray, 16
	case types.Interval:
		return fixedArray, 12
	case types.Decimal:
		if of.Precision <= 9 {
			return int32s, 4
		} else if of.Precision > 18 {
			return fixedArray, 16
		}
	}
	return int64s, 8
}

// encode adds the field of the footer that has the schema. A leaf of text that is binary is left bare.
func (s *Schema) encode(t *thrift, binary []bool) {
	t.list(2, thriftStruct, 1+countElements(s.columns))
	t.object(func() {
		t.string(4, "schema")
		t.int32(5, len(s.columns))
	})
	for _, column := range s.columns {
		column.encode(t, binary)
	}
}

func countElements(nodes []*node) (count int) {
	for _, n := range nodes {
		count += 1 + countElements(n.children)
		if n.of.Kind == types.List {
			count++
		}
	}
	return count
}

func (n *node) encode(t *thrift, binary []bool) {
	t.object(func() {
		if n.children == nil {
			t.int32(1, int(n.physical))
		}
		if n.physical == fixedArray {
			t.int32(2, n.width)
		}
		t.int32(3, n.repetition)
		t.string(4, n.name)
		if n.children != nil {
			t.int32(5, len(n.children))
		}
		if !n.isText() || !binary[n.first] {
			annotate(t, n.of)
		}
	})
	if n.of.Kind == types.List {
		t.object(func() {
			t.int32(3, repeated)
			t.string(4, "list")
			t.int32(5, 1)
		})
	}
	for _, child := range n.children {
		child.encode(t, binary)
	}
}

// annotate adds a SchemaElement's LogicalType, and for older readers its ConvertedType.
func annotate(t *thrift, of types.Type) {
	const none, micros, nanos = -1, 2, 3
	both := func(converted, logical int, fields func()) {
		if converted != none {
			t.int32(6, converted)
		}
		t.member(10, func() { t.member(logical, fields) })
	}
	clock := func(utc bool, unit int) func() {
		return func() {
			t.bool(1, utc)
			t.member(2, func() { t.member(unit, nil) })
		}
	}
	integer := func(converted int, size types.Kind, signed bool) {
		both(converted+int(size), 10, func() {
			t.byte(1, 8<<size)
			t.bool(2, signed)
		})
	}
	switch of.Kind {
	case types.Varchar:
		both(0, 1, nil)
	case types.Map:
		both(1, 2, nil)
	case types.List:
		both(3, 3, nil)
	case types.HugeInt:
		annotate(t, types.DecimalOf(types.MaxPrecision, 0))
	case types.Decimal:
		t.int32(6, 5)
		t.int32(7, int(of.Scale))
		t.int32(8, int(of.Precision))
		both(none, 5, func() {
			t.int32(1, int(of.Scale))
			t.int32(2, int(of.Precision))
		})
	case types.Date:
		both(6, 6, nil)
	case types.Time:
		both(8, 7, clock(false, micros))
	case types.Timestamp, types.TimestampTZ:
		both(10, 8, clock(of.Kind == types.TimestampTZ, micros))
	case types.TimestampNS:
		both(none, 8, clock(false, nanos))
	case types.UTinyInt, types.USmallInt, types.UInteger, types.UBigInt:
		integer(11, of.Kind-types.UTinyInt, false)
	case types.TinyInt, types.SmallInt:
		integer(15, of.Kind-types.TinyInt, true)
	case types.JSON:
		both(19, 12, nil)
	case types.UUID:
		both(none, 14, nil)
	case types.Interval:
		t.int32(6, 21)
	}
}
