package control

import (
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
)

// ConfigError reports settings or stages that make no sense together.
type ConfigError struct {
	Reason string
}

func (e *ConfigError) Error() string { return e.Reason }

// ConfigErrorf returns a [ConfigError].
func ConfigErrorf(format string, args ...any) error {
	return &ConfigError{fmt.Sprintf(format, args...)}
}

// ShownBytes is as much of a record as a message shows.
const ShownBytes = 200

// ShowKey prints a key or record on one short line.
func ShowKey[K any](key K) string {
	switch k := any(key).(type) {
	case []byte:
		return fmt.Sprintf("%.*q", ShownBytes, k)
	case string:
		return fmt.Sprintf("%.*q", ShownBytes, k)
	}
	return fmt.Sprintf("%.*q", ShownBytes, fmt.Sprint(key))
}

// PanicError describes a recovered panic on one line, with the place in the
// job's code. It must be called from the deferred function.
func PanicError(who string, value any) error {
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
