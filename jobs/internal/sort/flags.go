package sort

import (
	"errors"
	"strings"

	"github.com/spf13/pflag"

	"github.com/mrbatch/mrbatch/internal/engine/output"
	"github.com/mrbatch/mrbatch/jobs/internal/sort/linekey"
	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/tool"
)

// lineFlags are the options of GNU sort.
type lineFlags struct {
	keys           linekey.Options
	stable, unique bool
	merge          bool
	zeroTerminated bool
	check          checkMode
	random         randomSource
	list           fileList
	flags          *pflag.FlagSet
}

// unsupported lists the options of GNU sort that are refused by name.
var unsupported = [...]struct{ name, advice string }{
	{"compress-program", ": temporary files are compressed already"},
	{"debug", ""},
}

func (f *lineFlags) define(flags *pflag.FlagSet) {
	f.flags = flags
	flags.StringArrayVarP(&f.keys.Keys, "key", "k", nil, "compare this `KEY`, such as 2,2n; may repeat")
	flags.StringArrayVarP(&f.keys.Separators, "field-separator", "t", nil, "fields end at this `BYTE`, not where blanks start")
	flags.BoolVarP(&f.keys.SkipBlanks, "ignore-leading-blanks", "b", false, "skip the blanks that open a key")
	flags.BoolVarP(&f.keys.FoldCase, "ignore-case", "f", false, "read a to z as A to Z")
	flags.BoolVarP(&f.keys.Dictionary, "dictionary-order", "d", false, "compare only blanks, letters and digits")
	flags.BoolVarP(&f.keys.Printable, "ignore-nonprinting", "i", false, "compare only printable ASCII")
	flags.BoolVarP(&f.keys.Numeric, "numeric-sort", "n", false, "compare decimal numbers, such as -12.5")
	flags.BoolVarP(&f.keys.General, "general-numeric-sort", "g", false, "compare floating-point numbers, such as 8e-06")
	flags.BoolVarP(&f.keys.Human, "human-numeric-sort", "h", false, "compare sizes, such as 2K and 1G")
	flags.BoolVarP(&f.keys.Version, "version-sort", "V", false, "compare the numbers within text, so that v9 precedes v10")
	flags.BoolVarP(&f.keys.Month, "month-sort", "M", false, "compare the names of months, JAN to DEC")
	flags.BoolVarP(&f.keys.Random, "random-sort", "R", false, "shuffle, but keep equal keys together")
	flags.Func("sort", "the same by `NAME`: "+strings.Join(orderings, ", "), f.setOrdering)
	flags.Func("random-source", "take the seed of -R from the first 16 bytes of this `FILE`", f.random.setPath)
	flags.BoolVarP(&f.keys.Reverse, "reverse", "r", false, "reverse the order")
	flags.BoolVarP(&f.stable, "stable", "s", false, "keep lines with equal keys in input order")
	flags.BoolVarP(&f.unique, "unique", "u", false, "keep only the first of the lines with equal keys")
	flags.BoolVarP(&f.merge, "merge", "m", false, "merge files that are sorted already")
	flags.BoolVarP(&f.zeroTerminated, "zero-terminated", "z", false, "lines end in NUL, not LF")
	flags.StringVar(&f.list.path, "files0-from", "", "read the inputs' names, each ended by NUL, from this `FILE` or -")
	f.check.define(flags)
	for _, option := range unsupported {
		flags.String(option.name, "", "")
		flag := flags.Lookup(option.name)
		flag.Hidden, flag.NoOptDefVal = true, "given"
	}
}

var orderings = []string{"numeric", "general-numeric", "human-numeric", "version", "month", "random"}

func (f *lineFlags) setOrdering(name string) error {
	names := startingWith(name, orderings)
	if len(names) != 1 {
		return errors.New("the orders are " + strings.Join(orderings, ", "))
	}
	return f.flags.Set(names[0]+"-sort", "true")
}

func (f *lineFlags) build(cfg *mr.Config) ([]mr.Stage, error) {
	for _, option := range unsupported {
		if f.flags.Changed(option.name) {
			return nil, tool.Usagef("GNU sort's --%s is not supported%s", option.name, option.advice)
		}
	}
	if f.check == bothChecks {
		return nil, tool.Usagef("-c reports disorder and -C does not, so they cannot go together")
	}
	keys, err := f.keys.Compile()
	if err != nil {
		return nil, tool.Usagef("%w", err)
	}
	order := &lineOrder{
		keys: keys, reverse: f.keys.Reverse, stable: f.stable, unique: f.unique,
		terminator: '\n', maxRecord: cfg.MaxRecord, asColumn: cfg.Format != 0 || output.IsColumnar(cfg.OutputFormat),
	}
	if f.zeroTerminated {
		order.terminator = 0
	}
	onCluster := f.flags.Changed("cluster")
	if keys != nil && keys.NeedsSeed() {
		if err := f.random.locate(cfg, onCluster); err != nil {
			return nil, err
		}
		order.random = &f.random
	}
	if f.flags.Changed("files0-from") {
		if err := f.list.load(cfg, onCluster); err != nil {
			return nil, err
		}
		order.listMemory = f.list.memory()
	}
	if f.check != noCheck {
		return checking(order, cfg)
	}
	if f.merge {
		return merging(order, cfg)
	}
	return []mr.Stage{order.stage(cfg.Reducers)}, nil
}
