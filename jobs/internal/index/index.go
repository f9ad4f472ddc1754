// Package index lists the files that hold each word.
//
// The key is a word and a file's number, grouped by the word. A word's files
// therefore arrive in input order, and its row is written as they come.
package index

import (
	"strconv"

	"github.com/spf13/pflag"

	"github.com/mrbatch/mrbatch/codec"
	"github.com/mrbatch/mrbatch/jobs/internal/words"
	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/tool"
)

// Command returns "mrbatch index".
func Command() tool.Command {
	return tool.Command{
		Name:    "index",
		Summary: "List the files that hold each word, with a count for each",
		Examples: `mrbatch index a.txt b.txt
mrbatch index --words --lower --min-length 3 -o index.tsv notes/`,
		Help: `Writes each word and a list such as a.txt:3,b.txt:1, with the files in input
order. What a word is, is as for wordcount.`,
		Define: func(flags *pflag.FlagSet) tool.Build {
			var options words.Options
			options.Define(flags)
			return func(*mr.Config, []string) ([]mr.Stage, error) {
				rule, err := options.Compile()
				if err != nil {
					return nil, err
				}
				return []mr.Stage{stage(rule)}, nil
			}
		},
	}
}

// A posting is a word and the number of a file.
type posting = codec.Pair[[]byte, uint64]

func stage(rule *words.Rule) mr.Stage {
	job := &mr.Job[posting, int64]{
		Name:    "index",
		Key:     codec.PairKey(codec.Bytes, codec.Uint64),
		Value:   codec.Varint,
		GroupBy: codec.Bytes,
		Frame:   rule.Frame,
		Map: func(in *mr.Input, out *mr.Emitter[posting, int64]) error {
			for batch := range rule.Batches(in) {
				emitEach(batch, uint64(in.File().Index), out)
			}
			return nil
		},
		Combine: func(a, b int64) int64 { return a + b },
		Reduce:  reduce,
		Columns: []string{"word", "files"},
	}
	return job.Stage()
}

func emitEach(batch words.Batch, file uint64, out *mr.Emitter[posting, int64]) {
	for i := range batch.Len() {
		out.Emit(posting{First: batch.Word(i), Second: file}, 1)
	}
}

func reduce(groups *mr.Groups[posting, int64], out *mr.Output) error {
	var entry []byte
	writeEntry := func(file uint64, count int64, separator string) {
		entry = append(groups.AppendFileName(entry[:0], int(file)), ':')
		entry = append(strconv.AppendInt(entry, count, 10), separator...)
		out.Piece(entry)
	}
	for first, postings := range groups.All() {
		out.Text(first.First).BeginText()
		file, total := first.Second, int64(0)
		for posting, count := range postings.Pairs() {
			if posting.Second != file {
				writeEntry(file, total, ",")
				file, total = posting.Second, 0
			}
			total += count
		}
		writeEntry(file, total, "")
		out.EndText().End()
	}
	return nil
}
