package expr

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/mrbatch/mrbatch/internal/query/types"
)

// function is one row of the table of scalar functions.
type function struct {
	// names has the function's name and then its aliases, between spaces.
	names string
	// signature is as in "text VARCHAR, count BIGINT? -> VARCHAR". A parameter
	// that ends in ? may be left out, and one that ends in ... repeats. See
	// accepts for the classes of types.
	signature string
	doc       string
	example   string
	impl      impl
}

// impl is how a function is typed and computed.
type impl struct {
	// run sets the result at each of c.rows.
	run func(c *call)
	// bind, if set, finishes a call whose arguments match the signature: it sets
	// the type, casts the arguments further, or returns another expression.
	bind  func(e *Expr) (*Expr, error)
	flags flags
}

type flags uint8

const (
	total     flags = 1 << iota // never fails
	seesNulls                   // runs on NULL arguments too, which otherwise give NULL
	volatile
)

func (m impl) with(f flags) impl {
	m.flags |= f
	return m
}

func (m impl) bound(bind func(*Expr) (*Expr, error)) impl {
	m.bind = bind
	return m
}

// macro is a function that stands for another expression.
func macro(expand func(args []*Expr) (*Expr, error)) impl {
	return impl{bind: func(e *Expr) (*Expr, error) { return expand(e.Args) }}
}

// section is a part of the table, and of the reference page.
type section struct {
	title     string
	functions []function
}

func sections() []section {
	return []section{
		{"Conditions", conditionFunctions()},
		{"Arithmetic", arithmeticFunctions()},
		{"Mathematics", mathFunctions()},
		{"Text", textFunctions()},
		{"Patterns", patternFunctions()},
		{"Dates and times", dateFunctions()},
		{"Intervals", intervalFunctions()},
		{"Formatting", formatFunctions()},
		{"Lists and structs", listFunctions()},
		{"Maps", mapFunctions()},
		{"JSON", jsonFunctions()},
		{"Hashes and encodings", encodingFunctions()},
	}
}

// registry is the table of functions, built when a query first needs it.
var registry struct {
	once   sync.Once
	rows   []function
	byName map[string][]int
}

func loadRegistry() {
	registry.once.Do(func() {
		registry.byName = map[string][]int{}
		for _, s := range sections() {
			for _, f := range s.functions {
				for name := range strings.FieldsSeq(f.names) {
					registry.byName[name] = append(registry.byName[name], len(registry.rows))
				}
				registry.rows = append(registry.rows, f)
			}
		}
	})
}

func (e *Expr) impl() impl {
	loadRegistry()
	return registry.rows[e.Overload].impl
}

// UnknownFunctionError says that no scalar function has a name.
type UnknownFunctionError struct{ Name string }

func (e *UnknownFunctionError) Error() string { return "there is no function " + e.Name }

