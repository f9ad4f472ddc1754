package expr

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mrbatch/mrbatch/internal/query/types"
)

func listFunctions() []function {
	const same = "list LIST -> LIST"
	const numbers = "start BIGINT, stop BIGINT?, step BIGINT? -> BIGINT[]"
	members := builtResult(func(c *call) {
		for k := range c.args {
			c.element(c.value(k))
		}
	}).with(seesNulls)
	return []function{
		{"list_value list_pack", "value ANY?... -> LIST", "A list, also written `[a, b]`.", "[1, 2.5, NULL]", members.bound(bindList)},
		{"row", "value ANY... -> STRUCT", "A struct without names. `{'a': 1}` makes one with names.", "row(1, 'a')", members.bound(func(e *Expr) (*Expr, error) {
			e.Type = types.StructOf()
			for _, arg := range e.Args {
				e.Type.Fields = append(e.Type.Fields, types.Field{Type: arg.Type})
			}
			return e, nil
		})},
		{"array_extract list_extract list_element", "list LIST, index BIGINT -> ANY", "`list[index]`: from 1, or from the end if negative; NULL if there is none.", "[10, 20, 30][-1]", valueResult(elementAt).with(total).bound(likeElement)},
		{"array_extract list_extract", "text VARCHAR, index BIGINT -> VARCHAR", "`text[index]`: one character.", "array_extract('abc', 2)", partResult(func(c *call) string { return substring(c.str(0), c.int(1), 1) }).with(total)},
		{"struct_extract array_extract", "struct STRUCT, field ANY -> ANY", "`struct.field`.", "struct_extract({'a': 1, 'b': 'x'}, 'b')", valueResult(elementAt).with(total).bound(bindField)},
		{"array_slice list_slice", "list LIST, first BIGINT, last BIGINT -> LIST", "`list[first:last]`.", "list_slice([1, 2, 3, 4], 2, -2)", builtResult(func(c *call) {
			from, to := sliceBounds(c, listLength(c))
			for i, e := range c.value(0).Elements() {
				if int64(i) >= from && int64(i) < to {
					c.element(e)
				}
			}
		}).with(total).bound(likeFirst)},
		{"array_slice list_slice", "text VARCHAR, first BIGINT, last BIGINT -> VARCHAR", "`text[first:last]`.", "array_slice('batch', 2, 4)", partResult(func(c *call) string {
			from, to := sliceBounds(c, characters(c.str(0)))
			return substring(c.str(0), from+1, max(to-from, 0))
		}).with(total)},
		{"len length array_length", "list LIST -> BIGINT", "The number of elements.", "len([1, NULL])", intResult(listLength).with(total)},
		{"string_split str_split split string_to_array", "text VARCHAR, separator VARCHAR -> VARCHAR[]", "The parts between separators.", "string_split('a,b,,c', ',')", builtResult(func(c *call) {
			for part := range strings.SplitSeq(c.str(0), c.str(1)) {
				c.element(types.TextValue(part))
			}
			if len(c.buf) == 0 {
				c.element(types.TextValue(""))
			}
		})},
		{"array_to_string", "list LIST, separator VARCHAR -> VARCHAR", "The elements that are not NULL, joined.", "array_to_string([1, 2], '+')", builtResult(func(c *call) {
			separator := ""
			for _, e := range c.value(0).Elements() {
				if !e.Null {
					c.write(separator)
					c.buf, separator = types.AppendText(c.buf, e, c.zone()), c.str(1)
				}
			}
		})},
		{"list_contains array_contains list_has array_has contains", "list LIST, value ANY -> BOOLEAN", "Whether the list has the value.", "list_contains([1, 2], 2)", boolResult(func(c *call) bool { return position(c) > 0 }).with(total).bound(bindElement)},
		{"list_position list_indexof array_position", "list LIST, value ANY -> INTEGER", "Where the value first is, or NULL.", "list_position(['a', 'b'], 'b')", intResult(func(c *call) int64 {
			at := position(c)
			if at == 0 {
				c.null()
			}
			return at
		}).with(total | seesNulls).bound(bindElement)},
		{"list_concat list_cat array_concat array_cat", "list LIST... -> LIST", "The lists joined.", "list_concat([1], [2, 3])", builtResult(concat).with(seesNulls).bound(unified)},
		{"list_append array_append", "list LIST, value ANY -> LIST", "With one more element.", "list_append([1], 2)", macro(func(args []*Expr) (*Expr, error) {
			last, err := Call("list_value", args[1])
			if err != nil {
				return nil, err
			}
			return Call("list_concat", args[0], last)
		})},
		{"list_sort array_sort", same, "In ascending order, with NULLs last.", "list_sort([3, NULL, 1])", sortedList(false)},
		{"list_reverse array_reverse", same, "Backward.", "list_reverse([1, 2, 3])", builtResult(reverseList).with(total).bound(likeFirst)},
		{"list_distinct array_distinct", same, "Without repeats or NULLs, in ascending order.", "list_distinct([2, 2, NULL])", sortedList(true)},
		{"list_min", "list LIST -> ANY", "The least element.", "list_min([3, 1, 2])", extremeElement(-1)},
		{"list_max", "list LIST -> ANY", "The greatest element.", "list_max([3, NULL, 2])", extremeElement(1)},
		{"list_sum", "list LIST -> NUMBER", "The sum of the elements.", "list_sum([1.5, NULL, 2])", valueResult(listSum).bound(bindListSum)},
		{"list_has_any array_has_any &&", "a LIST, b LIST -> BOOLEAN", "Whether the lists share an element.", "list_has_any([1, 2], [2, 3])", boolResult(shareElement).with(total).bound(func(e *Expr) (*Expr, error) {
			var err error
			e.Args, err = Unify(e.Args...)
			return e, err
		})},
		{"range", numbers, "The numbers from start up to stop. A single argument is the stop, and then the start is 0.", "range(1, 10, 3)", series(false)},
		{"generate_series", numbers, "The same, with the stop.", "generate_series(1, 10, 3)", series(true)},
	}
}

