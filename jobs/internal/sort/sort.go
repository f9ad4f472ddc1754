// Package sort sorts lines as GNU sort does under LC_ALL=C, or with --by the rows
// of a table.
//
// Package linekey turns the keys of a line into bytes, once. The engine sorts
// those, and the reducer only writes the lines out.
package sort

import (
	"github.com/spf13/pflag"

	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/tool"
)

// Command returns "mrbatch sort".
func Command() tool.Command {
	var lines lineFlags
	var rows tableFlags
	return tool.Command{
		Name:    "sort",
		Summary: "Sort lines as GNU sort does, or a table by its columns",
		Examples: `mrbatch sort -S 256MiB -o sorted.txt big.txt
# by the third comma-separated field as a number, largest first
mrbatch sort -t, -k3,3nr sales.csv
du -h | mrbatch sort -h
# a table with a header, in CSV, TSV, JSON Lines, Parquet or a log's format
mrbatch sort --by country,age:num:desc users.csv`,
		Help: `Gives the output of LC_ALL=C sort. A key is FIELD[.BYTE][OPTS][,FIELD[.BYTE][OPTS]],
counted from 1, and runs to the end of the line unless it says where it ends.
OPTS are letters from bdfghiMnRrV, and replace those flags for that key.
Lines with equal keys are ordered by the whole line, unless -s or -u is given.
The long options that GNU sort has can be shortened, as in --rev.

-u compares keys, not lines: with -n, 192.0.2.9 and 192.0.2.4 are both 192.0, and
only the first is kept.

--by sorts a table instead. The sort is stable, the header stays on top, and each
row stays as it was written. Under :num and :time, blanks and then unreadable
values come last. Of GNU's options, -r, -s, -t and -u go with it.`,
		FlagAliases: map[string]string{
			"parallel": "workers", "buffer-size": "memory", "temporary-directory": "temp-dir", "batch-size": "merge-factor",
		},
		Rewrite: rewrite,
		Define: func(flags *pflag.FlagSet) tool.Build {
			lines.define(flags)
			rows.define(flags)
			return func(cfg *mr.Config, _ []string) ([]mr.Stage, error) {
				if rows.given() {
					return rows.build(cfg, &lines)
				}
				return lines.build(cfg)
			}
		},
		Finish: func(_ mr.Stats, err error) error { return lines.check.exit(err) },
	}
}
