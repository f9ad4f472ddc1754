// Package sql is the command line of queries. It turns flags and arguments into
// a statement and the options of its result.
package sql

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/mrbatch/mrbatch/internal/engine/cluster"
	"github.com/mrbatch/mrbatch/internal/query/types"
	"github.com/mrbatch/mrbatch/internal/sql/catalog"
	"github.com/mrbatch/mrbatch/internal/sql/result"
	"github.com/mrbatch/mrbatch/internal/sql/statement"
	"github.com/mrbatch/mrbatch/internal/storage"
	"github.com/mrbatch/mrbatch/jobs/internal/flagfile"
	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/tool"
)

// Command returns "mrbatch sql".
func Command() tool.Command {
	return tool.Command{
		Name:    "sql",
		Args:    "QUERY [INPUT...]",
		Summary: "Query CSV, JSON Lines, Parquet and logs with SQL",
		Examples: `mrbatch sql "SELECT path, count(*) FROM 'logs/*.gz' GROUP BY ALL"
# an INPUT is a table, named as its file is up to the first dot
mrbatch sql -f report.sql orders.csv users.jsonl -o report.csv
cat events.jsonl | mrbatch sql "FROM stdin WHERE level = 'error'"
mrbatch sql "DESCRIBE 'orders.csv'"`,
		Help: `A table is a quoted path or pattern, an INPUT, stdin, or a call of read_csv,
read_json, read_parquet, read_log or read_lines. The language is DuckDB's. Types
are inferred from the files, and numbers such as 0.10 are exact.

The result is a table on a terminal, and otherwise CSV, unless --format or the
name given to -o says otherwise. With --cluster yarn, EXPLAIN shows the jobs.`,
		Define: define,
	}
}

type request struct {
	statement.Statement
	result.Options
	file   string
	header bool
}

func define(flags *pflag.FlagSet) tool.Build {
	var r request
	flags.StringVarP(&r.file, "file", "f", "", "read the query from this `FILE`; all arguments are then inputs")
	flags.Func("table", "name a table, as `NAME=PATH`; may repeat", func(text string) error {
		name, path, _ := strings.Cut(text, "=")
		if name == "" || path == "" {
			return errors.New("give NAME=PATH")
		}
		r.Sources.Add(name, path)
		return nil
	})
	flags.Func("param", "the value of $NAME in the query, as `NAME=VALUE`; may repeat", r.addParam)
	flags.Func("format", "the result's `FORMAT`: csv, tsv, jsonl, parquet, excel, table or markdown", r.setFormat)
	flags.BoolVar(&r.header, "output-header", true, "open CSV and TSV with the names of the columns")
	flags.StringSliceVar(&r.PartitionBy, "partition-by", nil, "with -O, write a key=value folder for each value of these `COLS`")
	r.Sources.Options.Flags(flags)
	return r.build
}

func (r *request) addParam(text string) error {
	name, value, ok := strings.Cut(strings.TrimPrefix(text, "$"), "=")
	if !ok || name == "" {
		return errors.New("give NAME=VALUE")
	}
	if r.Params == nil {
		r.Params = map[string]types.Value{}
	}
	r.Params[name] = types.TextValue(value)
	return nil
}

func formatNamed(name string) result.Format {
	return map[string]result.Format{
		"csv": result.CSV, "tsv": result.TSV, "jsonl": result.JSONL, "excel": result.Excel, "table": result.Table, "markdown": result.Markdown,
		"parquet": result.Parquet,
	}[name]
}

func (r *request) setFormat(name string) error {
	if r.Format = formatNamed(name); r.Format == 0 {
		return errors.New("choose csv, tsv, jsonl, parquet, excel, table or markdown")
	}
	return nil
}

func (r *request) build(cfg *mr.Config, args []string) ([]mr.Stage, error) {
	switch {
	case r.file != "" && cluster.InTask(): // which is sent the plan
	case r.file != "":
		if err := flagfile.Read(context.Background(), cfg, "-f", r.file, r.readText); err != nil {
			return nil, err
		}
	case len(args) == 0:
		return nil, tool.Usagef("give a query, or -f FILE")
	default:
		r.Text, args = args[0], args[1:]
	}
	for _, path := range args {
		r.Sources.Add(catalog.NameOf(path), path)
	}
	cfg.Inputs, r.NoHeader = args, !r.header
	if text := strings.ToLower(r.Text); len(args) == 0 && !strings.Contains(text, "stdin") && !strings.Contains(text, "'-'") {
		cfg.Inputs = []string{os.DevNull} // as no inputs would mean that the user is to type some
	}
	if err := r.chooseFormat(cfg); err != nil {
		return nil, err
	}
	r.Gather = r.Format == result.Table || len(r.PartitionBy) > 0
	out, err := result.New(cfg, r.Options)
	if err != nil {
		return nil, err
	}
	return []mr.Stage{r.Stage(cfg, out)}, nil
}

func (r *request) readText(file io.Reader) error {
	text, err := io.ReadAll(file)
	if err != nil {
		return flagfile.Error("-f", r.file, err)
	}
	r.Text = strings.TrimPrefix(string(text), "\ufeff")
	// Errors quote the query, and the stats and the report quote them.
	if err := storage.CheckNoKeys(r.Text); err != nil {
		return tool.Usagef("%w", err)
	}
	return nil
}

// chooseFormat settles the format, if no flag has.
func (r *request) chooseFormat(cfg *mr.Config) error {
	if r.Format != 0 {
		return nil
	}
	r.Format = result.CSV
	name := strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(cfg.Output), ".gz"), ".zst")
	switch extension := filepath.Ext(name); extension {
	case ".tsv", ".tab":
		r.Format = result.TSV
	case ".jsonl", ".ndjson", ".json":
		r.Format = result.JSONL
	case ".md", ".markdown":
		r.Format = result.Markdown
	case ".parquet":
		r.Format = result.Parquet
	case ".xlsx", ".xls":
		return tool.Usagef("writing %s files is not supported; name a .csv, .tsv, .jsonl, .parquet or .md file", extension)
	}
	if stdout := int(os.Stdout.Fd()); cfg.Output == "" && cfg.OutputDir == "" && term.IsTerminal(stdout) {
		r.Format, r.Screen.Width, r.Screen.Height = result.Table, 80, 24
		if width, height, err := term.GetSize(stdout); err == nil && width > 0 && height > 0 {
			r.Screen.Width, r.Screen.Height = width, height
		}
	}
	return nil
}
