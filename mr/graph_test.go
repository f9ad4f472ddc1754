package mr_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mrbatch/mrbatch/codec"
	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/mrtest"
)

type (
	numbers       = mr.Dataset[int64, int64]
	numberEmitter = mr.Emitter[int64, int64]
	numberGroups  = mr.Groups[int64, int64]
)

func newNumbers() *numbers { return &numbers{Key: codec.Int64, Value: codec.Varint} }

func parseNumbers(in *mr.Input, out *numberEmitter) error {
	for line := range in.Records() {
		left, right, _ := strings.Cut(string(line), " ")
		key, keyErr := strconv.ParseInt(left, 10, 64)
		value, valueErr := strconv.ParseInt(right, 10, 64)
		if err := cmp.Or(keyErr, valueErr); err != nil {
			return err
		}
		out.Emit(key, value)
	}
	return nil
}

func printNumbers(groups *numberGroups, out *mr.Output) error {
	for key, value := range groups.Pairs() {
		out.Int(key).Int(value).End()
	}
	return nil
}

type numberPairs [][2]int64

func (p numberPairs) all(yield func(int64, int64) bool) {
	for _, pair := range p {
		if !yield(pair[0], pair[1]) {
			return
		}
	}
}

func (p numberPairs) text(separator string) string {
	var text []byte
	for _, pair := range p {
		text = fmt.Appendf(text, "%d%s%d\n", pair[0], separator, pair[1])
	}
	return string(text)
}

func (p numberPairs) sorted() numberPairs {
	return slices.SortedStableFunc(slices.Values(p), func(a, b [2]int64) int { return cmp.Compare(a[0], b[0]) })
}

// digest depends on the order of the values.
func digest(sum, value int64) int64 { return (sum*31 + value) % 1_000_003 }

// Two files and an iterator fill one dataset, which a loop co-groups with another in each round.
func TestGraphAgreesWithPlainGo(outer *testing.T) {
	dir := outer.TempDir()
	rapid.Check(outer, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		keys := rapid.SampledFrom([]int64{1, 20, 5000}).Draw(t, "keys")
		draw := func(name string) (pairs numberPairs) {
			for range rapid.SampledFrom([]int{0, 3, 400, 4000}).Draw(t, name) {
				pairs = append(pairs, [2]int64{random.Int64N(keys), random.Int64N(1000)})
			}
			return pairs
		}
		first, second, third, seeds := draw("first"), draw("second"), draw("third"), draw("seeds")
		rounds, stopAt := rapid.IntRange(1, 3).Draw(t, "rounds"), rapid.Int64Range(1, 4).Draw(t, "stop")

		var g mr.Graph
		fixed, start, log := newNumbers(), newNumbers(), &mr.Sink{Name: "log"}
		mr.Map(&g, "first", mr.Source{}, fixed, parseNumbers)
		mr.From(&g, "seeds", seeds.all, start)
		mr.From(&g, "second", second.all, fixed)
		mr.Map(&g, "third", mr.Source{Paths: []string{"mem://third"}}, fixed, parseNumbers)
		done := func(round mr.Counters) bool { return round.Int("round") == stopAt }
		last := mr.Repeat(&g, start, rounds, done, func(current, next *numbers) {
			mr.CoGroup(&g, "mix", fixed, current, mr.Both(next, log),
				func(groups *mr.CoGroups[int64, int64, int64], out codec.Pair[*numberEmitter, *mr.Output]) error {
					if groups.Index() == 0 {
						groups.Counter("round").Add(current.Counters(groups.Task).Int("round") + 1)
					}
					for key, sides := range groups.All() {
						var sum int64
						for value := range sides.Right.All() {
							sum = digest(sum, value)
						}
						for value := range sides.Left.All() {
							if sum = digest(sum, value); sum%5 == 0 {
								break
							}
						}
						out.First.Emit(sum%keys, key)
						out.Second.Int(key).Int(sum).End()
					}
					return nil
				})
		})
		mr.Reduce(&g, "print", fixed, &mr.Sink{}, printNumbers)
		var got numberPairs
		mr.Collect(&g, "collect", last, func(records *numberGroups) error {
			for key, value := range records.Pairs() {
				got = append(got, [2]int64{key, value})
			}
			return nil
		})

		all, current, wantLog := slices.Concat(first, second, third), seeds, numberPairs{}
		for range min(int64(rounds), stopAt) {
			sums, ended := map[int64]int64{}, map[int64]bool{}
			for _, p := range current {
				sums[p[0]] = digest(sums[p[0]], p[1])
			}
			for _, p := range all {
				if !ended[p[0]] {
					sums[p[0]] = digest(sums[p[0]], p[1])
					ended[p[0]] = sums[p[0]]%5 == 0
				}
			}
			current = nil
			for _, key := range slices.Sorted(maps.Keys(sums)) {
				current, wantLog = append(current, [2]int64{sums[key] % keys, key}), append(wantLog, [2]int64{key, sums[key]})
			}
		}

		cfg := mr.Config{
			Inputs: []string{"mem://first"}, TempDir: dir, MaxRecord: 1 << 10,
			Memory:      rapid.SampledFrom([]int64{8 << 20, 256 << 20}).Draw(t, "memory"),
			Workers:     rapid.IntRange(1, 3).Draw(t, "workers"),
			Reducers:    rapid.SampledFrom([]int{1, 3}).Draw(t, "reducers"),
			SortBuffer:  rapid.SampledFrom([]int64{0, 1}).Draw(t, "buffer"),
			MergeFactor: rapid.SampledFrom([]int{0, 2}).Draw(t, "factor"),
			SplitSize:   rapid.SampledFrom([]int64{0, 1000}).Draw(t, "split"),
		}
		result, err := mrtest.RunFiles(cfg, map[string]string{"first": first.text(" "), "third": third.text(" ")}, g.Stage())
		switch {
		case err != nil:
			t.Fatal(err)
		case result.Output != all.sorted().text("\t") || len(result.Parts) != cfg.Reducers:
			t.Fatalf("the dataset came back in %d parts as %.200q", len(result.Parts), result.Output)
		case result.Outputs["log"] != wantLog.text("\t"):
			t.Fatalf("the rounds wrote %.200q, want %.200q", result.Outputs["log"], wantLog.text("\t"))
		case !slices.Equal(got, current.sorted()):
			t.Fatalf("the loop ended with %d other records", len(got))
		case result.Stats.Stages[4].Name != "mix" || int64(result.Stats.Stages[4].Rounds) != min(int64(rounds), stopAt):
			t.Fatalf("the stages are %+v", result.Stats.Stages)
		}
	})
}

