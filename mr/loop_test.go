package mr_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mrbatch/mrbatch/mr"
)

func copyNumbers(groups *numberGroups, out *numberEmitter) error {
	for key, value := range groups.Pairs() {
		out.Emit(key, value)
	}
	return nil
}

func TestLoopVariablesAreWrittenInAsManyPartsAsReducers(t *testing.T) {
	t.Chdir(t.TempDir())
	var g mr.Graph
	start := newNumbers()
	mr.From(&g, "fill", counting(900), start)
	result := mr.Repeat(&g, start, 2, nil, func(current, next *numbers) {
		mr.Reduce(&g, "trace", current, &mr.Sink{Name: "rounds"}, printNumbers)
		mr.Reduce(&g, "copy", current, next, copyNumbers)
	})
	mr.Reduce(&g, "print", result, &mr.Sink{Name: "result"}, printNumbers)
	if _, err := mr.Run(t.Context(), mr.Config{OutputDir: "out", Reducers: 3}, g.Stage()); err != nil {
		t.Fatal(err)
	}
	files := tree(t)
	for sink, parts := range map[string]int{"rounds": 6, "result": 3} {
		for part := range parts {
			name := fmt.Sprintf("out/%s/part-r-%05d", sink, part)
			if rows := strings.Count(files[name], "\n"); rows < 200 || rows > 400 {
				t.Errorf("%s has %d rows, want about 300", name, rows)
			}
		}
	}
}

func TestNestedLoopsCountABadRecordOnce(t *testing.T) {
	var g mr.Graph
	start := newNumbers()
	mr.From(&g, "fill", counting(1), start)
	mr.Repeat(&g, start, 3, nil, func(current, next *numbers) {
		inner := mr.Repeat(&g, current, 2, nil, func(_, next *numbers) {
			mr.Map(&g, "read", mr.Source{}, next, func(in *mr.Input, _ *numberEmitter) error {
				for line := range in.Records() {
					if string(line) == "bad" {
						in.Reject(line, "it is bad")
					}
				}
				return nil
			})
		})
		mr.Reduce(&g, "copy", inner, next, copyNumbers)
	})
	t.Chdir(t.TempDir())
	writeFile(t, "in", "good\nbad\n")
	stats, err := mr.Run(t.Context(), mr.Config{Inputs: []string{"in"}}, g.Stage())
	if err != nil || stats.BadRecords != 1 {
		t.Errorf("%d bad records, error %v", stats.BadRecords, err)
	}
}
