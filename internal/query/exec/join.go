package exec

import (
	"errors"

	"github.com/mrbatch/mrbatch/internal/query/plan"
)

func (q *Query) join(*plan.Join, *Consumer) error { return errors.New("joins are not supported yet") }
