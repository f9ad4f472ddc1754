package exec

import (
	"errors"

	"github.com/mrbatch/mrbatch/internal/query/plan"
)

func (q *Query) window(*plan.Window, *Consumer) error {
	return errors.New("windows are not supported yet")
}
