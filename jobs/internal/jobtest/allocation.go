package jobtest

import (
	"strings"
	"testing"

	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/tool"
)

// CheckNoAllocationPerRow runs a job on fewer rows and on more, and fails if the
// allocations grow with them. Each of rows makes the lines of one input.
func CheckNoAllocationPerRow(t *testing.T, command tool.Command, args []string, cfg mr.Config, rows ...func(i int) string) {
	t.Helper()
	const few, more = 8000, 16000 // both fill the head that a format is told from
	cfg.Workers = 1
	allocations := func(count int) float64 {
		inputs := make([]string, len(rows))
		for n, row := range rows {
			var text strings.Builder
			for i := range count {
				text.WriteString(row(i))
			}
			inputs[n] = text.String()
		}
		return testing.AllocsPerRun(1, func() {
			if _, err := Run(command, args, cfg, inputs...); err != nil {
				t.Fatal(err)
			}
		})
	}
	if extra := allocations(more) - allocations(few); extra > (more-few)/10 {
		t.Errorf("%q: %d more rows took %.0f more allocations", args, more-few, extra)
	}
}
