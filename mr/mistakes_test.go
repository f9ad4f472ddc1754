package mr_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/mrbatch/mrbatch/codec"
	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/mrtest"
)

type textGroups = mr.Groups[[]byte, []byte]

const fewRecords = "a 1\nb 2\na 3\nc 4\n"

func reducing(reduce func(groups *textGroups, out *mr.Output)) *mr.Job[[]byte, []byte] {
	job := listJob()
	job.Reduce = func(groups *textGroups, out *mr.Output) error {
		reduce(groups, out)
		return nil
	}
	return job
}

func TestWhatNoCorrectJobDoesIsRefused(t *testing.T) {
	misgrouped := mr.Job[codec.Pair[[]byte, int64], struct{}]{
		Key: codec.PairKey(codec.Bytes, codec.Int64), Value: codec.None, GroupBy: codec.Int64,
		Map:    func(*mr.Input, *mr.Emitter[codec.Pair[[]byte, int64], struct{}]) error { return nil },
		Reduce: func(*mr.Groups[codec.Pair[[]byte, int64], struct{}], *mr.Output) error { return nil },
	}
	second, third := listJob(), listJob()
	second.Map, third.Map = nil, nil
	skipping := reducing(func(_ *textGroups, out *mr.Output) { third.Emitter(out) })
	valuesTwice := reducing(func(groups *textGroups, out *mr.Output) {
		for _, values := range groups.All() {
			for range 2 {
				for value := range values.All() {
					out.Text(value).End()
				}
			}
		}
	})
	groupsTwice := reducing(func(groups *textGroups, out *mr.Output) {
		for range 2 {
			for key := range groups.Pairs() {
				out.Text(key).End()
			}
		}
	})
	for want, stages := range map[string][]mr.Stage{
		"GroupBy that is not":                                  {misgrouped.Stage()},
		"the next stage is not":                                {skipping.Stage(), second.Stage(), third.Stage()},
		`at the key "a", ranged over its values a second time`: {valuesTwice.Stage()},
		"its groups a second time":                             {groupsTwice.Stage()},
	} {
		_, err := mrtest.Run(fewRecords, stages...)
		wantError(t, err, want)
	}
}

func TestALoopMayGoOnWhereAnotherWasLeft(t *testing.T) {
	job := reducing(func(groups *textGroups, out *mr.Output) {
		for _, values := range groups.All() {
			for first := range values.All() {
				out.Text(first)
				break
			}
			for rest := range values.All() {
				out.Text(rest)
			}
			out.End()
		}
	})
	if result, err := mrtest.Strict(fewRecords, job.Stage()); err != nil || result.Output != "1\t3\n2\n4\n" {
		t.Errorf("%q, error %v", result.Output, err)
	}
}

func TestStrictRunsFindWhatSmallInputHides(t *testing.T) {
	total := func(groups *textGroups, out *mr.Output) {
		var count int64
		for range groups.All() {
			count++
		}
		out.Int(count).End()
	}
	keepsLines := listJob()
	keepsLines.Map = func(in *mr.Input, out *mr.Emitter[[]byte, []byte]) error {
		var lines [][]byte
		for line := range in.Records() {
			lines = append(lines, line)
		}
		for _, line := range lines {
			out.Emit(line, nil)
		}
		return nil
	}
	trustsCombine := countJob()
	trustsCombine.Map = func(in *mr.Input, out *mr.Emitter[[]byte, int64]) error {
		for line := range in.Records() {
			out.Emit(line[:1], 1)
		}
		return nil
	}
	trustsCombine.Reduce = func(groups *mr.Groups[[]byte, int64], out *mr.Output) error {
		for key, count := range groups.Pairs() {
			out.Text(key).Int(count).End()
		}
		return nil
	}
	for name, stage := range map[string]mr.Stage{
		"a row after the loop": reducing(total).Stage(),
		"lines kept":           keepsLines.Stage(),
		"one value for a key":  trustsCombine.Stage(),
		"a value kept": reducing(func(groups *textGroups, out *mr.Output) {
			for _, values := range groups.All() {
				var last []byte
				for value := range values.All() {
					last = value
				}
				out.Text(last).End()
			}
		}).Stage(),
	} {
		if _, err := mrtest.Run(fewRecords, stage); err != nil {
			t.Errorf("%s: the plain run failed: %v", name, err)
		}
		if _, err := mrtest.Strict(fewRecords, stage); err == nil || !strings.Contains(err.Error(), "with many tasks and spills, line 1") {
			t.Errorf("%s: error %v", name, err)
		}
	}
	whole := reducing(total)
	whole.WholePartitions = true
	for _, stage := range []mr.Stage{whole.Stage(), listJob().Stage(), countJob().Stage()} {
		if _, err := mrtest.Strict(fewRecords, stage); err != nil {
			t.Errorf("a correct job failed: %v", err)
		}
	}
}

func TestStrictRunsFindKeptSlices(t *testing.T) {
	type lists = codec.Pair[[]int64, []int64]
	for _, keep := range []bool{false, true} {
		var g mr.Graph
		list := codec.SliceValue(codec.Varint)
		d := &mr.Dataset[int64, lists]{Key: codec.Int64, Value: codec.PairValue(list, list)}
		mr.From(&g, "fill", func(yield func(int64, lists) bool) { yield(1, lists{First: []int64{7}, Second: []int64{8, 9}}) }, d)
		mr.Reduce(&g, "print", d, &mr.Sink{}, func(groups *mr.Groups[int64, lists], out *mr.Output) error {
			for _, values := range groups.All() {
				var last []int64
				for value := range values.All() {
					last = value.First
					if !keep {
						last = slices.Clone(last)
					}
				}
				out.Int(last[0]).End()
			}
			return nil
		})
		if result, err := mrtest.Strict("", g.Stage()); result.Output != "7\n" || (err != nil) != keep {
			t.Errorf("kept %v: %q, error %v", keep, result.Output, err)
		}
	}
}