func counting(count int64) func(func(int64, int64) bool) {
	return func(yield func(int64, int64) bool) {
		for i := int64(0); i < count && yield(i*7919%count, i); i++ { //nolint:revive // the condition is the loop
		}
	}
}

// Many datasets wait at once, and together they are several times the memory.
func TestWaitingDatasetsMakeRoomAndAreSortedOnce(t *testing.T) {
	const datasets, count, memory = 8, 150_000, 12 << 20
	var g mr.Graph
	var all []*numbers
	for range datasets {
		all = append(all, &numbers{Key: codec.Int64, Value: codec.Int64})
		mr.From(&g, "fill", counting(count), all[len(all)-1])
	}
	read := 0
	for _, d := range slices.Concat(all, all) {
		mr.Collect(&g, "read", d, func(records *numberGroups) error {
			next := int64(0)
			for key := range records.Pairs() {
				if key != next {
					return fmt.Errorf("key %d, want %d", key, next)
				}
				next, read = next+1, read+1
			}
			return nil
		})
	}
	stats, err := mr.Run(t.Context(), mr.Config{Memory: memory, Workers: 2, TempDir: t.TempDir()}, g.Stage())
	if err != nil || read != 2*datasets*count || stats.Spills == 0 {
		t.Fatalf("%d records after %d spills, error %v", read, stats.Spills, err)
	}
	for i, stage := range stats.Stages {
		if stage.PeakMemory > memory || i >= 2*datasets && stage.SpilledBytes > 0 {
			t.Errorf("stage %d reserved %d bytes, and spilled %d", i, stage.PeakMemory, stage.SpilledBytes)
		}
	}
}