// FunctionNames returns the names of the scalar functions, sorted, for suggestions.
func FunctionNames() []string {
	loadRegistry()
	var names []string
	for name := range registry.byName {
		if !isOperator(name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func isOperator(name string) bool { return name[0] < 'a' || name[0] > 'z' }

// Call resolves a function or an operator, in any case, over its arguments.
// The names are those that DuckDB's parser gives:
//
//	arithmetic   + - * / // % ** ^ & | << >> ~ || ^@ -> ->> (- and + also with one argument)
//	comparison   = == <> != < <= > >= (the same as Compare)
//	patterns     ~~ !~~ ~~* !~~* ~~~ ([NOT] LIKE, [NOT] ILIKE, GLOB), like_escape, regexp_full_match
//	conditions   coalesce, ifnull, nullif, if
//	dates        date_part('year', d), timezone('UTC', t), to_years(n) ... to_microseconds(n)
//	nested       list_value(...), row(...), array_extract(a, i), array_slice(a, i, j), struct_extract(s, 'f')
//
// If there is no such function the error is an *UnknownFunctionError.
func Call(name string, args ...*Expr) (*Expr, error) {
	loadRegistry()
	name = strings.ToLower(name)
	overloads := registry.byName[name]
	if overloads == nil {
		return nil, &UnknownFunctionError{name}
	}
	best, bestCost := -1, math.MaxInt
	var bestTypes []types.Type
	for _, i := range overloads {
		argTypes, cost, ok := registry.rows[i].match(args)
		if ok && cost < bestCost {
			best, bestCost, bestTypes = i, cost, argTypes
		}
	}
	if best < 0 {
		return nil, mismatch(name, args, overloads)
	}
	f := registry.rows[best]
	e := &Expr{Op: OpCall, Name: name, Overload: best, Args: slices.Clone(args)}
	for i, t := range bestTypes {
		if t.Equal(args[i].Type) {
			continue // a literal stays one, for bind
		}
		var err error
		e.Args[i], err = Cast(args[i], t)
		if err != nil {
			return nil, err
		}
	}
	_, result := f.parameters()
	e.Type, _ = types.Parse(result) // bind sets the type where the signature names a class
	if f.impl.bind != nil {
		return f.impl.bind(e)
	}
	return e, nil
}

func (f function) parameters() (params []string, result string) {
	list, result, _ := strings.Cut(f.signature, "-> ")
	return strings.FieldsFunc(strings.TrimSpace(list), func(r rune) bool { return r == ',' }), result
}

// match returns the types that f gives these arguments, and how far they are from their own.
func (f function) match(args []*Expr) (argTypes []types.Type, cost int, ok bool) {
	params, _ := f.parameters()
	repeats := strings.Contains(f.signature, "...")
	if len(args) > len(params) && !repeats || len(args) < len(params)-strings.Count(f.signature, "?") {
		return nil, 0, false
	}
	for i, arg := range args {
		param := params[min(i, len(params)-1)]
		t, distance, ok := accepts(strings.TrimRight(param[strings.LastIndexByte(param, ' ')+1:], "?."), arg)
		if !ok {
			return nil, 0, false
		}
		argTypes, cost = append(argTypes, t), cost+distance
	}
	return argTypes, cost, true
}

// accepts returns the type that arg takes as a parameter of a type or a class
// of types, and the cost of that.
func accepts(param string, arg *Expr) (t types.Type, cost int, ok bool) {
	t = arg.Type
	var member bool
	var fallback types.Type // what NULL and a string literal become
	switch param {
	case "ANY":
		return t, 2, true
	case "NUMBER":
		member, fallback = t.IsNumeric() || t.Kind == types.Null, types.Double.Type()
	case "EXACT":
		member, fallback = t.IsExact(), types.BigInt.Type()
	case "WHOLE":
		member, fallback = t.IsInteger(), types.BigInt.Type()
	case "MOMENT":
		if t.Kind == types.TimestampNS {
			return types.Timestamp.Type(), 1, true
		}
		member, fallback = t.Kind == types.Date || t.Kind == types.Timestamp || t.Kind == types.TimestampTZ, types.Timestamp.Type()
	case "LIST":
		member, fallback = t.Kind == types.List, types.ListOf(types.Type{})
	case "MAP":
		return t, 0, t.Kind == types.Map
	case "STRUCT":
		return t, 0, t.Kind == types.Struct
	default:
		fallback, _ = types.Parse(param)
		member = t.Equal(fallback)
		if fallback.Kind == types.JSON && t.IsNested() {
			// The objects and arrays of a JSON file are structs and lists, and -> must still read them.
			return fallback, 50, true
		}
		if !member && t.Kind != types.Null && (types.Implicit(t, fallback) || t.IsInteger() && fallback.Kind == types.BigInt) {
			return fallback, 10 + int(fallback.Kind), true
		}
	}
	switch {
	case member:
		return t, 0, true
	case arg.isTextLiteral():
		_, ok = types.Convert(arg.Value, fallback, nil)
		return fallback, 100 + 100*btoi(!ok), !fallback.IsNested()
	}
	return fallback, 3, t.Kind == types.Null
}

func mismatch(name string, args []*Expr, overloads []int) error {
	var given, takes []string
	hint := ""
	for _, arg := range args {
		given = append(given, arg.Type.String())
		if arg.Type.Kind == types.Varchar && !arg.Literal {
			hint = "; CAST or TRY_CAST converts text"
		}
	}
	for _, i := range overloads {
		params, _ := registry.rows[i].parameters()
		takes = append(takes, "("+strings.Join(params, ",")+")")
	}
	return fmt.Errorf("%s does not take (%s), but %s%s", name, strings.Join(given, ", "), strings.Join(takes, " or "), hint)
}

// likeFirst gives a call the type of its first argument.
func likeFirst(e *Expr) (*Expr, error) {
	e.Type = e.Args[0].Type
	return e, nil
}

// unified gives a call and all its arguments their common type.
func unified(e *Expr) (*Expr, error) {
	var err error
	e.Args, err = Unify(e.Args...)
	if err != nil {
		return nil, err
	}
	return likeFirst(e)
}

// constantArg returns argument k, which the function needs in order to be typed.
func (e *Expr) constantArg(k int) (types.Value, error) {
	arg := Fold(e.Args[k], Env{})
	if arg.Op != OpConst {
		return types.Value{}, fmt.Errorf("argument %d of %s must be a constant", k+1, e.Name)
	}
	return arg.Value, nil
}
