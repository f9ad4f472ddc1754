package expr

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mrbatch/mrbatch/internal/query/types"
	"github.com/mrbatch/mrbatch/internal/query/vector"
)

func jsonFunctions() []function {
	const path = "json JSON, path VARCHAR"
	return []function{
		{"-> json_extract json_extract_path", path + " -> JSON", "The part at a key, or at a path such as `$.a[0].b` or `/a/0/b`; NULL if there is none. `[*]` and `.*` give a list.", `'{"a": [1, {"b": 2}]}' -> '$.a[1]'`, extract(false)},
		{"-> json_extract array_extract", "json JSON, index WHOLE -> JSON", "An element, from 0, or from the end if negative.", `'[10, 20]' -> 1`, extract(false)},
		{"struct_extract array_extract", path + " -> JSON", "`json.key`.", `json('{"a": 1}')['a']`, extract(false)},
		{"->> json_extract_string json_extract_path_text", path + " -> VARCHAR", "The part as text: a string loses its quotes, and null is NULL.", `'{"a": "x"}' ->> 'a'`, extract(true)},
		{"->> json_extract_string", "json JSON, index WHOLE -> VARCHAR", "An element as text.", `'["a", "b"]' ->> -1`, extract(true)},
		{"json_exists", path + " -> BOOLEAN", "Whether there is such a part.", `json_exists('{"a": null}', '$.a')`, boolResult(func(c *call) bool { return c.jsonPart() != "" })},
		{"json_type", path + "? -> VARCHAR", "OBJECT, ARRAY, VARCHAR, BIGINT, UBIGINT, DOUBLE, BOOLEAN or NULL.", "json_type('[1]')", partResult(func(c *call) string { return jsonType(c.presentPart()) })},
		{"json_array_length", path + "? -> UBIGINT", "The number of elements, or 0 for what is not an array.", "json_array_length('[1, 2]')", intResult(func(c *call) int64 { return arrayLength(c.presentPart()) })},
		{"json_keys", path + "? -> VARCHAR[]", "The keys of an object.", `json_keys('{"a": 1, "b": 2}')`, builtResult(func(c *call) {
			for name := range types.JSONMembers(c.presentPart()) {
				if name != "" {
					c.element(types.TextValue(types.JSONText(name, &c.scratch)))
				}
			}
		})},
		{"json_valid", "text VARCHAR -> BOOLEAN", "Whether the text is JSON.", "json_valid('{')", boolResult(func(c *call) bool { return types.ValidJSON(c.str(0)) }).with(total)},
		{"json", "json JSON -> JSON", "Without needless space.", "json('[1,  2]')", builtResult(func(c *call) { c.buf = types.AppendCompactJSON(c.buf, c.str(0)) })},
		{"to_json json_quote", "value ANY -> JSON", "Any value as JSON.", "to_json({'a': [1, 2]})", builtResult(func(c *call) { c.buf = types.AppendJSON(c.buf, c.value(0), c.zone()) })},
		{"json_array", "value ANY?... -> JSON", "An array.", "json_array(1, 'a', NULL)", builtResult(func(c *call) { writeJSON(c, "[", ",,", "]") }).with(seesNulls)},
		{"json_object", "member ANY?... -> JSON", "An object, from keys and values in turn.", "json_object('a', 1, 'b', 'x')", builtResult(func(c *call) {
			for k := 0; k < len(c.args); k += 2 {
				if key := c.value(k); key.Null || key.Type.Kind != types.Varchar || !c.has(k+1) {
					c.fail("each key must be text, and have a value after it")
				}
			}
			writeJSON(c, "{", ",:", "}")
		}).with(seesNulls)},
	}
}

// writeJSON writes the arguments, with two separators in turn.
func writeJSON(c *call, opening, separators, closing string) {
	c.write(opening)
	for k := range c.args {
		if k > 0 {
			c.write(separators[k%2:][:1])
		}
		c.buf = types.AppendJSON(c.buf, c.value(k), c.zone())
	}
	c.write(closing)
}

// step is one part of a path. It matches a key, an index, either, or everything.
type step struct {
	key                    string
	index                  int64
	byKey, byIndex, anyone bool
}

