package sort

import (
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/mrbatch/mrbatch/jobs/internal/heapshare"
	"github.com/mrbatch/mrbatch/jobs/internal/rowcopy"
	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/table"
	"github.com/mrbatch/mrbatch/mr/tool"
)

// tableFlags are --by, and the flags that say how to read a table.
type tableFlags struct {
	by      []string
	options table.Options

	own *pflag.FlagSet
	gnu []*pflag.Flag
}

// define must follow that of GNU's flags, and precede any others.
func (f *tableFlags) define(flags *pflag.FlagSet) {
	flags.VisitAll(func(flag *pflag.Flag) { f.gnu = append(f.gnu, flag) })
	f.own = pflag.NewFlagSet("table", pflag.ContinueOnError)
	f.own.SortFlags = false
	f.own.StringSliceVar(&f.by, "by", nil, "sort a table by these `COLS`, each as COL[:num|:time][:desc]")
	f.options.Flags(f.own)
	flags.AddFlagSet(f.own)
}

// given reports whether the command line is meant for a table.
func (f *tableFlags) given() (given bool) {
	f.own.VisitAll(func(flag *pflag.Flag) { given = given || flag.Changed })
	return given
}

func (f *tableFlags) build(cfg *mr.Config, gnu *lineFlags) ([]mr.Stage, error) {
	if err := f.check(gnu); err != nil {
		return nil, err
	}
	order := &tableOrder{cfg: cfg, unique: gnu.unique}
	var columns []string
	for _, spec := range f.by {
		column, descending := cutDirection(spec)
		columns, order.descending = append(columns, column), append(order.descending, descending != gnu.keys.Reverse)
	}
	order.source = rowcopy.NewSource(cfg, heapshare.New(cfg), f.options, columns)
	order.source.Table.Sorted = true
	if err := order.source.Table.Check(); err != nil {
		return nil, tool.Usagef("%w", err)
	}
	return []mr.Stage{order.stage()}, nil
}

// check lets through those of GNU's options that can mean only one thing for a table.
func (f *tableFlags) check(gnu *lineFlags) (err error) {
	if len(f.by) == 0 {
		f.own.VisitAll(func(flag *pflag.Flag) {
			if flag.Changed && flag.Name != "by" {
				err = tool.Usagef("--%s is for tables, and needs --by; without that, sort takes plain lines", flag.Name)
			}
		})
		if err == nil {
			err = tool.Usagef("--by needs a column")
		}
		return err
	}
	for _, flag := range f.gnu {
		if !flag.Changed || slices.Contains([]string{"reverse", "stable", "unique", "field-separator"}, flag.Name) {
			continue
		}
		name := "--" + flag.Name
		if flag.Shorthand != "" {
			name = "-" + flag.Shorthand
		}
		return tool.Usagef("%s is for lines, and cannot go with --by, whose columns take :num, :time and :desc", name)
	}
	for _, separator := range gnu.keys.Separators {
		if err := f.own.Lookup("delimiter").Value.Set(separator); err != nil {
			return tool.Usagef("-t: %w", err)
		}
	}
	return nil
}

// cutDirection takes :desc or :asc off a column, after its type or before it.
func cutDirection(spec string) (column string, descending bool) {
	name, _ := table.ParseColumn(spec)
	for _, direction := range []string{":desc", ":asc"} {
		if bare, ok := strings.CutSuffix(name, direction); ok {
			return bare + spec[len(name):], direction == ":desc"
		}
	}
	return spec, false
}
