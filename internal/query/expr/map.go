package expr

import "github.com/mrbatch/mrbatch/internal/query/types"

func mapFunctions() []function {
	const sample = "map(['a', 'b'], [1, 2])"
	return []function{
		{"map", "keys LIST, values LIST -> MAP", "A map, also written `MAP {'a': 1}`.", sample, builtResult(zip).bound(func(e *Expr) (*Expr, error) {
			e.Type = types.MapOf(e.Args[0].Type.Elem(), e.Args[1].Type.Elem())
			return e, nil
		})},
		{"map_extract_value array_extract struct_extract", "map MAP, key ANY -> ANY", "`map[key]` and `map.key`: NULL if there is no such key.", "map_extract_value(" + sample + ", 'b')", valueResult(func(c *call) types.Value {
			value, _ := lookUp(c)
			return value
		}).with(total).bound(func(e *Expr) (*Expr, error) {
			e.Type = e.Args[0].Type.Elem().ElementType(1)
			return bindKey(e)
		})},
		{"map_contains", "map MAP, key ANY -> BOOLEAN", "Whether the map has the key.", "map_contains(" + sample + ", 'c')", boolResult(func(c *call) bool {
			_, found := lookUp(c)
			return found
		}).with(total).bound(bindKey)},
		{"map_keys", "map MAP -> LIST", "The keys.", "map_keys(" + sample + ")", mapPart(0)},
		{"map_values", "map MAP -> LIST", "The values.", "map_values(" + sample + ")", mapPart(1)},
		{"map_entries", "map MAP -> LIST", "A struct of each key and its value.", "map_entries(" + sample + ")::VARCHAR", partResult(func(c *call) string { return c.str(0) }).with(total).bound(func(e *Expr) (*Expr, error) {
			e.Type = types.ListOf(e.Args[0].Type.Elem())
			return e, nil
		})},
		{"cardinality", "map MAP -> UBIGINT", "The number of keys.", "cardinality(" + sample + ")", intResult(listLength).with(total)},
	}
}

// zip pairs each key with the value at its position.
func zip(c *call) {
	values, entry, seen := c.str(1), c.out.Type.Elem(), map[string]bool{}
	for _, key := range c.value(0).Elements() {
		if values == "" {
			c.fail("there are more keys than values")
		}
		encoded := string(types.AppendElement(nil, key))
		if key.Null || seen[encoded] {
			c.fail("the key %s is NULL or comes twice", key)
		}
		seen[encoded] = true
		var value types.Value
		value, values = types.NextElement(values, entry.ElementType(1))
		c.element(types.NestedValue(entry, key, value))
	}
	if values != "" {
		c.fail("there are more values than keys")
	}
}

func bindKey(e *Expr) (_ *Expr, err error) {
	e.Args[1], err = Cast(e.Args[1], e.Args[0].Type.Elem().ElementType(0))
	return e, err
}

func lookUp(c *call) (_ types.Value, found bool) {
	for key, value := range c.value(0).Entries() {
		if types.Compare(key, c.value(1)) == 0 {
			return value, true
		}
	}
	return types.NullValue(c.out.Type), false
}

// mapPart lists the keys, or for 1 the values.
func mapPart(part int) impl {
	return builtResult(func(c *call) {
		for key, value := range c.value(0).Entries() {
			c.element([...]types.Value{key, value}[part])
		}
	}).with(total).bound(func(e *Expr) (*Expr, error) {
		e.Type = types.ListOf(e.Args[0].Type.Elem().ElementType(part))
		return e, nil
	})
}
