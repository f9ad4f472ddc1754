// Package optimize rewrites a bound plan into one that the executor can run well.
package optimize

import (
	"errors"

	"github.com/mrbatch/mrbatch/internal/query/expr"
	"github.com/mrbatch/mrbatch/internal/query/plan"
)

// Optimize rewrites p in place, and sets its estimates.
func Optimize(p *plan.Plan, env expr.Env) error {
	return errors.New("plans are not optimised yet")
}