func bindList(e *Expr) (*Expr, error) {
	elem, err := commonType(e.Args, false)
	if err != nil {
		return nil, err
	}
	e, err = e.allAs(elem)
	e.Type = types.ListOf(elem)
	return e, err
}

func likeElement(e *Expr) (*Expr, error) {
	e.Type = e.Args[0].Type.Elem()
	return e, nil
}

// bindElement casts a list and a value so that they have one type of element.
func bindElement(e *Expr) (*Expr, error) {
	elem, err := commonType([]*Expr{Null(e.Args[0].Type.Elem()), e.Args[1]}, false)
	if err == nil {
		e.Args[0], err = Cast(e.Args[0], types.ListOf(elem))
	}
	if err == nil {
		e.Args[1], err = Cast(e.Args[1], elem)
	}
	return e, err
}

// bindField replaces the name of a field by its position.
func bindField(e *Expr) (*Expr, error) {
	field, err := e.constantArg(1)
	if err != nil {
		return nil, err
	}
	t, at := e.Args[0].Type, int(field.Int64())-1
	if field.Type.Kind == types.Varchar {
		at = t.FieldIndex(field.Str)
	}
	if at < 0 || at >= len(t.Fields) {
		return nil, fmt.Errorf("%s has no field %s", t, e.Args[1])
	}
	e.Type, e.Args[1] = t.Fields[at].Type, Const(types.IntValue(types.BigInt.Type(), int64(at+1)))
	return e, nil
}

func listLength(c *call) int64 {
	n := int64(0)
	for range c.value(0).Elements() {
		n++
	}
	return n
}

func elementAt(c *call) types.Value {
	index := c.int(1)
	if index < 0 {
		index += listLength(c) + 1
	}
	for i, e := range c.value(0).Elements() {
		if int64(i+1) == index {
			return e
		}
	}
	return types.NullValue(c.out.Type)
}

