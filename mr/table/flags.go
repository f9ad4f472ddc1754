package table

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/mrbatch/mrbatch/internal/sharedflag"
)

// Flags declares the flags that set o: --input-format, --delimiter, --header,
// --no-header, --decimal, --tz and --where. A job to which only some apply names
// those, without their dashes. Each brings along the flags that refine it, and
// these give way to any that the program declares under the same names.
func (o *Options) Flags(flags *pflag.FlagSet, only ...string) {
	all := pflag.NewFlagSet("table", pflag.ContinueOnError)
	all.SortFlags = false
	all.Func("where", "keep only the rows that pass this `TEST`, such as 'status>=400'; may repeat", func(text string) error {
		condition, err := ParseCondition(text)
		o.Where = append(o.Where, condition)
		return err
	})
	all.Func("input-format", "read every file as this `FORMAT`: csv, tsv, jsonl, log or fields (default: detected)", o.setFormat)
	all.Func("delimiter", "the `CHARACTER` between fields, or 'tab' (default: detected)", o.setDelimiter)
	all.BoolFunc("header", "the first row holds names, even if columns are given by position", o.headerSetter(WithHeader, NoHeader))
	all.BoolFunc("no-header", "the first row is data, even if it looks like a header", o.headerSetter(NoHeader, WithHeader))
	o.syntaxFlags(all)
	o.logFlags(all)
	o.valueFlags(all)
	all.VisitAll(func(flag *pflag.Flag) {
		flag.Annotations = map[string][]string{sharedflag.Section: {"Tables and logs"}}
		named := len(only) == 0 || slices.Contains(only, flag.Name)
		switch original := slices.Contains(originalFlags, flag.Name); {
		case original && named:
			flags.AddFlag(flag)
		case !original && (named || slices.Contains(only, cmp.Or(comesWith[flag.Name], "input-format"))):
			sharedflag.Offer(flags, flag)
		}
	})
}

// originalFlags are declared at once, as programs may look them up. Any other
// gives way to a program's own flag of the same name.
var originalFlags = []string{"where", "input-format", "delimiter", "header", "no-header", "decimal", "tz"}

// comesWith says which of those brings another flag along, if not --input-format.
var comesWith = map[string]string{"thousands": "decimal", "time-format": "tz", "quote": "delimiter", "escape": "delimiter"}

func (o *Options) setFormat(name string) error {
	o.Format = Format(1 + slices.Index([]string{"csv", "tsv", "jsonl", "log", "fields"}, strings.ToLower(name)))
	if o.Format == 0 {
		return errors.New("choose csv, tsv, jsonl, log or fields")
	}
	return o.checkDelimiter()
}

func (o *Options) setDelimiter(text string) error {
	if text == "tab" {
		text = "\t"
	} else if unescaped, err := strconv.Unquote(`"` + text + `"`); err == nil {
		text = unescaped
	}
	if len(text) != 1 || text[0] >= 0x80 || strings.ContainsAny(text, "\"\r\n\x00") {
		return errors.New(`give one ASCII character other than a quote or a line end, such as ';', 'tab' or '\x01'`)
	}
	o.Delimiter = text[0]
	return o.checkDelimiter()
}

func (o *Options) checkDelimiter() error {
	if o.Delimiter == 0 || o.Format == 0 || o.Format == CSV || o.Format == TSV && o.Delimiter == '\t' {
		return nil
	}
	return errors.New("only csv takes a --delimiter")
}

func (o *Options) headerSetter(rule, opposite HeaderRule) func(string) error {
	return func(text string) error {
		on, err := strconv.ParseBool(text)
		chosen := rule
		if !on {
			chosen = opposite
		}
		if err == nil && o.Header != 0 && o.Header != chosen {
			return errors.New("give --header or --no-header, not both")
		}
		o.Header = chosen
		return err
	}
}
