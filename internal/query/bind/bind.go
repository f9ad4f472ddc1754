// Package bind turns the text of a query into a logical plan.
package bind

import (
	"errors"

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

// An Error is a problem at a place in a query. Its text shows the line, and a
// caret under the place.
type Error struct {
	Err error
	// Mistake says that the query is at fault. It is false when the catalog
	// failed, and Err is then the catalog's error.
	Mistake bool
}

func (e *Error) Error() string { return e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// Bind returns the plan of a query's last statement, which must go through
// optimize.Optimize before it runs. Any error is an *Error. DESCRIBE becomes
// a plan of Values.
func Bind(query string, options Options) (*plan.Plan, error) {
	return nil, &Error{Err: errors.New("queries are not bound yet")}
}
