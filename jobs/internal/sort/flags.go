package sort

import (
	"errors"

	"github.com/spf13/pflag"

	"github.com/mrbatch/mrbatch/jobs/internal/sort/linekey"
	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/tool"
)

// lineFlags are the options of GNU sort.
type lineFlags struct {
	keys           linekey.Options
	stable, unique bool
	zeroTerminated bool
	check          checkMode
	flags          *pflag.FlagSet
}

// unsupported lists the options of GNU sort that are refused by name.
var unsupported = [...]struct{ name, letter, advice string }{
	{"dictionary-order", "d", ""},
	{"ignore-nonprinting", "i", ""},
	{"month-sort", "M", ""},
	{"random-sort", "R", ""},
	{"random-source", "", ""},
	{"merge", "m", ": leave it out, as sorted input sorts quickly"},
	{"compress-program", "", ": temporary files are compressed already"},
	{"files0-from", "", ": name the files, or their directory"},
	{"debug", "", ""},
}

func (f *lineFlags) define(flags *pflag.FlagSet) {
	f.flags = flags
	flags.StringArrayVarP(&f.keys.Keys, "key", "k", nil, "compare this `KEY`, such as 2,2n; may repeat")
	flags.StringArrayVarP(&f.keys.Separators, "field-separator", "t", nil, "fields end at this `BYTE`, not where blanks start")
	flags.BoolVarP(&f.keys.SkipBlanks, "ignore-leading-blanks", "b", false, "skip the blanks that open a key")
	flags.BoolVarP(&f.keys.FoldCase, "ignore-case", "f", false, "read a to z as A to Z")
	flags.BoolVarP(&f.keys.Numeric, "numeric-sort", "n", false, "compare decimal numbers, such as -12.5")
	flags.BoolVarP(&f.keys.General, "general-numeric-sort", "g", false, "compare floating-point numbers, such as 8e-06")
	flags.BoolVarP(&f.keys.Human, "human-numeric-sort", "h", false, "compare sizes, such as 2K and 1G")
	flags.BoolVarP(&f.keys.Version, "version-sort", "V", false, "compare the numbers within text, so that v9 precedes v10")
	flags.Func("sort", "the same by `NAME`: numeric, general-numeric, human-numeric or version", f.setOrdering)
	flags.BoolVarP(&f.keys.Reverse, "reverse", "r", false, "reverse the order")
	flags.BoolVarP(&f.stable, "stable", "s", false, "keep lines with equal keys in input order")
	flags.BoolVarP(&f.unique, "unique", "u", false, "keep only the first of the lines with equal keys")
	flags.BoolVarP(&f.zeroTerminated, "zero-terminated", "z", false, "lines end in NUL, not LF")
	f.check.define(flags)
	for _, option := range unsupported {
		flags.StringP(option.name, option.letter, "", "")
		flag := flags.Lookup(option.name)
		flag.Hidden, flag.NoOptDefVal = true, "given"
	}
}

func (f *lineFlags) setOrdering(name string) error {
	switch name {
	case "numeric", "general-numeric", "human-numeric", "version":
		return f.flags.Set(name+"-sort", "true")
	}
	return errors.New("the supported orders are numeric, general-numeric, human-numeric and version")
}

func (f *lineFlags) build(cfg *mr.Config) ([]mr.Stage, error) {
	for _, option := range unsupported {
		if name := "--" + option.name; f.flags.Changed(option.name) {
			if option.letter != "" {
				name = "-" + option.letter + " (" + name + ")"
			}
			return nil, tool.Usagef("GNU sort's %s is not supported%s", name, option.advice)
		}
	}
	keys, err := f.keys.Compile()
	if err != nil {
		return nil, tool.Usagef("%w", err)
	}
	order := &lineOrder{
		keys: keys, reverse: f.keys.Reverse, stable: f.stable, unique: f.unique,
		terminator: '\n', maxRecord: cfg.MaxRecord, asColumn: cfg.Format != 0,
	}
	if f.zeroTerminated {
		order.terminator = 0
	}
	if f.check != noCheck {
		return checking(order, cfg)
	}
	return []mr.Stage{order.stage(cfg.Reducers)}, nil
}