// sliceBounds returns the half-open range, from 0, that [first:last] names.
func sliceBounds(c *call, length int64) (from, to int64) {
	from, to = c.int(1), c.int(2)
	if from < 0 {
		from += length + 1
	}
	if to < 0 {
		to += length + 1
	}
	return max(from, 1) - 1, max(to, 0)
}

func position(c *call) int64 {
	if c.args[0].IsNull(c.i) {
		return 0
	}
	for i, e := range c.value(0).Elements() {
		if types.Compare(e, c.value(1)) == 0 {
			return int64(i + 1)
		}
	}
	return 0
}

func reverseList(c *call) {
	elem := c.out.Type.Elem()
	c.write(c.str(0))
	for list := c.str(0); list != ""; {
		_, rest := types.NextElement(list, elem)
		copy(c.buf[len(rest):], list[:len(list)-len(rest)])
		list = rest
	}
}

// sortedList sorts the offsets of the elements, as their values could take fifty times the list's memory.
func sortedList(distinct bool) impl {
	return builtResult(func(c *call) {
		list, elem, nulls := c.str(0), c.out.Type.Elem(), 0
		if uint64(len(list)) > math.MaxUint32 {
			c.fail("the list is longer than 4 GiB")
		}
		var few [64]uint32
		offsets := slices.Grow(few[:0], int(listLength(c)))
		for rest := list; rest != ""; {
			e, next := types.NextElement(rest, elem)
			if e.Null {
				nulls++
			} else {
				offsets = append(offsets, uint32(len(list)-len(rest)))
			}
			rest = next
		}
		at := func(offset uint32) types.Value {
			e, _ := types.NextElement(list[offset:], elem)
			return e
		}
		slices.SortFunc(offsets, func(a, b uint32) int { return types.Compare(at(a), at(b)) })
		if distinct {
			offsets, nulls = slices.CompactFunc(offsets, func(a, b uint32) bool { return types.Compare(at(a), at(b)) == 0 }), 0
		}
		for _, offset := range offsets {
			c.element(at(offset))
		}
		for range nulls {
			c.element(types.NullValue(elem))
		}
	}).with(total).bound(likeFirst)
}

func extremeElement(sign int) impl {
	return valueResult(func(c *call) types.Value {
		best := types.NullValue(c.out.Type)
		for _, e := range c.value(0).Elements() {
			if best.Null || !e.Null && types.Compare(e, best) == sign {
				best = e
			}
		}
		return best
	}).with(total).bound(likeElement)
}

func bindListSum(e *Expr) (*Expr, error) {
	switch elem := e.Args[0].Type.Elem(); {
	case elem.IsFloat():
		e.Type = types.Double.Type()
	case elem.Kind == types.Decimal:
		e.Type = types.DecimalOf(types.MaxPrecision, int(elem.Scale))
	case elem.Kind < types.Decimal:
		e.Type = types.HugeInt.Type()
	default:
		return nil, fmt.Errorf("%s takes a list of numbers, not %s", e.Name, e.Args[0].Type)
	}
	return e, nil
}

func listSum(c *call) types.Value {
	sum := types.NullValue(c.out.Type)
	for _, e := range c.value(0).Elements() {
		n, ok := sum.Int.Add(e.Int)
		c.check(ok && sum.Type.Holds(n))
		sum.Int, sum.Float, sum.Null = n, sum.Float+e.Float, sum.Null && e.Null
	}
	return sum
}

func shareElement(c *call) bool {
	for _, a := range c.value(0).Elements() {
		for _, b := range c.value(1).Elements() {
			if !a.Null && types.Compare(a, b) == 0 {
				return true
			}
		}
	}
	return false
}

func series(inclusive bool) impl {
	return builtResult(func(c *call) {
		n, stop, step := types.Int128{}, c.wide(0), types.Wide(c.intOr(2, 1))
		if c.has(1) {
			n, stop = c.wide(0), c.wide(1)
		}
		for step.Sign() != 0 && (stop.Cmp(n) == step.Sign() || inclusive && n == stop) {
			c.element(types.IntValue(types.BigInt.Type(), n.Int64()))
			n, _ = n.Add(step)
		}
	})
}