func parsePath(path string) ([]step, error) {
	var steps []step
	if pointer, ok := strings.CutPrefix(path, "/"); ok {
		for key := range strings.SplitSeq(pointer, "/") {
			index, err := strconv.ParseUint(key, 10, 32)
			steps = append(steps, step{key: strings.NewReplacer("~1", "/", "~0", "~").Replace(key), index: int64(index), byKey: true, byIndex: err == nil})
		}
		return steps, nil
	}
	rest, ok := strings.CutPrefix(path, "$")
	if !ok {
		return []step{{key: path, byKey: true}}, nil
	}
	for rest != "" && ok {
		var s step
		switch {
		case strings.HasPrefix(rest, `."`):
			s.byKey = true
			s.key, rest, ok = strings.Cut(rest[2:], `"`)
		case rest[0] == '.':
			end := 1 + strings.IndexAny(rest[1:]+".", ".[")
			s = step{key: rest[1:end], byKey: true, anyone: rest[1:end] == "*"}
			rest, ok = rest[end:], end > 1 && s.key != "**"
		case rest[0] == '[':
			var inside string
			inside, rest, ok = strings.Cut(rest[1:], "]")
			index, err := strconv.ParseInt(strings.TrimPrefix(inside, "#"), 10, 64)
			s = step{index: index, byIndex: true, anyone: inside == "*"}
			ok = ok && (err == nil || s.anyone)
		default:
			ok = false
		}
		steps = append(steps, s)
	}
	if !ok {
		return nil, fmt.Errorf("%q is not a path into JSON, such as $.a[0].b", path)
	}
	return steps, nil
}

// follow visits the parts of json that the steps lead to.
func (c *call) follow(json string, steps []step, visit func(string)) {
	if len(steps) == 0 {
		visit(json)
		return
	}
	s, isArray := steps[0], strings.HasPrefix(json, "[")
	if isArray && !s.byIndex || !isArray && !s.byKey {
		return
	}
	if s.index < 0 {
		s.index += arrayLength(json)
	}
	for name, member := range types.JSONMembers(json) {
		if s.anyone || isArray && s.index == 0 || !isArray && types.JSONText(name, &c.scratch) == s.key {
			c.follow(member, steps[1:], visit)
			if !s.anyone {
				return
			}
		}
		s.index--
	}
}

// eachPart visits the parts of the first argument that the second names.
func (c *call) eachPart(visit func(string)) {
	var steps []step
	switch {
	case !c.has(1):
	case c.args[1].Type.IsInteger():
		steps = []step{{index: c.int(1), byIndex: true}}
	default:
		steps = remember(c, c.str(1), func(path string) []step {
			steps, err := parsePath(path)
			if err != nil {
				fail(err)
			}
			return steps
		})
	}
	c.follow(strings.TrimSpace(c.str(0)), steps, visit)
}

// jsonPart returns the part that the arguments name, or "".
func (c *call) jsonPart() (part string) {
	c.eachPart(func(s string) { part = s })
	return part
}

// presentPart is jsonPart, and makes the result NULL if there is none.
func (c *call) presentPart() string {
	part := c.jsonPart()
	if part == "" {
		c.null()
	}
	return part
}

func extract(asText bool) impl {
	// value returns a part as a result. Its string lasts until the next call.
	value := func(c *call, part string) types.Value {
		v := types.Value{Type: types.Varchar.Type(), Null: part == "" || asText && part == "null"}
		if asText && strings.HasPrefix(part, `"`) {
			v.Str = types.JSONText(part, &c.scratch)
		} else {
			c.scratch = types.AppendCompactJSON(c.scratch[:0], part)
			v.Str = vector.View(c.scratch)
		}
		return v
	}
	return valueResult(func(c *call) types.Value {
		if c.out.Type.Kind != types.List {
			return value(c, c.jsonPart())
		}
		c.buf = c.buf[:0]
		c.eachPart(func(part string) { c.element(value(c, part)) })
		return types.Value{Type: c.out.Type, Str: vector.View(c.buf)}
	}).bound(func(e *Expr) (*Expr, error) {
		steps, err := parsePath(e.Args[1].Value.Str)
		if slices.ContainsFunc(steps, func(s step) bool { return s.anyone }) {
			e.Type = types.ListOf(e.Type)
		}
		return e, err
	})
}

func arrayLength(json string) int64 {
	n := int64(0)
	for name := range types.JSONMembers(json) {
		n += int64(btoi(name == ""))
	}
	return n
}

func jsonType(json string) string {
	if json == "" {
		return ""
	}
	if at := strings.IndexByte(`{["tfn`, json[0]); at >= 0 {
		return [...]string{"OBJECT", "ARRAY", "VARCHAR", "BOOLEAN", "BOOLEAN", "NULL"}[at]
	}
	switch {
	case strings.ContainsAny(json, ".eE"):
		return "DOUBLE"
	case json[0] == '-':
		return "BIGINT"
	}
	return "UBIGINT"
}
