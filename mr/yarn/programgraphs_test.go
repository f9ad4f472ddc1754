package yarn

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"strconv"

	"github.com/spf13/pflag"

	"github.com/mrbatch/mrbatch/codec"
	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/tool"
)

// The graphs of a user's program. Their output changes if values come in another
// order, if two datasets are cut at different keys, or if a counter is lost.

type (
	scores       = mr.Dataset[string, int64]
	scoreEmitter = mr.Emitter[string, int64]
)

func newScores() *scores { return &scores{Key: codec.String, Value: codec.Varint} }

func graphCommand(name string, build func(g *mr.Graph, args []string)) tool.Command {
	return tool.Command{Name: name, Define: func(*pflag.FlagSet) tool.Build {
		return func(_ *mr.Config, args []string) ([]mr.Stage, error) {
			var g mr.Graph
			build(&g, args)
			return []mr.Stage{g.Stage()}, nil
		}
	}}
}

func graphCommands() []tool.Command {
	return []tool.Command{
		graphCommand("decay", decayGraph), graphCommand("fan", fanGraph), graphCommand("rank", rankGraph), graphCommand("peek", peekGraph),
		graphCommand("tally", tallyGraph),
	}
}

func readScores(in *mr.Input, out *scoreEmitter) error {
	for line := range in.Records() {
		word, digits, _ := bytes.Cut(line, []byte(" "))
		if score, err := strconv.ParseInt(string(digits), 10, 64); err != nil {
			in.Reject(line, "no score")
		} else {
			in.Counter("scores").Add(1)
			out.Emit(string(word), score)
		}
	}
	return nil
}

func digest(sum int64, values *mr.Values[string, int64]) int64 {
	for value := range values.All() {
		if sum = int64(crc32.ChecksumIEEE(fmt.Append(nil, sum, ",", value))); value < 0 {
			panic(errors.New("a score is negative"))
		}
	}
	return sum
}

// decayGraph has two inputs, a co-group in a loop that its counters end after two rounds, and two named outputs.
func decayGraph(g *mr.Graph, args []string) {
	start, weights := newScores(), newScores()
	rounds, result := &mr.Sink{Name: "rounds"}, &mr.Sink{Name: "result", Columns: []string{"word", "digest", "share"}}
	mr.Map(g, "read", mr.Source{Paths: args[:1]}, start, readScores)
	mr.Map(g, "weigh", mr.Source{Paths: args[1:]}, weights, readScores)
	settled := func(round mr.Counters) bool { return round.Int("first round") == 0 }
	last := mr.Repeat(g, start, 5, settled, func(current, next *scores) {
		mr.CoGroup(g, "mix", current, weights, mr.Both(next, rounds), func(words *mr.CoGroups[string, int64, int64], out codec.Pair[*scoreEmitter, *mr.Output]) error {
			read := current.Counters(words.Task).Int("scores")
			for word, sides := range words.All() {
				sum := digest(digest(read, sides.Left), sides.Right)
				words.Counter("first round").Add(min(read, 1))
				words.FloatCounter("mass").Add(1 / float64(sum))
				out.First.Emit(word, sum)
				out.Second.String(word).Int(sum).End()
			}
			return nil
		})
	})
	mr.Reduce(g, "write", last, result, func(words *mr.Groups[string, int64], out *mr.Output) error {
		mass := last.Counters(words.Task).Float("mass")
		for word, sum := range words.Pairs() {
			out.String(word).Int(sum).Float(1 / float64(sum) / mass).End()
		}
		return nil
	})
}

