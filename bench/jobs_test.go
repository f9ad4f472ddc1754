package main

import (
	"slices"
	"testing"

	"github.com/spf13/pflag"

	"github.com/mrbatch/mrbatch/jobs"
	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/table"
	mrtool "github.com/mrbatch/mrbatch/mr/tool"
)

// BenchmarkParse reads a text column and a number column, on one worker.
func BenchmarkParse(b *testing.B) {
	for _, format := range []struct {
		name, text, number string
		in                 input
	}{
		{"log", "path", "status", logs},
		{"csv", "user", "time", events},
		{"jsonl", "movie", "rate", ratings},
	} {
		b.Run(format.name, func(b *testing.B) {
			runStages(b, mr.Config{Workers: 1}, func(*mr.Config, []string) ([]mr.Stage, error) {
				columns := &table.Table{Columns: []string{format.text, format.number}}
				parse := mr.MapOnly{Frame: columns.Frame, Map: func(in *mr.Input, out *mr.Output) error {
					var sum int64
					for row := range table.Rows(in) {
						n, _ := row.Int(1)
						sum += n + int64(len(row.Text(0)))
					}
					out.Int(sum).End()
					return nil
				}}
				return []mr.Stage{parse.Stage()}, nil
			}, format.in)
		})
	}
}

// BenchmarkJob runs built-in jobs inside this process, where the testing flags can profile them.
func BenchmarkJob(b *testing.B) {
	for _, w := range []workload{
		sortLogs,
		job("wordcount-logs", "wordcount", logs),
		logstats,
		job("group-logs", "group --by path --sum bytes", logs),
		job("sort-novels", "sort", novels),
		wordcount,
		job("wordcount-words", "wordcount --words --lower", novels),
		job("index", "index", novels),
		sortRecords, sortCSV, group, behavior, join,
	} {
		b.Run(w.name, func(b *testing.B) {
			args, all := w.args[:slices.Index(w.args, "-o")], jobs.All()
			command := all[slices.IndexFunc(all, func(c mrtool.Command) bool { return c.Name == args[0] })]
			runStages(b, mr.Config{}, func(cfg *mr.Config, paths []string) ([]mr.Stage, error) {
				flags := pflag.NewFlagSet(command.Name, pflag.ContinueOnError)
				build := command.Define(flags)
				must(b, flags.Parse(args[1:]))
				return build(cfg, paths)
			}, w.inputs...)
		})
	}
}
