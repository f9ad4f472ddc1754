package exec

import (
	"errors"

	"github.com/mrbatch/mrbatch/internal/query/plan"
)

func (q *Query) sort(*plan.Sort, *Consumer) error { return errors.New("ORDER BY is not supported yet") }
