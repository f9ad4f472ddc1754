// Package group aggregates the rows of tables.
//
// A row usually becomes one record: its group as the key, and a tally of
// fixed-size cells as the value, which the engine's hash table adds up without
// encoding anything. What no cell can hold goes in the key of a record of its
// own, with a count, so that repeats still combine and the reducer meets the
// values in order: every value of --distinct and --percentile, and the rare
// number or text that is too long.
//
//	group                 the first cells
//	group  bank           more cells, if one tally cannot hold them all
//	group  lane  value    how often a measure met that value
//
// A group's counts thus reach the reducer before its values, and it finds a
// percentile in one pass with nothing stored.
package group

import (
	"strconv"

	"github.com/spf13/pflag"

	"github.com/mrbatch/mrbatch/jobs/internal/heapshare"
	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/table"
	"github.com/mrbatch/mrbatch/mr/tool"
)

// Command returns "mrbatch group".
func Command() tool.Command {
	return tool.Command{
		Name:    "group",
		Summary: "Count, sum and average the rows of CSV, JSON Lines or logs, by key",
		Examples: `mrbatch group --by movie --avg rate --count ratings.json
# each day's visitors, and the size that 95% of responses stay within
mrbatch group --by time:day --distinct client --percentile 95:bytes access.log
# the ten pages most often missed
mrbatch group --by path --where 'status=404' --top 10 access.log access.log.2.gz`,
		Help: `Writes a row for each group: the --by columns, then the aggregates in the order
given. Without --by there is one row for all, and the default is --count.

A COL is a name, or a position from 1. A suffix cuts a time down: :minute, :hour,
:day, :week, :month, :quarter, :year, or a length such as :5m. --min, --max and
percentiles take numbers, or COL:text or COL:time.

Sums, distinct counts and percentiles are exact. Blanks are left out, and an
aggregate of nothing is blank. A value that is not a number is left out of that
aggregate only, and reported.`,
		Define: define,
	}
}

// A request is what the flags ask for.
type request struct {
	options    table.Options
	by         []string
	aggregates []aggregate
	top        int64
	notes      []string // warnings about the flags
}

func define(flags *pflag.FlagSet) tool.Build {
	var r request
	flags.StringSliceVar(&r.by, "by", nil, "make a group for each value of these `COLS`, such as shop,time:day")
	flags.BoolFunc("count", "the number of rows", func(text string) error {
		wanted, err := strconv.ParseBool(text)
		if wanted {
			r.aggregates = append(r.aggregates, countRows)
		}
		return err
	})
	for _, flag := range []struct {
		aggregate
		usage string
	}{
		{aggregate{function: sum, name: "sum"}, "the exact sum of `COL`"},
		{aggregate{function: average, name: "avg"}, "the mean of `COL`, to six places or six significant digits"},
		{aggregate{function: minimum, name: "min"}, "the least value of `COL`"},
		{aggregate{function: maximum, name: "max"}, "the greatest value of `COL`"},
		{aggregate{function: distinct, name: "distinct"}, "the number of different values of `COL`"},
		{aggregate{function: percentile, name: "median", share: share{1, 2}}, "the middle value of `COL`, or the lower of the middle two"},
	} {
		flags.Func(flag.name, flag.usage, func(column string) error { return r.add(flag.aggregate, column) })
	}
	flags.Func("percentile", "a percentile by nearest rank, as `P:COL`, such as 99.9:bytes", r.addPercentile)
	flags.Int64Var(&r.top, "top", 0, "write only the `N` rows with the largest first aggregate")
	r.options.Flags(flags)

	return func(cfg *mr.Config, _ []string) ([]mr.Stage, error) {
		if flags.Changed("top") && r.top < 1 {
			return nil, tool.Usagef("--top must be at least 1")
		}
		q := newQuery(&r, heapshare.New(cfg))
		if err := q.table.Check(); err != nil {
			return nil, tool.Usagef("%w", err)
		}
		return q.stages(), nil
	}
}
