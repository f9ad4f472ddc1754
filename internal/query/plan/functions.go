package plan

import (
	"slices"
	"strings"

	"github.com/mrbatch/mrbatch/internal/query/types"
)

// A Param says what an argument of a Call is, once the binder has cast it.
type Param uint8

// The kinds of argument.
const (
	AnyValue    Param = iota // any type, even that of NULL
	Condition                // BOOLEAN
	Double                   // DOUBLE
	Text                     // VARCHAR
	Summable                 // an integer type, DECIMAL or DOUBLE
	Averageable              // those, TIMESTAMP, TIMESTAMPTZ, TIME or INTERVAL
	Continuous               // DECIMAL, DOUBLE, TIMESTAMP, TIMESTAMPTZ, TIME or INTERVAL

	// Separator and the next three are constants (expr.OpConst) that are not NULL, and always present.
	Separator // VARCHAR, by default ","
	Fraction  // DOUBLE from 0 to 1. The binder makes several calls of a list.
	Count     // BIGINT, at least 1
	Offset    // BIGINT, at least 0, by default 1

	Default // an expression of the first argument's type, by default NULL
)

// A result is the rule for a function's type.
type result uint8

const (
	sameType result = iota // as the first argument
	bigint
	hugeint
	double
	sumType  // HUGEINT for integers, DECIMAL(38, scale) or DOUBLE
	meanType // DOUBLE for numbers, or else as the argument
	listType
)

// A Function is the signature of an aggregate or window function. Unless its
// Doc says otherwise, an aggregate passes over rows in which an argument is
// NULL, and is NULL if no row is left.
type Function struct {
	Name    string
	Aliases string // other names, between spaces
	Params  []Param
	// WindowOnly functions need OVER. All others serve in Aggregate and Window.
	WindowOnly bool
	// Ordered says that the order of rows can change the result.
	Ordered bool
	// Counts says that the result for no rows is 0.
	Counts bool
	Doc    string

	result result
}

// Functions lists the aggregate and window functions. The binder turns median
// into quantile_cont, or into quantile_disc for a type that is not Continuous.
var Functions = []Function{
	{Name: "count_star", result: bigint, Counts: true, Doc: "the number of rows, written count(*)"},
	{Name: "count", Params: []Param{AnyValue}, result: bigint, Counts: true, Doc: "the number of values"},
	{Name: "count_if", Aliases: "countif", Params: []Param{Condition}, result: hugeint, Doc: "the number of true values"},
	{Name: "sum", Params: []Param{Summable}, result: sumType, Doc: "the sum"},
	{Name: "avg", Aliases: "mean", Params: []Param{Averageable}, result: meanType, Doc: "the mean"},
	{Name: "min", Params: []Param{AnyValue}, Doc: "the least value"},
	{Name: "max", Params: []Param{AnyValue}, Doc: "the greatest value"},
	{Name: "arg_min", Aliases: "argmin min_by", Params: []Param{AnyValue, AnyValue}, Ordered: true, Doc: "the first argument at the row where the second is least"},
	{Name: "arg_max", Aliases: "argmax max_by", Params: []Param{AnyValue, AnyValue}, Ordered: true, Doc: "the first argument at the row where the second is greatest"},
	{Name: "first", Aliases: "arbitrary", Params: []Param{AnyValue}, Ordered: true, Doc: "the first row's value, even NULL"},
	{Name: "last", Params: []Param{AnyValue}, Ordered: true, Doc: "the last row's value, even NULL"},
	{Name: "any_value", Params: []Param{AnyValue}, Ordered: true, Doc: "the first value that is not NULL"},
	{Name: "bool_and", Params: []Param{Condition}, Doc: "whether all values are true"},
	{Name: "bool_or", Params: []Param{Condition}, Doc: "whether any value is true"},
	{Name: "quantile_cont", Params: []Param{Continuous, Fraction}, Doc: "the quantile, interpolated between two values"},
	{Name: "quantile_disc", Aliases: "quantile", Params: []Param{AnyValue, Fraction}, Doc: "the least value at or below which that share of the values lies"},
	{Name: "mode", Params: []Param{AnyValue}, Ordered: true, Doc: "the most frequent value"},
	{Name: "stddev_samp", Aliases: "stddev", Params: []Param{Double}, Doc: "the standard deviation of a sample, or NULL for one value"},
	{Name: "stddev_pop", Params: []Param{Double}, Doc: "the standard deviation of a population"},
	{Name: "var_samp", Aliases: "variance", Params: []Param{Double}, Doc: "the variance of a sample, or NULL for one value"},
	{Name: "var_pop", Params: []Param{Double}, Doc: "the variance of a population"},
	{Name: "corr", Params: []Param{Double, Double}, Doc: "Pearson's correlation"},
	{Name: "string_agg", Aliases: "group_concat listagg", Params: []Param{Text, Separator}, Ordered: true, Doc: "the values with a separator between them"},
	{Name: "list", Aliases: "array_agg", Params: []Param{AnyValue}, result: listType, Ordered: true, Doc: "a list of the values, NULL included"},

	{Name: "row_number", result: bigint, WindowOnly: true, Doc: "the row's place in its partition, from 1"},
	{Name: "rank", result: bigint, WindowOnly: true, Doc: "the place of the row's first peer"},
	{Name: "dense_rank", Aliases: "rank_dense", result: bigint, WindowOnly: true, Doc: "the rank without gaps"},
	{Name: "percent_rank", result: double, WindowOnly: true, Doc: "(rank - 1) / (rows - 1), or 0 for one row"},
	{Name: "cume_dist", result: double, WindowOnly: true, Doc: "the share of rows up to the row's last peer"},
	{Name: "ntile", Params: []Param{Count}, WindowOnly: true, Doc: "which of n nearly equal parts has the row; the larger come first"},
	{Name: "lag", Params: []Param{AnyValue, Offset, Default}, WindowOnly: true, Doc: "the value n rows before, or else the default"},
	{Name: "lead", Params: []Param{AnyValue, Offset, Default}, WindowOnly: true, Doc: "the value n rows after, or else the default"},
	{Name: "first_value", Params: []Param{AnyValue}, WindowOnly: true, Doc: "the value at the frame's first row"},
	{Name: "last_value", Params: []Param{AnyValue}, WindowOnly: true, Doc: "the value at the frame's last row"},
	{Name: "nth_value", Params: []Param{AnyValue, Count}, WindowOnly: true, Doc: "the value at the frame's nth row, from 1"},
}

// FindFunction returns the function with a name or alias in lower case, or nil.
func FindFunction(name string) *Function {
	for i := range Functions {
		if Functions[i].Name == name || slices.Contains(strings.Fields(Functions[i].Aliases), name) {
			return &Functions[i]
		}
	}
	return nil
}

// ResultType returns the type of a call, given that of its first argument if it has one.
func (f *Function) ResultType(first types.Type) types.Type {
	switch {
	case f.result == bigint:
		return types.BigInt.Type()
	case f.result == hugeint, f.result == sumType && first.IsInteger():
		return types.HugeInt.Type()
	case f.result == sumType && first.Kind == types.Decimal:
		return types.DecimalOf(types.MaxPrecision, int(first.Scale))
	case f.result == double, f.result == meanType && first.IsNumeric():
		return types.Double.Type()
	case f.result == listType:
		return types.ListOf(first)
	}
	return first
}
