package exec

import (
	"errors"

	"github.com/mrbatch/mrbatch/internal/query/plan"
)

func (q *Query) aggregate(*plan.Aggregate, *Consumer) error {
	return errors.New("aggregates are not supported yet")
}
