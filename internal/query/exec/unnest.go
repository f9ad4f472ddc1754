package exec

import (
	"errors"

	"github.com/mrbatch/mrbatch/internal/query/plan"
)

func (q *Query) unnest(*plan.Unnest, *Consumer) error {
	return errors.New("unnest is not supported yet")
}