// fanGraph has every other kind of stage, several that fill one dataset or write one sink, and a source in a loop.
func fanGraph(g *mr.Graph, _ []string) {
	all, numbered, unused, rows := newScores(), newScores(), newScores(), &mr.Sink{Columns: []string{"word", "number"}}
	all.WholePartitions = true
	mr.From(g, "seed", func(yield func(string, int64) bool) { _ = yield("w7", 1) && yield("seed", 2) }, all)
	mr.Map(g, "read", mr.Source{}, mr.Both(all, rows), func(in *mr.Input, out codec.Pair[*scoreEmitter, *mr.Output]) error {
		for line := range in.Records() {
			if out.First.Emit(string(line[:min(len(line), 3)]), int64(len(line))); bytes.HasSuffix(line, []byte("00")) {
				out.Second.Text(line).Int(0).End()
			}
		}
		return nil
	})
	mr.Read(g, "count files", nil, mr.Both(all, unused), func(files *mr.Files, out codec.Pair[*scoreEmitter, *scoreEmitter]) error {
		out.First.Emit("w7", int64(files.Len()))
		return nil
	})
	mr.Reduce(g, "number", all, numbered, func(words *mr.Groups[string, int64], out *scoreEmitter) error {
		var sum int64 // which is right only in one task
		for word, values := range words.All() {
			sum = digest(sum, values)
			out.Emit(word, sum)
		}
		return nil
	})
	best := &scores{Key: codec.String, Value: codec.Varint, Limit: 9, Combine: func(a, b int64) int64 { return a + b }}
	last := mr.Repeat(g, numbered, 2, nil, func(current, next *scores) {
		mr.Map(g, "read again", mr.Source{}, next, readScores)
		mr.CoGroup(g, "keep", current, unused, next, func(words *mr.CoGroups[string, int64, int64], out *scoreEmitter) error {
			for word, sides := range words.All() {
				out.Emit(word, digest(0, sides.Left))
			}
			return nil
		})
	})
	write := func(words *mr.Groups[string, int64], out *mr.Output) error {
		for word, values := range words.All() {
			out.String(word).Int(digest(0, values)).End()
		}
		return nil
	}
	mr.Reduce(g, "write", last, rows, write)
	mr.Reduce(g, "choose", last, best, func(words *mr.Groups[string, int64], out *scoreEmitter) error {
		for word, value := range words.Pairs() {
			out.Emit(word, value)
		}
		return nil
	})
	mr.Reduce(g, "write the first", best, rows, func(words *mr.Groups[string, int64], out *mr.Output) error {
		for word := range words.All() {
			out.String(word).Int(1).End()
		}
		return nil
	})
	mr.Collect(g, "tell", numbered, func(words *mr.Groups[string, int64]) error {
		var sum int64
		for _, values := range words.All() {
			sum = digest(sum, values)
		}
		_, err := fmt.Fprintln(os.Stderr, "collected", sum, best.Counters(words.Task).Int("none"), last.Counters(words.Task).Int("scores"))
		return err
	})
}

// rankGraph is the least graph, whose parts may be hashed.
func rankGraph(g *mr.Graph, _ []string) {
	all := newScores()
	mr.Map(g, "read", mr.Source{}, all, readScores)
	mr.Reduce(g, "write", all, &mr.Sink{}, func(words *mr.Groups[string, int64], out *mr.Output) error {
		for word, values := range words.All() {
			out.String(word).Int(digest(0, values)).End()
		}
		return nil
	})
}

// tallyGraph names counters after its data.
func tallyGraph(g *mr.Graph, _ []string) {
	all := newScores()
	mr.Map(g, "read", mr.Source{}, all, func(in *mr.Input, out *scoreEmitter) error {
		for line := range in.Records() {
			in.Counter(string(line)).Add(1)
			in.FloatCounter("half " + string(line)).Add(0.5)
			out.Emit(string(line), 1)
		}
		return nil
	})
	mr.Reduce(g, "write", all, &mr.Sink{}, func(words *mr.Groups[string, int64], out *mr.Output) error {
		counted := all.Counters(words.Task)
		for word := range words.All() {
			out.Int(counted.Int(word)).Float(counted.Float("half " + word)).End()
		}
		return nil
	})
}

// peekGraph hands a later stage a variable.
func peekGraph(g *mr.Graph, _ []string) {
	all, words := newScores(), int64(0)
	mr.Map(g, "read", mr.Source{}, all, readScores)
	mr.Repeat(g, all, 2, nil, func(current, next *scores) {
		mr.Reduce(g, "use", current, next, func(_ *mr.Groups[string, int64], out *scoreEmitter) error {
			out.Emit("words", words)
			return nil
		})
		mr.Collect(g, "count", next, func(*mr.Groups[string, int64]) error { words++; return nil })
	})
}
