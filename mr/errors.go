package mr

import (
	"fmt"

	"github.com/mrbatch/mrbatch/internal/engine/control"
	"github.com/mrbatch/mrbatch/internal/engine/memory"
)

// ConfigError reports settings or stages that make no sense together. Its one
// field, the string Reason, is the message.
type ConfigError = control.ConfigError

// MemoryError reports that something cannot fit in [Config.Memory]. Its fields are
//
//	What string // that does not fit
//	Need int64  // a Config.Memory that would do
type MemoryError = memory.Error

func decodeError(what string, encoded []byte, err error) error {
	return fmt.Errorf("the job's codec cannot decode the %s %s: %w", what, control.ShowKey(encoded), err)
}
