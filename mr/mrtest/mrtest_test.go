package mrtest_test

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"testing"

	"github.com/mrbatch/mrbatch/codec"
	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/mrtest"
)

// distinct writes each line once, and takes "?" for a bad record.
var distinct = mr.Job[[]byte, struct{}]{
	Key:   codec.Bytes,
	Value: codec.None,
	Map: func(in *mr.Input, out *mr.Emitter[[]byte, struct{}]) error {
		for line := range in.Records() {
			if string(line) == "?" {
				in.Reject(line, "no answer")
				in.Warn("some did not answer")
				continue
			}
			in.Counter("answers").Add(1)
			out.Emit(line, struct{}{})
		}
		return nil
	},
	Reduce: func(groups *mr.Groups[[]byte, struct{}], out *mr.Output) error {
		for line := range groups.All() {
			out.Text(line).End()
		}
		return nil
	},
}

func ExampleRun() {
	result, err := mrtest.Run("yes\nno\n?\nyes\n", distinct.Stage())
	fmt.Printf("%q %v\n", result.Output, err)
	fmt.Println(result.Stats.Counters, result.Warnings)
	fmt.Println("bad line:", result.Stats.BadSamples[0].Line)
	// Output:
	// "no\nyes\n" <nil>
	// map[answers:3] [some did not answer]
	// bad line: 3
}

func TestRunFilesNeedsNoDisk(t *testing.T) {
	files := map[string]string{"in/a": "b\nd\n", "in/deep/b": "a\nc", "unread": "z\n"}
	cfg := mr.Config{
		Inputs: []string{"mem://in/"}, Reducers: 2, Partitioner: mr.Range, SplitSize: 1,
		TempDir: filepath.Join(t.TempDir(), "missing"),
	}
	result, err := mrtest.RunFiles(cfg, files, distinct.Stage())
	if err != nil || len(result.Parts) != 2 || slices.Contains(result.Parts, "") || result.Output != "a\nb\nc\nd\n" {
		t.Errorf("got %q in parts %q, %v", result.Output, result.Parts, err)
	}
}

func TestRunFilesReportsAMissingFile(t *testing.T) {
	if _, err := mrtest.RunFiles(mr.Config{Inputs: []string{"mem://a"}}, nil, distinct.Stage()); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}
