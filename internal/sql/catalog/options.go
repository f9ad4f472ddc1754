package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/mrbatch/mrbatch/internal/engine/control"
	"github.com/mrbatch/mrbatch/internal/query/plan"
	"github.com/mrbatch/mrbatch/internal/query/types"
	"github.com/mrbatch/mrbatch/internal/sharedflag"
	"github.com/mrbatch/mrbatch/internal/suggest"
	"github.com/mrbatch/mrbatch/mr/table"
)

// reading is how a table's files are read.
type reading struct {
	table.Options
	lines        bool
	onlyParquet  bool
	binaryAsText bool
	padded       bool // short rows are filled with NULL
	allText      bool
	showFilename bool
	noFolders    bool
	stated       []types.Field // by types or columns
	onlyStated   bool          // by columns, which names them all
}

// ownOptions are those that no table flag sets.
func (r *reading) ownOptions() map[string]func(types.Value) error {
	boolean := func(set func(bool)) func(types.Value) error {
		return func(v types.Value) error {
			on, ok := types.ParseBool(text(v))
			if !ok {
				return errors.New("give true or false")
			}
			set(on)
			return nil
		}
	}
	return map[string]func(types.Value) error{
		"types":             r.state,
		"columns":           func(v types.Value) error { r.onlyStated = true; return r.state(v) },
		"all_varchar":       boolean(func(on bool) { r.allText = on }),
		"binary_as_string":  boolean(func(on bool) { r.binaryAsText = on }),
		"null_padding":      boolean(func(on bool) { r.padded = on }),
		"filename":          boolean(func(on bool) { r.showFilename = on }),
		"hive_partitioning": boolean(func(on bool) { r.noFolders = !on }),
		"union_by_name": func(v types.Value) error {
			if on, _ := types.ParseBool(text(v)); !on {
				return errors.New("files are always combined by name")
			}
			return nil
		},
	}
}

func text(v types.Value) string { return string(types.AppendText(nil, v, nil)) }

// configure applies a table function and its options.
func (r *reading) configure(ref plan.TableRef) error {
	r.Where = slices.Clip(r.Where)
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	r.Flags(flags)
	sharedflag.Settle(flags)
	if err := flags.Set("unescape", "true"); err != nil {
		return err
	}
	var only []string // the options of a function that takes few
	switch strings.TrimSuffix(ref.Func, "_auto") {
	case "":
	case "read_csv":
		if r.Format != table.TSV {
			r.Format = table.CSV
		}
	case "read_json", "read_ndjson":
		r.Format, r.Delimiter = table.JSONL, 0
	case "read_log":
		r.Format, r.Delimiter = table.Log, 0
	case "read_lines":
		r.lines, only = true, []string{"filename", "hive_partitioning"}
	case "read_parquet", "parquet_scan":
		r.onlyParquet, only = true, []string{"filename", "hive_partitioning", "union_by_name", "binary_as_string", "types"}
	default:
		return plan.ErrNoTable
	}
	own := r.ownOptions()
	duckDB := map[string]string{"delim": "delimiter", "sep": "delimiter", "nullstr": "null", "dateformat": "time-format", "timestampformat": "time-format"}
	for _, option := range ref.Options {
		name := cmp.Or(duckDB[option.Name], strings.ReplaceAll(option.Name, "_", "-"))
		var err error
		switch {
		case only != nil && !slices.Contains(only, option.Name):
			return control.ConfigErrorf("%s has no option %s%s", ref.Func, option.Name, didYouMean(option.Name, only))
		case own[option.Name] != nil:
			err = own[option.Name](option.Value)
		case flags.Lookup(name) != nil:
			err = r.setFlag(flags.Lookup(name), option.Value)
		default:
			known := slices.Concat(slices.Sorted(maps.Keys(own)), slices.Sorted(maps.Keys(duckDB)))
			flags.VisitAll(func(f *pflag.Flag) { known = append(known, strings.ReplaceAll(f.Name, "-", "_")) })
			return control.ConfigErrorf("%s has no option %s%s", ref.Func, option.Name, didYouMean(option.Name, known))
		}
		if err != nil {
			return control.ConfigErrorf("%s = %s: %v", option.Name, text(option.Value), err)
		}
	}
	return nil
}

func (r *reading) setFlag(flag *pflag.Flag, v types.Value) error {
	if flag.Name == "header" || flag.Name == "no-header" {
		r.Header = 0 // the option overrules the command line
	}
	values, err := texts(v)
	if err != nil {
		values = []string{text(v)}
	}
	for _, value := range values {
		if err := flag.Value.Set(value); err != nil {
			return err
		}
	}
	return nil
}

func didYouMean(name string, known []string) string {
	if near, ok := suggest.Nearest(name, known); ok {
		return fmt.Sprintf("; did you mean %s?", near)
	}
	return ""
}

// state takes the types of columns, by name or in their order.
func (r *reading) state(v types.Value) error {
	if !v.Type.IsNested() || v.Null {
		return errors.New("give names and types, as in {'zip': 'VARCHAR'}")
	}
	for i, e := range v.Elements() {
		t, err := types.Parse(text(e))
		if err != nil {
			return err
		}
		name := "#" + strconv.Itoa(i)
		if v.Type.Kind == types.Struct {
			name = v.Type.Fields[i].Name
		}
		r.stated = append(r.stated, types.Field{Name: name, Type: t})
	}
	return nil
}

// checkStated gives the columns the types that the options state.
func (t *fileTable) checkStated() error {
	for i, field := range t.stated {
		c := t.find(field.Name)
		if field.Name == "#"+strconv.Itoa(i) && i < len(t.columns) {
			c = t.columns[i]
		}
		switch {
		case c != nil:
		case t.json || len(t.columns) == 0:
			c = t.add(field.Name)
		default:
			var names []string
			for _, c := range t.columns {
				names = append(names, c.name)
			}
			return control.ConfigErrorf("%s has no column %s to give a type%s", t.name, field.Name, didYouMean(field.Name, names))
		}
		c.stated = &field.Type
	}
	return nil
}
