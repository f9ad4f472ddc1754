// Package mrtest runs a job on a few strings, for unit tests.
//
//	result, err := mrtest.Strict("to be or not to be\n", count.Stage())
//	if want := "be\t2\nnot\t1\nor\t1\nto\t2\n"; err != nil || result.Output != want {
//		t.Errorf("got %q, %v; want %q", result.Output, err, want)
//	}
//
// The engine is the real one, but the input and output are in memory. Under [Run]
// nothing touches the disk unless the data is large enough to spill. [Strict] also
// runs the job as large input would, and so finds the mistakes that small input hides.
package mrtest

import (
	"context"
	"maps"
	"strings"
	"testing/fstest"

	"github.com/mrbatch/mrbatch/mr"
)

// A Result is what a run wrote and reported.
type Result struct {
	Output   string            // all the parts, in order
	Parts    []string          // one for each reducer
	Outputs  map[string]string // those of a graph's named sinks
	Warnings []string
	Stats    mr.Stats // with the counters and the bad records
}

// Run runs stages on one input, with the default settings.
func Run(input string, stages ...mr.Stage) (Result, error) {
	return RunFiles(mr.Config{Stdin: strings.NewReader(input)}, nil, stages...)
}

// RunFiles runs stages under cfg, whose output and Warn it replaces. It makes
// each of files readable as "mem://" and its name, for cfg.Inputs and for side
// files. A name may have slashes, which make directories.
func RunFiles(cfg mr.Config, files map[string]string, stages ...mr.Stage) (Result, error) {
	return run(context.Background(), cfg, files, stages)
}

func run(ctx context.Context, cfg mr.Config, files map[string]string, stages []mr.Stage) (Result, error) {
	var result Result
	memory := &memoryFS{inputs: fstest.MapFS{}}
	for name, text := range files {
		memory.inputs[name] = &fstest.MapFile{Data: []byte(text)}
	}
	systems := map[string]mr.FileSystem{scheme: memory}
	maps.Copy(systems, cfg.FileSystems)
	cfg.FileSystems = systems
	cfg.Output, cfg.OutputDir, cfg.PartName = "", scheme+"://.output", nil
	cfg.Warn = func(message string) { result.Warnings = append(result.Warnings, message) }

	stats, err := mr.Run(ctx, cfg, stages...)
	result.Stats = stats
	if err == nil {
		result.Parts, result.Outputs = memory.parts()
		result.Output = strings.Join(result.Parts, "")
	}
	return result, err
}