func TestASmallLimitAddsNoSpills(t *testing.T) {
	text := numberedLines(400_000)
	top := mr.Job[int64, []byte]{
		Key: codec.Int64.Desc(), Value: codec.Bytes, Limit: 10,
		Reduce: func(*mr.Groups[int64, []byte], *mr.Output) error { return nil },
	}
	feeding := listJob()
	feeding.Reduce = func(groups *mr.Groups[[]byte, []byte], out *mr.Output) error {
		next, n := top.Emitter(out), int64(groups.Index())<<32
		for key := range groups.Pairs() {
			n++ // so that each is better than the last
			next.Emit(n, key)
		}
		return nil
	}
	spills := func(stages ...mr.Stage) int64 {
		stats, err := mr.Run(t.Context(), mr.Config{Stdin: strings.NewReader(text), Stdout: io.Discard, Memory: 8 << 20, Workers: 1, TempDir: t.TempDir()}, stages...)
		if err != nil {
			t.Fatal(err)
		}
		return stats.Spills
	}
	if alone, limited := spills(listJob().Stage()), spills(feeding.Stage(), top.Stage()); alone < 2 || limited > alone {
		t.Errorf("%d spills alone, and %d before a limit", alone, limited)
	}
}

func TestNamedOutputsAreCommittedTogether(t *testing.T) {
	t.Chdir(t.TempDir())
	run := func(input string, failure error) error {
		var g mr.Graph
		d := newNumbers()
		copies := &mr.Sink{Name: "copies", Columns: []string{"line"}}
		mr.Map(&g, "read", mr.Source{}, mr.Both(d, copies), func(in *mr.Input, out codec.Pair[*numberEmitter, *mr.Output]) error {
			for line := range in.Records() {
				out.First.Emit(int64(len(line)), 1)
				out.Second.Text(line).End()
			}
			return nil
		})
		mr.Reduce(&g, "print", d, &mr.Sink{Name: "lengths", Columns: []string{"length", "n"}}, printNumbers)
		mr.Collect(&g, "check", d, func(*numberGroups) error { return failure })
		_, err := mr.Run(t.Context(), mr.Config{Stdin: strings.NewReader(input), OutputDir: "out", Overwrite: true, Format: mr.CSV}, g.Stage())
		return err
	}
	failure := errors.New("the last stage failed")
	if errs := [3]error{run("old\n", nil), run("bb\na\n", nil), run("lost\n", failure)}; errs != [3]error{nil, nil, failure} {
		t.Fatal(errs)
	}
	files := tree(t)
	if _, marked := files["out/_SUCCESS"]; !marked || files["out/copies/part-r-00000"] != "line\nbb\na\n" || files["out/lengths/part-r-00000"] != "length,n\n1,1\n2,1\n" {
		t.Errorf("the files are %q", files)
	}
	// A folder with a marker of its own is another run's.
	writeFile(t, "out/copies/_SUCCESS", "")
	wantError(t, run("a\n", nil), `holds "copies/_SUCCESS"`)
}

func TestFloatCountersAreExact(t *testing.T) {
	var g mr.Graph
	d := newNumbers()
	mr.Map(&g, "add", mr.Source{}, d, func(in *mr.Input, _ *numberEmitter) error {
		for line := range in.Records() {
			x, _ := strconv.ParseFloat(string(line), 64)
			in.FloatCounter("sum").Add(x)
		}
		return nil
	})
	mr.Reduce(&g, "tell", d, &mr.Sink{}, func(groups *numberGroups, out *mr.Output) error {
		out.Float(d.Counters(groups.Task).Float("sum")).End()
		return nil
	})
	for input, want := range map[string]string{
		"1e300\n0.1\n-1e300\n0.2\n": "0.30000000000000004", "5e-324\n5e-324\n": "1e-323", "-3\n0.5\n": "-2.5",
		"1e308\n1e308\n-1e308\n": "1e+308", "inf\n1\n": "Infinity", "inf\n-inf\n": "NaN", "": "0",
	} {
		if result, err := mrtest.Strict(input, g.Stage()); err != nil || result.Output != want+"\n" {
			t.Errorf("%q: got %q, %v; want %s", input, result.Output, err, want)
		}
	}
	text, _ := rows(t, mr.JSONL, []string{"a", "b"}, func(out *mr.Output) { out.Float(math.NaN()).Float(1e6).End() })
	if text != `{"a":null,"b":1000000}`+"\n" {
		t.Errorf("JSON is %q", text)
	}
}

