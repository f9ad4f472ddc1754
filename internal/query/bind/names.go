package bind

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/sqlc-dev/darkwing/ast"
	"github.com/sqlc-dev/darkwing/token"
)

// columnName returns the name of a result column: its alias, the column it
// names, or its expression as DuckDB spells it.
func (s *source) columnName(e ast.Expr) string {
	if e.GetAlias() != "" {
		return e.GetAlias()
	}
	if ref, ok := e.(*ast.ColumnRefExpression); ok {
		return ref.ColumnNames[len(ref.ColumnNames)-1]
	}
	return s.spell(e)
}

// quoteName puts a name in double quotes if a query would need them.
func quoteName(name string) string {
	plain := name != "" && !token.Categories(name).Has(token.KeywordReserved)
	for i, r := range name {
		plain = plain && (r == '_' || unicode.IsLetter(r) || i > 0 && unicode.IsDigit(r))
	}
	if plain {
		return name
	}
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

func joinWith[T any](items []T, separator string, text func(T) string) string {
	parts := make([]string, len(items))
	for i, item := range items {
		parts[i] = text(item)
	}
	return strings.Join(parts, separator)
}

func comparisonSymbol(t ast.ExpressionType) string {
	switch t {
	case ast.CompareEqual:
		return "="
	case ast.CompareNotEqual:
		return "!="
	case ast.CompareLessThan:
		return "<"
	case ast.CompareLessThanOrEqual:
		return "<="
	case ast.CompareGreaterThan:
		return ">"
	case ast.CompareGreaterThanOrEqual:
		return ">="
	case ast.CompareDistinctFrom:
		return "IS DISTINCT FROM"
	case ast.CompareNotDistinctFrom:
		return "IS NOT DISTINCT FROM"
	}
	return string(t)
}

func (s *source) spellAll(list []ast.Expr) string { return joinWith(list, ", ", s.spell) }

func (s *source) spell(e ast.Expr) string {
	switch e := e.(type) {
	case *ast.ColumnRefExpression:
		return joinWith(e.ColumnNames, ".", quoteName)
	case *ast.ConstantExpression:
		return spellLiteral(e.Literal)
	case *ast.ParameterExpression:
		return "$" + e.Identifier()
	case *ast.PositionalReferenceExpression:
		return fmt.Sprint("#", e.Index)
	case *ast.StarExpression:
		return "*"
	case *ast.ComparisonExpression:
		return "(" + s.spell(e.Left) + " " + comparisonSymbol(e.Type) + " " + s.spell(e.Right) + ")"
	case *ast.ConjunctionExpression:
		return "(" + joinWith(e.Operands, " "+strings.TrimPrefix(string(e.Type), "CONJUNCTION_")+" ", s.spell) + ")"
	case *ast.BetweenExpression:
		return "(" + s.spell(e.Input) + " BETWEEN " + s.spell(e.Lower) + " AND " + s.spell(e.Upper) + ")"
	case *ast.CaseExpression:
		return "CASE " + joinWith(e.CaseChecks, "", func(c ast.CaseCheck) string {
			return " WHEN (" + s.spell(c.When) + ") THEN (" + s.spell(c.Then) + ")"
		}) + " ELSE " + s.spell(e.ElseExpr) + " END"
	case *ast.CastExpression:
		name, target := "CAST(", e.ResolvedType
		if e.TryCast {
			name = "TRY_CAST("
		}
		if e.CastType != nil {
			target = s.spell(e.CastType)
		}
		return name + s.spell(e.Child) + " AS " + target + ")"
	case *ast.TypeExpression:
		if len(e.Args) == 1 && e.TypeName == "list" {
			return s.spell(e.Args[0]) + "[]"
		}
		if len(e.Args) > 0 {
			return e.TypeName + "(" + s.spellAll(e.Args) + ")"
		}
		return e.TypeName
	case *ast.OperatorExpression:
		return s.spellOperator(e)
	case *ast.FunctionExpression:
		return s.spellFunction(e)
	case *ast.WindowExpression:
		return s.spellWindow(e)
	case *ast.SubqueryExpression:
		query := "(" + s.spellQuery(e.Subquery) + ")"
		switch e.SubqueryType {
		case ast.SubqueryExists:
			return "EXISTS" + query
		case ast.SubqueryAny:
			return "(" + s.spell(e.Child) + " " + comparisonSymbol(e.ComparisonType) + " ANY" + query + ")"
		}
		return query
	}
	return s.written(e)
}

// written returns a node's text in the query, on one line.
func (s *source) written(n ast.Node) string {
	if n.Pos() < 0 || n.End() < n.Pos() || n.End() > len(s.text) {
		return "?"
	}
	return strings.Join(strings.Fields(s.text[n.Pos():n.End()]), " ")
}

func spellLiteral(l ast.Literal) string {
	switch l.Kind {
	case ast.LiteralNull:
		return "NULL"
	case ast.LiteralString:
		return "'" + strings.ReplaceAll(l.Text, "'", "''") + "'"
	case ast.LiteralHex:
		return "X'" + l.Text + "'"
	}
	return l.Text
}

// spellQuery spells a query of one table with at most a WHERE, and gives any
// other as it was written.
func (s *source) spellQuery(statement *ast.SelectStatement) string {
	q, ok := statement.Node.(*ast.SelectNode)
	if !ok || len(q.Modifiers)+len(q.CTEs.Entries)+len(q.GroupSets) > 0 || q.Having != nil || q.Qualify != nil {
		return s.written(statement.Node)
	}
	text := "SELECT " + s.spellAll(q.SelectList)
	switch from := q.FromTable.(type) {
	case *ast.EmptyTableRef:
	case *ast.BaseTableRef:
		text += " FROM " + quoteName(from.TableName)
		if from.Alias != "" {
			text += " AS " + quoteName(from.Alias)
		}
	default:
		return s.written(q)
	}
	if q.Where != nil {
		text += " WHERE " + s.spell(q.Where)
	}
	return text
}

func (s *source) spellOperator(e *ast.OperatorExpression) string {
	switch e.Type {
	case ast.OperatorNot:
		return "(NOT " + s.spell(e.Operands[0]) + ")"
	case ast.OperatorIsNull:
		return "(" + s.spell(e.Operands[0]) + " IS NULL)"
	case ast.OperatorIsNotNull:
		return "(" + s.spell(e.Operands[0]) + " IS NOT NULL)"
	case ast.CompareIn:
		return "(" + s.spell(e.Operands[0]) + " IN (" + s.spellAll(s.inList(e)) + "))"
	case ast.CompareNotIn:
		return "(" + s.spell(e.Operands[0]) + " NOT IN (" + s.spellAll(s.inList(e)) + "))"
	case ast.ArrayExtract, ast.ArraySlice:
		return s.spell(e.Operands[0]) + "[" + joinWith(e.Operands[1:], ":", func(bound ast.Expr) string {
			if isOpenBound(bound) {
				return ""
			}
			return s.spell(bound)
		}) + "]"
	case ast.StructExtract:
		return "(" + s.spell(e.Operands[0]) + ")." + quoteName(strings.Trim(s.spell(e.Operands[1]), "'"))
	case ast.ArrayConstructor:
		return "(ARRAY[" + s.spellAll(e.Operands) + "])"
	case ast.GroupingFunction:
		return "GROUPING(" + s.spellAll(e.Operands) + ")"
	}
	return strings.TrimPrefix(string(e.Type), "OPERATOR_") + "(" + s.spellAll(e.Operands) + ")"
}

// isOpenBound recognises the parser's stand-in for a missing bound of a slice.
func isOpenBound(e ast.Expr) bool {
	f, ok := e.(*ast.FunctionExpression)
	return ok && f.FunctionName == "list_value" && len(f.Arguments) == 0
}

func functionName(e *ast.FunctionExpression) string {
	if e.FunctionName == arrow {
		return "->"
	}
	return strings.ToLower(e.FunctionName)
}

func (s *source) spellFunction(e *ast.FunctionExpression) string {
	name := functionName(e)
	switch {
	case e.IsOperator && len(e.Arguments) == 1:
		return "(" + name + "(" + s.spell(e.Arguments[0].Expr) + "))"
	case e.IsOperator && len(e.Arguments) == 2:
		return "(" + s.spell(e.Arguments[0].Expr) + " " + name + " " + s.spell(e.Arguments[1].Expr) + ")"
	case e.Schema != "":
		name = e.Schema + "." + name
	}
	return s.spellCall(name, e.Distinct, e.Arguments, s.spellOrder(" ", e.OrderBys), e.Filter)
}

func (s *source) spellCall(name string, distinct bool, args []ast.FunctionArgument, suffix string, filter ast.Expr) string {
	text := name + "("
	if distinct {
		text += "DISTINCT "
	}
	text += joinWith(args, ", ", func(a ast.FunctionArgument) string {
		if a.Name != "" {
			return quoteName(a.Name) + " := " + s.spell(a.Expr)
		}
		return s.spell(a.Expr)
	}) + suffix + ")"
	if filter != nil {
		text += " FILTER (WHERE " + s.spell(filter) + ")"
	}
	return text
}

func (s *source) spellOrder(prefix string, terms []ast.OrderByNode) string {
	if len(terms) == 0 {
		return ""
	}
	return prefix + "ORDER BY " + joinWith(terms, ", ", func(term ast.OrderByNode) string {
		text := s.spell(term.Expression)
		switch term.Type {
		case ast.OrderAscending:
			text += " ASC"
		case ast.OrderDescending:
			text += " DESC"
		}
		if term.NullOrder != ast.NullOrderDefault {
			text += " " + string(term.NullOrder)
		}
		return text
	})
}

func (s *source) spellWindow(e *ast.WindowExpression) string {
	var suffix, over string
	if e.IgnoreNulls {
		suffix = " IGNORE NULLS"
	}
	if len(e.Partitions) > 0 {
		over = " PARTITION BY " + s.spellAll(e.Partitions)
	}
	over += s.spellOrder(" ", e.Orders)
	if e.FrameStart != ast.WindowUnboundedPreceding || e.FrameEnd != ast.WindowCurrentRowRange {
		unit := " ROWS"
		if isRange(e) {
			unit = " RANGE"
		}
		over += unit + " BETWEEN " + s.spellBound(e.FrameStart, e.StartExpr) + " AND " + s.spellBound(e.FrameEnd, e.EndExpr)
	}
	return s.spellCall(e.FunctionName, e.Distinct, e.Arguments, suffix, e.FilterExpr) + " OVER (" + strings.TrimPrefix(over, " ") + ")"
}

func isRange(e *ast.WindowExpression) bool {
	return strings.HasSuffix(string(e.FrameStart), "_RANGE") || strings.HasSuffix(string(e.FrameEnd), "_RANGE")
}

func (s *source) spellBound(bound ast.WindowBoundary, distance ast.Expr) string {
	words := strings.Split(string(bound), "_")[:2]
	if distance != nil {
		words[0] = s.spell(distance)
	}
	return strings.Join(words, " ")
}
