// Package join joins two tables on equal keys.
//
// Both sides are sorted together by key, with a last byte that puts a key's right
// rows before its left ones. The reducer holds the right rows in a spool, which
// overflows to disk, and streams the left ones past it. With --broadcast nothing
// is sorted: the right side is a hash table that every mapper probes.
package join

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/mrbatch/mrbatch/jobs/internal/heapshare"
	"github.com/mrbatch/mrbatch/jobs/internal/rowcopy"
	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/table"
	"github.com/mrbatch/mrbatch/mr/tool"
)

// Command returns "mrbatch join".
func Command() tool.Command {
	return tool.Command{
		Name:    "join",
		Args:    "LEFT RIGHT",
		Summary: "Join two tables of any size on a key",
		Examples: `mrbatch join events.csv users.csv --on user --type left
# the users without an event
mrbatch join users.csv events.csv --on user --type anti
# look each request up in a small table, and keep the log's order
mrbatch join access.log hosts.csv --left-on client --right-on address \
  --broadcast --select left.time,left.path,right.owner`,
		Help: `Writes a row for every pair with equal keys: the left columns, then the right ones
without their key. Rows come by key, then in left order, then in right order. Each
side is a file, a directory or -, in CSV, TSV, JSON Lines, Parquet or a log's
format, and need not be sorted. Without --format the output is like LEFT.

Columns are names, or positions from 1. Keys are text, so 007 is not 7 unless the
column is given as COL:num. A key with a blank part matches nothing.`,
		Define: define,
	}
}

// The sides, which are also the positions of their arguments.
const (
	left = iota
	right
)

var sideNames = [...]string{"left", "right"}

// A kind says which rows a type of join writes.
type kind struct {
	pairs     bool
	matched   bool    // left rows that have a partner, alone
	unmatched [2]bool // of each side
}

func kindNamed(name string) (kind, bool) {
	k, ok := map[string]kind{
		"inner": {pairs: true},
		"left":  {pairs: true, unmatched: [2]bool{left: true}},
		"right": {pairs: true, unmatched: [2]bool{right: true}},
		"full":  {pairs: true, unmatched: [2]bool{true, true}},
		"semi":  {matched: true},
		"anti":  {unmatched: [2]bool{left: true}},
	}[strings.ToLower(name)]
	return k, ok
}

// A request is what the flags ask for.
type request struct {
	options   table.Options
	on        []string
	sideOn    [2][]string
	kind      kind
	selected  []string
	broadcast bool
}

func define(flags *pflag.FlagSet) tool.Build {
	r := request{kind: kind{pairs: true}}
	flags.StringSliceVar(&r.on, "on", nil, "the key's `COLS` on both sides, such as id or shop,day")
	flags.StringSliceVar(&r.sideOn[left], "left-on", nil, "the key's `COLS` in LEFT")
	flags.StringSliceVar(&r.sideOn[right], "right-on", nil, "the key's `COLS` in RIGHT")
	flags.Func("type", "the `TYPE` of join: inner (the default), left, right, full, semi or anti", func(name string) error {
		var ok bool
		if r.kind, ok = kindNamed(name); !ok {
			return errors.New("choose inner, left, right, full, semi or anti")
		}
		return nil
	})
	flags.StringSliceVar(&r.selected, "select", nil, "write only these `COLS`, such as left.3,right.name")
	flags.BoolVar(&r.broadcast, "broadcast", false, "hold RIGHT in memory, sort nothing and keep LEFT's order")
	r.options.Flags(flags, "input-format", "delimiter", "header", "no-header", "decimal", "tz")

	return func(cfg *mr.Config, args []string) ([]mr.Stage, error) {
		if err := r.check(args); err != nil {
			return nil, err
		}
		j, err := r.plan(cfg)
		if err != nil {
			return nil, err
		}
		if r.broadcast {
			cfg.Inputs = args[:1]
			return []mr.Stage{j.broadcastStage(args[right])}, nil
		}
		return []mr.Stage{j.sortedStage()}, nil
	}
}

