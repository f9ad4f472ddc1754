// Package result writes the rows of a query: as CSV, TSV, JSON Lines or Parquet through
// the engine's output, as a table for people, or into key=value folders.
package result

import (
	"strconv"
	"strings"

	"github.com/mrbatch/mrbatch/internal/engine/control"
	"github.com/mrbatch/mrbatch/internal/engine/output"
	"github.com/mrbatch/mrbatch/internal/engine/output/parquetout"
	"github.com/mrbatch/mrbatch/internal/engine/schedule"
	"github.com/mrbatch/mrbatch/internal/format/parquet/encode"
	"github.com/mrbatch/mrbatch/internal/query/exec"
	"github.com/mrbatch/mrbatch/internal/query/plan"
	"github.com/mrbatch/mrbatch/internal/query/vector"
	"github.com/mrbatch/mrbatch/mr"
)

// A Format is a way to write a result.
type Format uint8

// The formats. Those that package mr has too are numbered as there.
const (
	TSV Format = iota + 1
	CSV
	JSONL
	Excel
	Table
	Markdown
	Parquet
	plain // the lines of EXPLAIN
)

// Options say how a result is written.
type Options struct {
	Format      Format
	NoHeader    bool
	PartitionBy []string
	// Screen is the size of the terminal that a Table must fit, or zero.
	Screen struct{ Width, Height int }
}

// Writer is the output of a query that goes where an [mr.Config] says.
type Writer struct {
	Options
	sink    *schedule.Sink
	stdout  *holdback // nil unless the rows go there
	format  Format    // of this attempt
	names   []string  // of the columns that are written in rows
	columns []int
	folders []folderColumn
	schema  *encode.Schema // of Parquet
	maxRow  int
}

// New returns a Writer, and makes cfg suit it.
func New(cfg *mr.Config, options Options) (*Writer, error) {
	switch {
	case len(options.PartitionBy) > 0 && cfg.OutputDir == "":
		return nil, control.ConfigErrorf("--partition-by writes folders, which need a directory (-O)")
	case options.Format == Table && cfg.OutputDir != "":
		return nil, control.ConfigErrorf("--format table writes one file, so give -o instead of -O")
	}
	w := &Writer{Options: options}
	w.sink = &schedule.Sink{Header: w.header}
	cfg.Format = mr.TSV
	if options.Format <= Excel {
		cfg.Format = mr.Format(options.Format)
	}
	if options.Format == Parquet {
		container, err := parquetout.New(cfg.Settings, func() *encode.Schema { return w.schema })
		if err != nil {
			return nil, err
		}
		cfg.OutputFormat = container
	}
	if cfg.Output == "" && cfg.OutputDir == "" {
		w.stdout = &holdback{to: cfg.Stdout}
		cfg.Stdout = w.stdout
	}
	return w, nil
}

// Sinks are those that the writer uses.
func (w *Writer) Sinks() []*schedule.Sink { return []*schedule.Sink{w.sink} }

// Prepare learns the result's columns.
func (w *Writer) Prepare(setup *schedule.Setup, p *plan.Plan, mayRetry bool) error {
	w.format, w.names, w.columns, w.folders = w.Format, nil, nil, nil
	if p.Mode != plan.Run && w.format != JSONL {
		if w.format != Parquet {
			w.format = plain
		}
	} else if err := w.findFolders(p.Names); err != nil {
		return err
	}
	for i, name := range p.Names {
		if !w.isFolder(i) {
			w.names, w.columns = append(w.names, name), append(w.columns, i)
		}
	}
	if w.format == JSONL {
		w.names = distinct(w.names)
	}
	if w.format == Parquet {
		if err := w.prepareParquet(setup, p); err != nil {
			return err
		}
	}
	held := int64(0)
	if w.stdout != nil && mayRetry {
		w.stdout.holding, held = true, heldBytes
	}
	if w.format == Table {
		held += 4 * measuredBytes
	}
	return setup.Reserve(held)
}

// distinct numbers the names that repeat, as an object's must not.
func distinct(names []string) (result []string) {
	taken := map[string]bool{}
	for _, name := range names {
		free := name
		for n := 1; taken[free]; n++ {
			free = name + "_" + strconv.Itoa(n)
		}
		result, taken[free] = append(result, free), true
	}
	return result
}

func (w *Writer) header() output.Header {
	h := output.Header{Columns: w.names}
	switch {
	case w.format == Excel && w.NoHeader:
		h.Raw = []byte("\ufeff")
	case w.NoHeader || w.format == Table || w.format == plain:
		h.Raw = []byte{}
	case w.format == TSV:
		escape := strings.NewReplacer("\t", `\t`, "\n", `\n`, "\r", `\r`)
		for _, name := range w.names {
			h.Raw = append(append(h.Raw, escape.Replace(name)...), '\t')
		}
		h.Raw[len(h.Raw)-1] = '\n'
	case w.format == Markdown:
		h.Raw = markdownHeader(w.names)
	}
	return h
}

// Write runs the query.
func (w *Writer) Write(q *exec.Query, s *schedule.Session) (err error) {
	switch {
	case len(w.folders) > 0:
		err = w.writeFolders(q, s)
	case w.format == Table:
		err = w.writeTable(q, s)
	default:
		err = q.Execute(s, &exec.Consumer{Ordered: true, Sinks: w.Sinks(), Open: func(worker *exec.Worker, _ exec.Push) (exec.Operator, error) {
			r := w.newRowWriter(q.Env.Zone)
			return exec.Operator{
				Push:    func(b *vector.Batch) error { return r.write(worker.Task.Rows()[0], b.Cols, b.Rows()) },
				EndTask: r.flush,
			}, nil
		}})
	}
	if err == nil && w.stdout != nil {
		err = w.stdout.release()
	}
	return err
}

// Retract forgets what has been held back, and reports whether that was all.
func (w *Writer) Retract() bool { return w.stdout == nil || w.stdout.retract() }
