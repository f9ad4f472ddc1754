// Package bind turns the text of a query into a logical plan. It is the only
// package that knows the parser.
//
// Each SELECT is a block. Its expressions are bound over the columns of its
// FROM clause, and an aggregate, window function, unnest or subquery in them
// becomes a column that is still to be computed. The block then stacks the
// operators in SQL's order, computing each such column when a clause needs it.
// A correlated subquery becomes a dependent join, which the optimiser removes.
// All join conditions are left in Residual, but for the keys of IN.
package bind

import (
	"fmt"
	"strings"

	"github.com/sqlc-dev/darkwing/ast"

	"github.com/mrbatch/mrbatch/internal/query/expr"
	"github.com/mrbatch/mrbatch/internal/query/plan"
	"github.com/mrbatch/mrbatch/internal/query/types"
)

// Options are what a query's meaning depends on besides its text.
type Options struct {
	Catalog plan.Catalog
	// Params are the values of $NAME. Text takes the type that its place asks
	// for, as a string literal does.
	Params map[string]types.Value
	Env    expr.Env
}

// Aliases and WITH can double a query at every step, so these bound its size
// once they are written out.
const (
	maxExprSize = 100_000
	maxBlocks   = 1_000
	maxColumns  = 100_000
)

type binder struct {
	*source
	Options
	plan   *plan.Plan
	tables map[string]*plan.Table
	blocks int

	owners  map[expr.ColumnID]*block    // the block in whose FROM a column was last seen
	pending map[expr.ColumnID]*computed // columns that stand for parts of expressions
	whyText map[expr.ColumnID]string
	places  map[*expr.Expr]ast.Node // where each reference to a column was written
	sizes   map[*expr.Expr]int

	parameters map[*expr.Expr]bool
}

// A relation is a bound query. Its node's columns are exactly its own, in order.
type relation struct {
	node  plan.Node
	names []string
}

// Bind returns the plan of a query's last statement, which must go through
// optimize.Optimize before it runs. Any error is an *Error. DESCRIBE becomes
// a plan of Values.
func Bind(query string, options Options) (p *plan.Plan, err error) {
	defer func() {
		switch problem := recover().(type) {
		case nil:
		case *Error:
			p, err = nil, problem
		default:
			panic(problem)
		}
	}()
	b := &binder{
		source: &source{text: query}, Options: options, plan: &plan.Plan{}, tables: map[string]*plan.Table{},
		owners: map[expr.ColumnID]*block{}, pending: map[expr.ColumnID]*computed{}, whyText: map[expr.ColumnID]string{},
		places: map[*expr.Expr]ast.Node{}, sizes: map[*expr.Expr]int{}, parameters: map[*expr.Expr]bool{},
	}
	statements := b.parse()
	if len(statements) == 0 {
		b.failAt(nowhere, "the query is empty")
	}
	var outer environment
	for _, statement := range statements[:len(statements)-1] {
		outer.views = b.createView(statement, outer)
	}
	result := b.statement(statements[len(statements)-1], outer)
	b.plan.Root, b.plan.Names = result.node, result.names
	return b.plan, nil
}

func (b *binder) statement(statement ast.Stmt, outer environment) relation {
	switch s := statement.(type) {
	case *ast.SelectStatement:
		return b.query(s.Node, outer)
	case *ast.ExplainStatement:
		b.refuseIf(b.plan.Mode != plan.Run, s, "EXPLAIN of EXPLAIN")
		b.plan.Mode = plan.Explain
		if s.Type == ast.ExplainAnalyze {
			b.plan.Mode = plan.Analyze
		}
		return b.statement(s.Statement, outer)
	case *ast.CreateStatement:
		if _, ok := s.Info.(*ast.CreateViewInfo); ok {
			b.failAt(b.firstWord(s).Span.Start, "a view lasts only for this run, so a query must follow CREATE VIEW")
		}
	}
	b.refuseStatement(statement)
	return relation{}
}

func (b *binder) refuseStatement(s ast.Stmt) {
	first := b.firstWord(s)
	name := strings.ToUpper(first.Text)
	if _, ok := s.(*ast.CreateStatement); ok {
		name = "CREATE of anything but a VIEW"
	}
	b.failAt(first.Span.Start, "%s is not supported: a query only reads, with SELECT, VALUES, DESCRIBE or EXPLAIN", name)
}

func (b *binder) createView(statement ast.Stmt, outer environment) *view {
	var info *ast.CreateViewInfo
	switch s := statement.(type) {
	case *ast.CreateStatement:
		info, _ = s.Info.(*ast.CreateViewInfo)
	case *ast.SelectStatement, *ast.ExplainStatement:
		b.failAt(b.firstWord(s).Span.Start, "only CREATE VIEW may come before the last statement")
	}
	if info == nil {
		b.refuseStatement(statement)
	}
	b.refuseIf(info.Recursive, info, "CREATE RECURSIVE VIEW")
	b.refuseIf(info.Secure, info, "CREATE SECURE VIEW")
	b.refuseIf(len(info.Options) > 0, info, "a view with options")
	b.refuseIf(info.Catalog+info.Schema != "" && !info.Temporary || info.Schema != "", info, "a view in a schema")
	if outer.views.find(info.Name) != nil {
		switch info.OnConflict {
		case ast.CreateIgnore:
			return outer.views
		case ast.CreateError:
			b.fail(info, "there is already a view %s", quoteName(info.Name))
		}
	}
	return b.define(&view{name: info.Name, query: info.Query.Node, aliases: info.Aliases, outer: outer})
}

// newColumn returns a column for the value of e.
func (b *binder) newColumn(name string, e *expr.Expr) plan.Column {
	column := b.plan.NewColumn(name, e.Type)
	if why := b.whyText[e.Column]; why != "" {
		b.whyText[column.ID] = why
	}
	return column
}

// describe returns the rows of DESCRIBE, with DuckDB's columns.
func (b *binder) describe(r relation) relation {
	names := []string{"column_name", "column_type", "null", "key", "default", "extra"}
	values := &plan.Values{}
	for _, name := range names {
		values.Output = append(values.Output, b.plan.NewColumn(name, types.Varchar.Type()))
	}
	null := expr.Null(types.Varchar.Type())
	for i, c := range r.node.Columns() {
		values.Tuples = append(values.Tuples, []*expr.Expr{text(r.names[i]), text(c.Type.String()), text("YES"), null, null, null})
	}
	return relation{values, names}
}

func text(s string) *expr.Expr { return expr.Const(types.TextValue(s)) }

func bigint(n int64) *expr.Expr { return expr.Const(types.IntValue(types.BigInt.Type(), n)) }

func oneRow() plan.Node { return &plan.Values{Tuples: [][]*expr.Expr{nil}} }

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