func (r *request) check(args []string) error {
	onLeft, onRight := len(r.sideOn[left]), len(r.sideOn[right])
	switch {
	case len(args) != 2:
		return tool.Usagef("join takes two inputs, LEFT and RIGHT, not %d; for several files on a side, name their directory", len(args))
	case args[left] == "-" && args[right] == "-":
		return tool.Usagef("only one side can be standard input")
	case len(r.on) > 0 && onLeft+onRight > 0:
		return tool.Usagef("give --on, or --left-on and --right-on, not both")
	case len(r.on) == 0 && (onLeft == 0 || onRight == 0):
		return tool.Usagef("name the key with --on, or with both --left-on and --right-on")
	case onLeft != onRight:
		return tool.Usagef("--left-on and --right-on must name as many columns, not %d and %d", onLeft, onRight)
	case r.broadcast && r.kind.unmatched[right]:
		return tool.Usagef("--broadcast cannot do a right or full join; leave it out, or swap the sides for a left join")
	}
	return nil
}

// A join is a request, worked out as far as it can be without the input.
type join struct {
	kind
	cfg        *mr.Config
	sources    [2]*rowcopy.Source // the key is their tables' first columns
	keyTypes   []table.Type
	blanks     blankKeys
	selected   []selection
	lines      rowcopy.Lines // of the left side
	rightLines rowcopy.Lines
}

type selection struct{ side, column int }

func (r *request) plan(cfg *mr.Config) (*join, error) {
	j := &join{kind: r.kind, cfg: cfg, keyTypes: make([]table.Type, len(r.on)+len(r.sideOn[left]))}
	heap := heapshare.New(cfg)
	for side := range j.sources {
		keys := slices.Concat(r.on, r.sideOn[side])
		j.sources[side] = rowcopy.NewSource(cfg, heap, r.options, keys)
		for i, key := range keys {
			if _, as := table.ParseColumn(key); as == table.Num {
				j.keyTypes[i] = as
			}
		}
	}
	for _, spec := range r.selected {
		if err := j.selectColumn(spec); err != nil {
			return nil, err
		}
	}
	for _, source := range j.sources {
		if err := source.Table.Check(); err != nil {
			return nil, tool.Usagef("%w", err)
		}
	}

	keys, leftSource, rightSource := len(j.keyTypes), j.sources[left], j.sources[right]
	switch {
	case len(j.selected) > 0:
		leftSource.Picked, rightSource.Picked = true, true
	case !j.pairs:
		j.lines, rightSource.Picked = rowcopy.AnyLines, true
	case j.unmatched[right]: // the right key stands in for the left one
		j.lines, leftSource.Needed, rightSource.Needed = rowcopy.PlainLines, keys, keys
	default:
		j.lines, j.rightLines = rowcopy.PlainLines, rowcopy.PlainTails
		rightSource.Needed, rightSource.Omitted = keys, keys
	}
	return j, nil
}

func (j *join) selectColumn(spec string) error {
	sideName, column, _ := strings.Cut(strings.TrimSpace(spec), ".")
	side := slices.Index(sideNames[:], strings.ToLower(sideName))
	switch {
	case side < 0 || column == "":
		return tool.Usagef("--select must say which side %q is from, as in left.3,right.name", spec)
	case side == right && !j.pairs:
		return tool.Usagef("semi and anti joins write left columns only, so --select cannot have %s", spec)
	}
	columns := &j.sources[side].Table.Columns
	if !slices.Contains(*columns, column) {
		*columns = append(*columns, column)
	}
	j.selected = append(j.selected, selection{side, slices.Index(*columns, column)})
	return nil
}

// style can be called once all of LEFT's files, or a row of any, have been met.
func (j *join) style() rowcopy.Style {
	source := j.sources[left]
	if source.Table.First() == nil && j.unmatched[right] {
		source = j.sources[right]
	}
	return source.Style(j.cfg, j.lines)
}
