// Package wordcount counts words. One stage adds up each word's count; for
// --by-count, a second sorts those rows by a key of count and word.
package wordcount

import (
	"github.com/spf13/pflag"

	"github.com/mrbatch/mrbatch/codec"
	"github.com/mrbatch/mrbatch/jobs/internal/words"
	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/tool"
)

// Command returns "mrbatch wordcount".
func Command() tool.Command {
	return tool.Command{
		Name:    "wordcount",
		Summary: "Count how often each word occurs",
		Examples: `mrbatch wordcount book.txt
# the ten most frequent words, whatever their case and punctuation
mrbatch wordcount --words --lower --top 10 books/
mrbatch wordcount --pattern '#\w+' --by-count posts.txt.gz`,
		Help: `Writes each word and its count, in the byte order of the words. By default ASCII
white space separates words, and case and punctuation are kept.`,
		Define: define,
	}
}

func define(flags *pflag.FlagSet) tool.Build {
	var options words.Options
	options.Define(flags)
	byCount := flags.Bool("by-count", false, "put the most frequent words first")
	top := flags.Int64("top", 0, "write only the `N` most frequent words")
	return func(*mr.Config, []string) ([]mr.Stage, error) {
		rule, err := options.Compile()
		switch {
		case err != nil:
			return nil, err
		case flags.Changed("top") && *top < 1:
			return nil, tool.Usagef("--top must be at least 1")
		case *byCount || *top > 0:
			return byFrequency(rule, *top), nil
		default:
			return byWord(rule), nil
		}
	}
}

var columns = []string{"word", "count"}

type groups = mr.Groups[[]byte, int64]

func byWord(rule *words.Rule) []mr.Stage {
	count := counting(rule)
	count.Columns = columns
	count.Reduce = func(groups *groups, out *mr.Output) error {
		for word, counts := range groups.All() {
			out.Text(word).Int(sum(counts)).End()
		}
		return nil
	}
	return []mr.Stage{count.Stage()}
}

// byFrequency writes the first top rows, or all of them if top is 0.
func byFrequency(rule *words.Rule, top int64) []mr.Stage {
	type row = codec.Pair[int64, []byte]
	rank := &mr.Job[row, struct{}]{
		Name:        "rank",
		Key:         codec.PairKey(codec.Int64.Desc(), codec.Bytes),
		Value:       codec.None,
		Partitioner: mr.Range,
		Limit:       top,
		Columns:     columns,
		Reduce: func(rows *mr.Groups[row, struct{}], out *mr.Output) error {
			for row := range rows.All() {
				out.Text(row.Second).Int(row.First).End()
			}
			return nil
		},
	}
	count := counting(rule)
	count.Reduce = func(groups *groups, out *mr.Output) error {
		rows := rank.Emitter(out)
		for word, counts := range groups.All() {
			rows.Emit(row{First: sum(counts), Second: word}, struct{}{})
		}
		return nil
	}
	return []mr.Stage{count.Stage(), rank.Stage()}
}

// counting returns the first stage, but for its reducer.
func counting(rule *words.Rule) *mr.Job[[]byte, int64] {
	return &mr.Job[[]byte, int64]{
		Name:  "count",
		Key:   codec.Bytes,
		Value: codec.Varint,
		Frame: rule.Frame,
		Map: func(in *mr.Input, out *mr.Emitter[[]byte, int64]) error {
			for batch := range rule.Batches(in) {
				mr.EmitSpans(out, batch.Text, batch.Words, 1)
			}
			return nil
		},
		Combine: func(a, b int64) int64 { return a + b },
	}
}

func sum(counts *mr.Values[[]byte, int64]) (total int64) {
	for n := range counts.All() {
		total += n
	}
	return total
}
