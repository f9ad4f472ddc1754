// Package recommend suggests items to users, from the items that other users have
// together with theirs.
//
// With R as the matrix of users by items, the work is two sparse products: RᵀR gives
// the similarities, of which each item keeps the best, and R times those gives the
// scores. Both are done a row at a time. One stage sends each row the vectors that it
// is a sum of, and the next adds them up in a dense array. So the sort handles a
// record for each rating, and not for each pair of ratings.
//
// A dataset keeps the values of a key in the order of their emitting, so every sum
// is taken in the order of the users or of the items, whatever the memory and workers.
package recommend

import (
	"cmp"
	"slices"

	"github.com/spf13/pflag"

	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/table"
	"github.com/mrbatch/mrbatch/mr/tool"
)

// Command returns "mrbatch recommend".
func Command() tool.Command {
	return tool.Command{
		Name:    "recommend",
		Summary: "Suggest items to each user, from what others have with theirs",
		Examples: `mrbatch recommend purchases.csv
mrbatch recommend --user uid --item movie --rating rate --top 5 ratings.jsonl
# The items that are most often bought together:
mrbatch recommend --similar --measure count --user order --item product sales.csv`,
		Help: `Reads a table of users, items and perhaps ratings, and writes "user, item, score":
for each user the best of the items that they lack. A score is the sum, over the
user's items, of the rating times the similarity of the two items.

Of repeated pairs the last counts. A row without a user or an item, or whose
rating is not a number, is bad.`,
		Define: func(flags *pflag.FlagSet) tool.Build { return define(flags, maxWindowBits) },
	}
}

// options are what the stages depend on. A limit of 0 keeps all.
type options struct {
	measure                   measure
	neighbours, maxItems, top int
	rated, similar            bool
	windowBits                int
}

func define(flags *pflag.FlagSet, windowBits int) tool.Build {
	o := options{windowBits: windowBits}
	user := flags.String("user", "1", "the `COLUMN` of the user")
	item := flags.String("item", "2", "the `COLUMN` of the item")
	rating := flags.String("rating", "", "the `COLUMN` of the rating (default: 1 for every row)")
	measureName := flags.String("measure", "cosine", "the `SIMILARITY` of two items: cosine, llr or count")
	flags.IntVar(&o.neighbours, "neighbours", 100, "keep each item's `K` most similar; 0 keeps all")
	flags.IntVar(&o.maxItems, "max-items", 1000, "pair up a sample of `N` items of a user who has more; 0 keeps all")
	flags.IntVar(&o.top, "top", 10, "write `N` rows for each user; 0 keeps all")
	flags.BoolVar(&o.similar, "similar", false, `write "item, neighbour, score" instead`)
	var tableOptions table.Options
	tableOptions.Flags(flags)

	return func(*mr.Config, []string) ([]mr.Stage, error) {
		o.measure, o.rated = measure(*measureName), flags.Changed("rating")
		if !slices.Contains([]measure{cosine, llr, count}, o.measure) {
			return nil, tool.Usagef("--measure must be cosine, llr or count, not %q", *measureName)
		}
		if min(o.neighbours, o.maxItems, o.top) < 0 {
			return nil, tool.Usagef("--neighbours, --max-items and --top cannot be negative; 0 keeps all")
		}
		ratings := &table.Table{Options: tableOptions, Columns: []string{*user, *item}, Usual: []string{"user", "item"}}
		ratings.Header = cmp.Or(ratings.Header, table.LikelyHeader)
		if o.rated {
			ratings.Columns = append(ratings.Columns, *rating)
		}
		if err := ratings.Check(); err != nil {
			return nil, tool.Usagef("%w", err)
		}
		return []mr.Stage{o.graph(ratings.Frame).Stage()}, nil
	}
}
