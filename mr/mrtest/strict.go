package mrtest

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mrbatch/mrbatch/internal/sys/stress"
	"github.com/mrbatch/mrbatch/mr"
)

// mostTasks keeps a strict run of a large input quick.
const mostTasks = 2000

// Strict is [Run], and then runs the stages again as large input would make the
// engine run them: with a task for each record and for each group, a spill after
// every task, and borrowed bytes overwritten as soon as their loop has moved on.
// It fails if the two runs differ in their rows or counters.
//
// So it finds jobs that keep borrowed bytes, that count on one call of Map or
// Reduce, or whose Combine depends on the order. Setup and Collect run twice.
func Strict(input string, stages ...mr.Stage) (Result, error) {
	return strict(func() mr.Config { return mr.Config{Stdin: strings.NewReader(input)} }, len(input), nil, stages)
}

// StrictFiles is [Strict] for [RunFiles]. The input must be files, as it is read twice.
func StrictFiles(cfg mr.Config, files map[string]string, stages ...mr.Stage) (Result, error) {
	size := 0
	for _, text := range files {
		size += len(text)
	}
	cfg.Stdin = nil
	return strict(func() mr.Config { return cfg }, size, files, stages)
}

func strict(config func() mr.Config, size int, files map[string]string, stages []mr.Stage) (Result, error) {
	plain, err := RunFiles(config(), files, stages...)
	if err != nil {
		return plain, err
	}
	cfg := config()
	cfg.SplitSize, cfg.Workers = int64(size/mostTasks+1), cmp.Or(cfg.Workers, 3)
	stressed, err := run(stress.With(context.Background()), cfg, files, stages)
	if err == nil {
		err = difference(plain, stressed)
	}
	if err != nil {
		return plain, fmt.Errorf(`with many tasks and spills, %w
Map and Reduce are called once for each task (WholePartitions makes one reduce task of a part), a slice is
borrowed until its loop moves on (after that it reads as ### or zeros), and Combine must not depend on the order`, err)
	}
	return plain, nil
}

func difference(plain, stressed Result) error {
	if plain.Output != stressed.Output {
		return firstDifference("the output", plain.Output, stressed.Output)
	}
	for _, name := range slices.Sorted(maps.Keys(plain.Outputs)) {
		if plain.Outputs[name] != stressed.Outputs[name] {
			return firstDifference("the output "+name, plain.Outputs[name], stressed.Outputs[name])
		}
	}
	// Maps print in key order, and NaN as itself.
	counters := func(r Result) string { return fmt.Sprint(r.Stats.Counters, r.Stats.FloatCounters) }
	if want, got := counters(plain), counters(stressed); got != want {
		return fmt.Errorf("the counters are %s, and not %s", got, want)
	}
	return nil
}

func firstDifference(what, plain, stressed string) error {
	want, got := strings.SplitAfter(plain, "\n"), strings.SplitAfter(stressed, "\n")
	line := 0
	for line < min(len(want), len(got))-1 && want[line] == got[line] {
		line++
	}
	return fmt.Errorf("line %d of %s is %q, and not %q", line+1, what, got[line], want[line])
}
