package expr

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/mrbatch/mrbatch/internal/query/types"
	"github.com/mrbatch/mrbatch/internal/query/vector"
)

// Env is what evaluation depends on besides the rows. The zero Env works.
type Env struct {
	Zone     *time.Location // of TIMESTAMPTZ; nil is UTC
	Now      time.Time      // when the query began, for now()
	MaxValue int            // the most bytes in a value that a function makes; 0 is 64 MiB
	MaxRow   int64          // the most in all that an expression makes for one row; 0 is no limit
}

// A LongRowError says that an expression has passed Env.MaxRow. It makes at most so many bytes.
type LongRowError struct{ Most int64 }

func (*LongRowError) Error() string { return "the values that are computed for one row are too long" }

// ErrTooLarge says that the results for these rows take too much memory at once.
// The caller evaluates half of them at a time instead. One row never causes it,
// and nor does Select.
var ErrTooLarge = errors.New("the values of a batch are too large")

// batchBudget is how many bytes of strings one evaluation of several rows may make.
const batchBudget = 4 * vector.MaxBytes

// An evalFunc returns a vector that has an expression's value at each of rows.
type evalFunc func(b *vector.Batch, rows []int32) *vector.Vector

// A selectFunc returns those of rows for which a condition is true.
type selectFunc func(b *vector.Batch, rows []int32) []int32

// Evaluator evaluates one expression for one worker.
type Evaluator struct {
	expr   *Expr
	input  []ColumnID
	env    Env
	eval   evalFunc
	filter selectFunc
	budget int     // bytes of strings that this evaluation may make
	made   int     // and that it has made
	joined []int32 // the result of a Select that went in parts
}

// Compile prepares e for batches whose columns are those of input, in that order. It keeps input.
func Compile(e *Expr, input []ColumnID, env Env) (*Evaluator, error) {
	for _, id := range Columns(e) {
		if !slices.Contains(input, id) {
			return nil, fmt.Errorf("%s reads column #%d, which its input lacks", e, id)
		}
	}
	env.Zone, env.MaxValue = cmp.Or(env.Zone, time.UTC), cmp.Or(env.MaxValue, 64<<20)
	return &Evaluator{expr: e, input: input, env: env}, nil
}

// failure carries an error out of the loops, which would be slower and longer
// if each passed it on. It never leaves the package.
type failure struct{ err error }

func fail(err error) { panic(failure{err}) }

func catch(err *error) {
	switch r := recover().(type) {
	case nil:
	case failure:
		*err = r.err
	default:
		panic(r)
	}
}

// Eval returns a vector of b.N rows that has e's value at each row that b
// selects, so that b.Sel applies to it too. It may be one of b's own columns,
// must not be changed, and is valid while b is, until the next call.
func (ev *Evaluator) Eval(b *vector.Batch) (v *vector.Vector, err error) {
	defer catch(&err)
	if ev.eval == nil {
		ev.eval = ev.compile(ev.expr)
	}
	ev.begin(b.Len())
	return ev.eval(b, b.Rows()), nil
}

// Select returns those of b's rows for which a condition is true, never nil.
// It does not change b. The result is valid until the next call.
func (ev *Evaluator) Select(b *vector.Batch) ([]int32, error) {
	rows := b.Rows()
	selected, err := ev.selectRows(b, rows)
	if !errors.Is(err, ErrTooLarge) {
		return selected, err
	}
	joined := room(&ev.joined, len(rows))[:0]
	for step := len(rows) / 2; len(rows) > 0; {
		step = min(step, len(rows))
		selected, err = ev.selectRows(b, rows[:step])
		switch {
		case errors.Is(err, ErrTooLarge):
			step /= 2
		case err != nil:
			return nil, err
		default:
			joined, rows = append(joined, selected...), rows[step:]
		}
	}
	return joined, nil
}

func (ev *Evaluator) selectRows(b *vector.Batch, rows []int32) (selected []int32, err error) {
	defer catch(&err)
	if ev.filter == nil {
		ev.filter = ev.compileSelect(ev.expr)
	}
	ev.begin(len(rows))
	return ev.filter(b, rows), nil
}

// Evaluate returns the value of an expression without columns.
func Evaluate(e *Expr, env Env) (types.Value, error) {
	ev, err := Compile(e, nil, env)
	if err != nil {
		return types.Value{}, err
	}
	v, err := ev.Eval(&vector.Batch{N: 1})
	if err != nil {
		return types.Value{}, err
	}
	value := v.Value(0)
	value.Str = strings.Clone(value.Str)
	return value, nil
}

// Made is the bytes of the strings that the latest evaluation made, which ev still holds.
func (ev *Evaluator) Made() int { return ev.made }

// Release drops what ev holds. It can still be used.
func (ev *Evaluator) Release() { ev.eval, ev.filter = nil, nil }

func (ev *Evaluator) begin(rows int) {
	ev.budget, ev.made = batchBudget, 0
	if rows <= 1 {
		ev.budget = math.MaxInt
	}
}

// limit fails if a value of n bytes, which the named function is making, is too long.
func (ev *Evaluator) limit(name string, n int) {
	if n > ev.env.MaxValue {
		fail(fmt.Errorf("%s would make a value of more than %d bytes; --max-record raises that limit", name, ev.env.MaxValue))
	}
}

// spend accounts for a value of n bytes that is about to be stored.
func (ev *Evaluator) spend(name string, n int) {
	ev.limit(name, n)
	ev.made += n
	if ev.made > ev.budget {
		fail(ErrTooLarge)
	}
	if ev.env.MaxRow > 0 && ev.budget == math.MaxInt && int64(ev.made) > ev.env.MaxRow {
		long := &LongRowError{}
		Walk(ev.expr, func(e *Expr) bool {
			if e.Op != OpColumn && e.Op != OpConst && e.Type.Physical() == types.Strings {
				long.Most += int64(ev.env.MaxValue)
			}
			return true
		})
		fail(long)
	}
}

func (ev *Evaluator) compile(e *Expr) evalFunc {
	switch e.Op {
	case OpColumn:
		at := slices.Index(ev.input, e.Column)
		return func(b *vector.Batch, _ []int32) *vector.Vector { return b.Cols[at] }
	case OpConst:
		return constant(e.Value)
	case OpCall:
		return ev.compileCall(e)
	case OpCast, OpTryCast:
		return ev.compileCast(e)
	case OpCase:
		return ev.compileCase(e)
	case OpCoalesce:
		return ev.compileCoalesce(e)
	case OpAnd, OpOr:
		return ev.compileConnective(e)
	case OpNot:
		return ev.compileNot(e)
	}
	return ev.compileTest(e).eval()
}

func (ev *Evaluator) compileAll(list []*Expr) []evalFunc {
	compiled := make([]evalFunc, len(list))
	for i, e := range list {
		compiled[i] = ev.compile(e)
	}
	return compiled
}

// constant fills a vector only when a batch is longer than any before it.
func constant(value types.Value) evalFunc {
	v, filled := vector.New(value.Type), 0
	return func(b *vector.Batch, _ []int32) *vector.Vector {
		if b.N > filled || value.Null && b.N > v.Len() || b.N > 0 && v.Len() == 0 {
			v.Fill(value, b.N)
			filled = b.N
		}
		v.Resize(b.N)
		return v
	}
}
