package yarn

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/mrbatch/mrbatch/internal/engine/schedule"
	"github.com/mrbatch/mrbatch/mr"
)

// A failure is what a task that failed leaves in the working directory, and the error that the user sees.
type failure struct {
	Message string
	Memory  *mr.MemoryError
	Packed  []byte // by the graph
	cause   error
}

func newFailure(err error, graph *schedule.Graph) *failure {
	f := &failure{Message: err.Error()}
	f.Memory, _ = errors.AsType[*mr.MemoryError](err)
	if graph != nil && graph.PackError != nil {
		f.Packed = graph.PackError(err)
	}
	return f
}

func (f *failure) Error() string { return f.Message }
func (f *failure) Unwrap() error { return f.cause }

// taskFailure is the error of the first task that failed and did not then succeed, or nil.
func taskFailure(work store, graph *schedule.Graph) error {
	names := map[string]bool{}
	for entry, err := range work.system.List(work.ctx, work.url) {
		if err != nil {
			return nil
		}
		names[entry.Name()] = true
	}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		if reported, failed := strings.CutPrefix(name, failurePrefix); !failed || names[reported] {
			continue
		}
		f, err := load[failure](work, name)
		switch {
		case err != nil:
			continue
		case f.Memory != nil:
			return f.Memory
		case f.Packed != nil:
			f.cause = graph.UnpackError(f.Packed)
		}
		return &f
	}
	return nil
}
