package expr

import (
	"errors"
	"time"

	"github.com/mrbatch/mrbatch/internal/query/types"
	"github.com/mrbatch/mrbatch/internal/query/vector"
)

// The bodies in this file are not written yet; the signatures are final.
var errPending = errors.New("expressions are not evaluated yet")

// Number returns the literal for a number as it is written in a query: an
// INTEGER, BIGINT or HUGEINT, a DECIMAL if it has a point, or else a DOUBLE.
func Number(text string) (*Expr, error) { return nil, errPending }

// Cast returns CAST(e AS t), or e if it has that type. It fails if no value of
// e's type converts, or if e is a literal that does not.
func Cast(e *Expr, t types.Type) (*Expr, error) { return nil, errPending }

// TryCast returns TRY_CAST(e AS t).
func TryCast(e *Expr, t types.Type) (*Expr, error) { return nil, errPending }

// Condition returns e as a BOOLEAN, for WHERE, ON, AND, OR and NOT.
func Condition(e *Expr) (*Expr, error) { return nil, errPending }

// Unify casts expressions to their common type, as for a column of VALUES.
func Unify(list ...*Expr) ([]*Expr, error) { return nil, errPending }

// Compare returns a comparison, with a and b cast to one type.
func Compare(op Op, a, b *Expr) (*Expr, error) { return nil, errPending }

// In returns e IN (list). NOT IN is its Not, and BETWEEN an And of two comparisons.
func In(e *Expr, list ...*Expr) (*Expr, error) { return nil, errPending }

// Case returns CASE WHEN whens[0] THEN thens[0] ... ELSE otherwise END.
// otherwise may be nil.
func Case(whens, thens []*Expr, otherwise *Expr) (*Expr, error) { return nil, errPending }

// Struct returns {names[0]: values[0], ...}.
func Struct(names []string, values []*Expr) (*Expr, error) { return nil, errPending }

// Call resolves a function or an operator, in any case, over its arguments.
// The names are those that DuckDB's parser gives:
//
//   - - * / // % ** ^ & | << >> ~ || ^@ -> ->>     (- and + also with one argument)
//     = == <> != < <= > >=                           (the same as Compare)
//     ~~ !~~ ~~* !~~* ~~~                            ([NOT] LIKE, [NOT] ILIKE, GLOB)
//     like_escape, not_like_escape, ilike_escape, not_ilike_escape, regexp_full_match
//     coalesce, ifnull, nullif, if, date_part('year', d), timezone('UTC', t)
//     to_years(n) ... to_microseconds(n)             (INTERVAL n YEAR)
//     list_value(...), row(...), array_extract(a, i), array_slice(a, i, j), struct_extract(s, 'f')
//
// If there is no such function the error is an *UnknownFunctionError.
func Call(name string, args ...*Expr) (*Expr, error) { return nil, errPending }

// UnknownFunctionError says that no scalar function has a name.
type UnknownFunctionError struct{ Name string }

func (e *UnknownFunctionError) Error() string { return "there is no function " + e.Name }

// FunctionNames returns the names of the scalar functions, sorted, for suggestions.
func FunctionNames() []string { return nil }

// String returns e as SQL, for EXPLAIN.
func (e *Expr) String() string { return e.Name }

// Volatile reports whether e may give another value each time, as random() does.
func Volatile(e *Expr) bool { return true }

// CanFail reports whether e may be an error for some row, so that it must not
// be evaluated on rows that a filter or a join would have removed.
func CanFail(e *Expr) bool { return true }

// NullOnNull reports whether e is surely NULL when the columns for which null
// returns true are all NULL.
func NullOnNull(e *Expr, null func(ColumnID) bool) bool { return false }

// RejectsNull reports whether a condition is surely not true when those columns are all NULL.
func RejectsNull(e *Expr, null func(ColumnID) bool) bool { return false }

// Fold computes the constant parts of e, and simplifies AND, OR and CASE around
// them. A part that fails is left, to fail only if a row reaches it.
func Fold(e *Expr, env Env) *Expr { return e }

// Evaluate returns the value of an expression without columns.
func Evaluate(e *Expr, env Env) (types.Value, error) { return types.Value{}, errPending }

// Env is what evaluation depends on besides the rows. The zero Env works.
type Env struct {
	Zone     *time.Location // of TIMESTAMPTZ; nil is UTC
	Now      time.Time      // when the query began, for now()
	MaxValue int            // the most bytes in a value that a function makes; 0 is 64 MiB
}

// ErrTooLarge says that the results for these rows take too much memory at once.
// The caller evaluates half of them at a time instead. One row never causes it.
var ErrTooLarge = errors.New("the values of a batch are too large")

// Evaluator evaluates one expression for one worker.
type Evaluator struct{}

// Compile prepares e for batches whose columns are those of input, in that order.
func Compile(e *Expr, input []ColumnID, env Env) (*Evaluator, error) { return nil, errPending }

// Eval returns a vector of b.N rows that has e's value at each row that b
// selects, so that b.Sel applies to it too. It may be one of b's own columns,
// must not be changed, and is valid while b is, until the next call.
func (ev *Evaluator) Eval(b *vector.Batch) (*vector.Vector, error) { return nil, errPending }

// Select returns those of b's rows for which a condition is true, never nil.
// It does not change b. The result is valid until the next call.
func (ev *Evaluator) Select(b *vector.Batch) ([]int32, error) { return nil, errPending }
