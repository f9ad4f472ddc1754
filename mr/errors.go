package mr

import (
	"fmt"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/dustin/go-humanize"
)

// ConfigError reports settings or stages that make no sense together.
type ConfigError struct {
	Reason string
}

func (e *ConfigError) Error() string { return e.Reason }

// MemoryError reports that something cannot fit in [Config.Memory].
type MemoryError struct {
	What string // that does not fit
	Need int64  // a Config.Memory that would do
}

func (e *MemoryError) Error() string { return "not enough memory for " + e.What }

func showSize(bytes int64) string { return humanize.IBytes(uint64(bytes)) }

const shownBytes = 200

// showKey prints a key or record on one short line.
func showKey[K any](key K) string {
	switch k := any(key).(type) {
	case []byte:
		return fmt.Sprintf("%.*q", shownBytes, k)
	case string:
		return fmt.Sprintf("%.*q", shownBytes, k)
	}
	return fmt.Sprintf("%.*q", shownBytes, fmt.Sprint(key))
}

func decodeError(what string, encoded []byte, err error) error {
	return fmt.Errorf("the job's codec cannot decode the %s %s: %w", what, showKey(encoded), err)
}

// panicError describes a recovered panic on one line, with the place in the
// job's code. It must be called from the deferred function.
func panicError(who string, value any) error {
	var pcs [32]uintptr
	frames := runtime.CallersFrames(pcs[:runtime.Callers(3, pcs[:])])
	for {
		frame, more := frames.Next()
		if !more || !strings.HasPrefix(frame.Function, "runtime.") && !strings.HasPrefix(frame.Function, "internal/") {
			text := strings.ReplaceAll(fmt.Sprint(value), "\n", " ")
			return fmt.Errorf("%s panicked: %s (in %s:%d)", who, text, filepath.Base(frame.File), frame.Line)
		}
	}
}
