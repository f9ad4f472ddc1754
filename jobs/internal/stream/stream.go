// Package stream runs Hadoop Streaming jobs.
//
// A command line is rewritten into flags, which with the -D settings describe a
// job. Each map task pipes one split through the mapper, cuts the lines that
// come back into key and value, and emits them. Each reduce task pipes one
// whole partition through the reducer. Splits, hashes, key order and the names
// of part files are Hadoop's, so the parts come out the same.
//
//	source.go     records of the input        sink.go     records of the output
//	command.go    a script in a task          shuffle.go  order, parts, combiner
//	aggregate.go  -reducer aggregate          tasks.go    task numbers, environment
package stream

import (
	"github.com/spf13/pflag"

	"github.com/mrbatch/mrbatch/jobs/internal/stream/script"
	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/tool"
)

// Command returns the stream command.
func Command() tool.Command {
	var temp script.TempDir
	return tool.Command{
		Name:    "stream",
		Args:    "-input PATH -output DIR [-mapper COMMAND] [-reducer COMMAND]",
		Summary: "Run Hadoop Streaming scripts as they are",
		Examples: `mrbatch stream -input in/ -output out/ -mapper ./map.py -reducer ./reduce.py
# Map only
mrbatch stream -input access.log -output paths -mapper 'cut -d " " -f 7' -reducer NONE
# Without -output, the result goes to stdout
mrbatch stream -input book.txt -mapper "tr -cs A-Za-z '\n'" -reducer 'uniq -c'`,
		Help: `Takes the options of "hadoop jar hadoop-streaming.jar", with one dash or two,
and writes the same part files. Besides those below, they are -output DIR,
-numReduceTasks N, -conf FILE and -D KEY=VALUE. What needs Java is refused.
As in Hadoop, --output DIR is a directory too; -o FILE writes one file.

A command gets no shell: spaces separate its words, and quotes make one. A script
reads lines and writes lines, whose key ends at the first tab. -v shows what it
writes to stderr, and its counters. Its own memory does not count towards -S.`,
		Rewrite: rewrite,
		Define: func(flags *pflag.FlagSet) tool.Build {
			var o options
			o.define(flags)
			return func(cfg *mr.Config, _ []string) ([]mr.Stage, error) {
				if flags.Changed("cluster") {
					return nil, tool.Usagef("scripts need no mrbatch on a cluster: give the same options to hadoop jar hadoop-streaming.jar")
				}
				temp.Parent = cfg.TempDir
				j, err := newJob(&o, flags, cfg, &temp)
				if err != nil {
					return nil, err
				}
				return []mr.Stage{j.stage()}, nil
			}
		},
		Finish: func(_ mr.Stats, err error) error {
			temp.Remove()
			return err
		},
	}
}