func TestCancellingEndsALoopAndAnIterator(t *testing.T) {
	for _, endless := range []string{"iterator", "loop"} {
		ctx, cancel := context.WithCancel(t.Context())
		var g mr.Graph
		d := newNumbers()
		mr.From(&g, "fill", func(yield func(int64, int64) bool) {
			for yield(1, 1) && endless == "iterator" {
				cancel()
			}
		}, d)
		mr.Repeat(&g, d, math.MaxInt, nil, func(current, next *numbers) {
			mr.Reduce(&g, "round", current, next, func(*numberGroups, *numberEmitter) error { cancel(); return nil })
		})
		if _, err := mr.Run(ctx, mr.Config{}, g.Stage()); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: error %v", endless, err)
		}
	}
}

func TestGraphsThatCannotBeRightAreRefused(t *testing.T) {
	pass := func(*numberGroups, *numberEmitter) error { return nil }
	skip := func(groups *mr.CoGroups[int64, int64, int64], _ *mr.Output) error {
		for range groups.All() { //nolint:revive // reading is the point
		}
		return nil
	}
	for want, build := range map[string]func(g *mr.Graph, filled *numbers){
		"no earlier stage fills": func(g *mr.Graph, d *numbers) { mr.Reduce(g, "r", newNumbers(), d, pass) },
		"needs Repeat":           func(g *mr.Graph, d *numbers) { mr.Reduce(g, "r", d, d, pass) },
		"needs Key and Value":    func(g *mr.Graph, d *numbers) { mr.Reduce(g, "r", d, &numbers{}, pass) },
		"leading parts": func(g *mr.Graph, d *numbers) {
			mr.Reduce(g, "r", d, &numbers{Key: codec.Int64, Value: codec.Varint, GroupBy: codec.Bytes}, pass)
		},
		"empty list of paths": func(g *mr.Graph, d *numbers) {
			mr.Read(g, "r", []string{}, d, func(*mr.Files, *numberEmitter) error { return nil })
		},
		"with itself": func(g *mr.Graph, d *numbers) { mr.CoGroup(g, "c", d, d, &mr.Sink{}, skip) },
		"the same Key": func(g *mr.Graph, d *numbers) {
			reversed := &numbers{Key: codec.Int64.Desc(), Value: codec.Varint}
			mr.From(g, "f", counting(3), reversed)
			mr.CoGroup(g, "c", d, reversed, &mr.Sink{}, skip)
		},
		"needs a directory": func(g *mr.Graph, d *numbers) { mr.Reduce(g, "r", d, &mr.Sink{Name: "a"}, printNumbers) },
		"cannot name":       func(g *mr.Graph, d *numbers) { mr.Reduce(g, "r", d, &mr.Sink{Name: "../a"}, printNumbers) },
		"two outputs": func(g *mr.Graph, d *numbers) {
			mr.Reduce(g, "r", d, &mr.Sink{}, printNumbers)
			mr.Reduce(g, "r", d, &mr.Sink{}, printNumbers)
		},
		"a second time": func(g *mr.Graph, d *numbers) {
			mr.Map(g, "m", mr.Source{}, d, parseNumbers)
			mr.Map(g, "m", mr.Source{}, d, parseNumbers)
		},
		"fills the next round": func(g *mr.Graph, d *numbers) { mr.Repeat(g, d, 2, nil, func(_, _ *numbers) {}) },
		"from outside": func(g *mr.Graph, d *numbers) {
			outside := newNumbers()
			mr.From(g, "f", counting(3), outside)
			mr.Repeat(g, d, 2, nil, func(current, _ *numbers) { mr.Reduce(g, "r", current, outside, pass) })
		},
		"lasts only for a round": func(g *mr.Graph, d *numbers) {
			var leaked *numbers
			mr.Repeat(g, d, 2, nil, func(current, next *numbers) { mr.Reduce(g, "r", current, next, pass); leaked = next })
			mr.Reduce(g, "r", leaked, &mr.Sink{}, printNumbers)
		},
	} {
		var g mr.Graph
		d := newNumbers()
		mr.From(&g, "fill", counting(3), d)
		build(&g, d)
		_, _, err := output(t, mr.Config{Stdin: strings.NewReader("")}, g.Stage())
		wantError(t, err, want)
	}
}
