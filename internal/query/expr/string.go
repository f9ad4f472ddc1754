package expr

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/mrbatch/mrbatch/internal/query/types"
)

var opNames = [...]string{
	OpCast: "CAST", OpTryCast: "TRY_CAST", OpAnd: "AND", OpOr: "OR", OpIsNull: "IS NULL", OpIsNotNull: "IS NOT NULL",
	OpEq: "=", OpNe: "<>", OpLt: "<", OpLe: "<=", OpGt: ">", OpGe: ">=", OpDistinct: "IS DISTINCT FROM", OpNotDistinct: "IS NOT DISTINCT FROM",
}

// String returns e as SQL, for EXPLAIN and for messages. Long constants are cut short.
func (e *Expr) String() string {
	switch e.Op {
	case OpColumn:
		return cmp.Or(e.Name, "#"+strconv.Itoa(int(e.Column)))
	case OpConst:
		return constantText(e.Value)
	case OpCall:
		if !isOperator(e.Name) {
			return e.Name + "(" + joinExprs(e.Args, ", ", (*Expr).String) + ")"
		}
		if len(e.Args) == 1 {
			return e.Name + "(" + e.Args[0].String() + ")"
		}
		return joinExprs(e.Args, " "+operatorText(e.Name)+" ", (*Expr).operand)
	case OpCast, OpTryCast:
		return fmt.Sprintf("%s(%s AS %s)", opNames[e.Op], e.Args[0], e.Type)
	case OpCase:
		text := "CASE"
		for k := 0; k+1 < len(e.Args); k += 2 {
			text += fmt.Sprintf(" WHEN %s THEN %s", e.Args[k], e.Args[k+1])
		}
		return fmt.Sprintf("%s ELSE %s END", text, e.Args[len(e.Args)-1])
	case OpCoalesce:
		return "coalesce(" + joinExprs(e.Args, ", ", (*Expr).String) + ")"
	case OpNot:
		return "NOT " + e.Args[0].operand()
	case OpIsNull, OpIsNotNull:
		return e.Args[0].operand() + " " + opNames[e.Op]
	case OpIn:
		return e.Args[0].operand() + " IN (" + joinExprs(e.Args[1:], ", ", (*Expr).String) + ")"
	}
	return joinExprs(e.Args, " "+opNames[e.Op]+" ", (*Expr).operand)
}

func operatorText(name string) string {
	switch name {
	case "~~":
		return "LIKE"
	case "~~*":
		return "ILIKE"
	case "~~~":
		return "GLOB"
	}
	return name
}

// operand returns e in parentheses if it has an operator of its own.
func (e *Expr) operand() string {
	if e.Op >= OpAnd || e.Op == OpCall && isOperator(e.Name) && len(e.Args) > 1 {
		return "(" + e.String() + ")"
	}
	return e.String()
}

func joinExprs(list []*Expr, separator string, text func(*Expr) string) string {
	parts := make([]string, len(list))
	for i, e := range list {
		parts[i] = text(e)
	}
	return strings.Join(parts, separator)
}

func constantText(v types.Value) string {
	const longest = 100
	text := v.String()
	if len(text) > longest {
		text = strings.ToValidUTF8(text[:longest], "") + "..."
	}
	if v.Null || v.Type.Kind <= types.Double || v.Type.IsNested() {
		return text
	}
	text = "'" + strings.ReplaceAll(text, "'", "''") + "'"
	if isText(v.Type) {
		return text
	}
	return v.Type.String() + " " + text
}
