// Package exampletest runs an example in every way that must give one answer.
package exampletest

import (
	"maps"
	"slices"
	"testing"

	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/mrtest"
)

// Run reads all the files, strictly in ample memory, and again in the least.
func Run(t *testing.T, files map[string]string, stage func() mr.Stage) mrtest.Result {
	t.Helper()
	cfg := mr.Config{Memory: 2 << 30, TempDir: t.TempDir()}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		cfg.Inputs = append(cfg.Inputs, "mem://"+name)
	}
	ample, err := mrtest.StrictFiles(cfg, files, stage())
	if err != nil {
		t.Fatal(err)
	}
	cfg.Memory, cfg.SortBuffer = 12<<20, 1
	cramped, err := mrtest.RunFiles(cfg, files, stage())
	if err != nil || cramped.Output != ample.Output || !maps.Equal(cramped.Outputs, ample.Outputs) || cramped.Stats.Spills == 0 {
		t.Fatalf("in little memory: %d spills, error %v, %.200q", cramped.Stats.Spills, err, cramped.Output)
	}
	return ample
}
