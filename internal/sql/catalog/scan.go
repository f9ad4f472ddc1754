package catalog

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mrbatch/mrbatch/internal/engine/input"
	"github.com/mrbatch/mrbatch/internal/engine/schedule"
	"github.com/mrbatch/mrbatch/internal/format/cells"
	"github.com/mrbatch/mrbatch/internal/format/jsonl"
	"github.com/mrbatch/mrbatch/internal/query/exec"
	"github.com/mrbatch/mrbatch/internal/query/expr"
	"github.com/mrbatch/mrbatch/internal/query/plan"
	"github.com/mrbatch/mrbatch/internal/query/types"
	"github.com/mrbatch/mrbatch/internal/query/vector"
	"github.com/mrbatch/mrbatch/mr"
)

// A Misfit is a value for which the type from a sample is too narrow, or a name that the sample lacks.
type Misfit struct {
	Table   string // for Sources.Surveyed
	problem string
	Advice  string // the option that states the type
}

func (m *Misfit) Error() string { return m.problem }

// HeapPerWorker is what a worker's scanner holds, beside its batch of values.
func (c *Catalog) HeapPerWorker(p *plan.Plan) (most int64) {
	for id := range c.tables {
		for scan := range scans(p, id) {
			rows := batchRows(len(scan.Fields), vector.MaxRows)
			most = max(most, int64(rows*(16*len(scan.Fields)+56)+512*len(scan.Fields)))
		}
	}
	return most
}

// Scan implements [exec.Tables].
func (c *Catalog) Scan(q *exec.Query, n *plan.Scan, keys []exec.KeyFilter, to *exec.Consumer) error {
	t := c.tables[n.Table.ID]
	columns := t.columnsOf(n)
	source, err := c.Source(n, q.Env)
	if err != nil {
		return err
	}
	scanners, parquetScanners := make([]*scanner, q.Workers()), make([]*parquetScanner, q.Workers())
	return q.Run(&schedule.Step{Name: t.name, Source: source}, to, func(w *exec.Worker, push exec.Push) (err error) {
		if f, ok := w.Task.Input().Framing().(*parquetFile); ok {
			if parquetScanners[w.Index] == nil {
				parquetScanners[w.Index] = t.newParquetScanner(q, n, columns, keys)
			}
			return parquetScanners[w.Index].run(w, f, push)
		}
		if scanners[w.Index] == nil {
			if scanners[w.Index], err = t.newScanner(q.Env, n, columns, n.Filters, keys); err != nil {
				return err
			}
			scanners[w.Index].cells.MaxRows = batchRows(len(columns), q.BatchRows())
		}
		return scanners[w.Index].run(w, push)
	})
}

// Source returns the files that a scan reads. Those of an earlier call count as read before.
func (c *Catalog) Source(n *plan.Scan, env expr.Env) (_ *schedule.Source, err error) {
	t := c.tables[n.Table.ID]
	columns := t.columnsOf(n)
	source := &schedule.Source{Frame: t.frame(columns), Again: c.scanned[t.files]}
	source.Files, err = t.filesFor(env, n, columns)
	c.scanned[t.files] = true
	return source, err
}

func (t *fileTable) columnsOf(n *plan.Scan) (columns []*column) {
	for _, f := range n.Fields {
		columns = append(columns, t.columns[f.Index])
	}
	return columns
}

// filesFor leaves out the files whose paths fail a filter.
func (t *fileTable) filesFor(env expr.Env, n *plan.Scan, columns []*column) (*input.Listing, error) {
	needsRows := func(id expr.ColumnID) bool { c := columns[fieldIndex(n, id)]; return c.inFile || !c.inPath }
	filters := slices.DeleteFunc(slices.Clone(n.Filters), func(e *expr.Expr) bool {
		return expr.Volatile(e) || slices.ContainsFunc(expr.Columns(e), needsRows)
	})
	if len(filters) == 0 {
		return t.files, nil
	}
	s, err := t.newScanner(env, n, columns, filters, nil)
	if err != nil {
		return nil, err
	}
	s.file = &file{places: slices.Repeat([]int{-1}, len(columns))}
	s.cells.N = 1
	return t.files.Select(func(index int) bool {
		if s.begin(t.files.File(index).Name) != nil {
			return true
		}
		rows, err := s.filter()
		return err != nil || len(rows) > 0 // the scan meets the error again, if a row gets so far
	}), nil
}

func fieldIndex(n *plan.Scan, id expr.ColumnID) int {
	return slices.IndexFunc(n.Fields, func(f plan.Field) bool { return f.ID == id })
}

// A test narrows the rows of a batch, once its fields have been converted for them.
type test struct {
	fields []int
	pass   func(*vector.Batch) ([]int32, error)
}

// A scanner is one worker's part of a scan.
type scanner struct {
	table      *fileTable
	columns    []*column
	converters []*converter
	tests      []test
	rest       []int // the fields that no test reads
	cells      cells.Batch
	all, out   vector.Batch

	file      *file
	constants []types.Value // of the columns that the file lacks
	scratch   []byte
}

func (t *fileTable) newScanner(env expr.Env, n *plan.Scan, columns []*column, filters []*expr.Expr, keys []exec.KeyFilter) (*scanner, error) {
	s := &scanner{table: t, columns: columns, constants: make([]types.Value, len(columns))}
	var ids []expr.ColumnID
	for k, f := range n.Fields {
		v := vector.New(f.Type)
		ids, s.all.Cols, s.converters = append(ids, f.ID), append(s.all.Cols, v), append(s.converters, t.newConverter(columns[k], env.Zone))
		if !f.FilterOnly {
			s.out.Cols = append(s.out.Cols, v)
		}
	}
	converted := make([]bool, len(ids))
	unconverted := func(ids ...expr.ColumnID) (fields []int) {
		for _, id := range ids {
			if k := fieldIndex(n, id); !converted[k] {
				converted[k], fields = true, append(fields, k)
			}
		}
		return fields
	}
	for _, filter := range filters {
		evaluator, err := expr.Compile(filter, ids, env)
		if err != nil {
			return nil, err
		}
		s.tests = append(s.tests, test{unconverted(expr.Columns(filter)...), evaluator.Select})
	}
	for _, key := range keys {
		v, selector := s.all.Cols[fieldIndex(n, key.Column)], key.NewSelector()
		s.tests = append(s.tests, test{unconverted(key.Column), func(b *vector.Batch) ([]int32, error) { return selector(v, b.Rows()), nil }})
	}
	for k := range converted {
		if !converted[k] {
			s.rest = append(s.rest, k)
		}
	}
	return s, nil
}

// rowError is a failure at a row of the batch.
type rowError struct {
	error
	row int
}

func (s *scanner) run(w *exec.Worker, push exec.Push) error {
	in := &mr.Input{Task: (*mr.Task)(w.Task)}
	f, ok := in.Framing().(*file)
	if !ok {
		return nil // an empty file
	}
	s.file = f
	if err := s.begin(in.File().Name); err != nil {
		return err
	}
	s.cells.KeepObjects = f.layout.JSON && s.table.starred && s.table.open()
	for range f.CellBatches(in, &s.cells) {
		err := s.pushBatch(push)
		if failure, ok := errors.AsType[rowError](err); ok {
			// An earlier task may yet give a LIMIT all its rows.
			if err := w.AwaitTurn(); err != nil || w.Task.StepEnded() {
				return err
			}
			return in.Fail(s.cells.Records[failure.row], failure.error)
		}
		if err != nil {
			return err
		}
	}
	return w.Err()
}

// begin takes from a file's path the columns that the file lacks.
func (s *scanner) begin(path string) error {
	for k, c := range s.columns {
		if s.file.places[k] >= 0 {
			continue
		}
		value, err := s.table.pathValue(c, s.converters[k], path)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		s.constants[k] = value
	}
	return nil
}

func (s *scanner) pushBatch(push exec.Push) error {
	rows, err := s.filter()
	if err != nil || len(rows) == 0 {
		return err
	}
	if err := s.convert(s.rest, rows); err != nil {
		return err
	}
	if s.cells.KeepObjects {
		if err := s.checkNames(rows); err != nil {
			return err
		}
	}
	s.out.N, s.out.Sel = s.all.N, s.all.Sel
	return push(&s.out)
}

// filter returns the rows that pass every test.
func (s *scanner) filter() ([]int32, error) {
	s.all.Reset(s.cells.N)
	rows := s.all.Rows()
	for _, t := range s.tests {
		err := s.convert(t.fields, rows)
		if err == nil {
			rows, err = t.pass(&s.all)
		}
		if err != nil || len(rows) == 0 {
			return nil, err
		}
		if len(rows) < s.all.N {
			s.all.Sel = rows
		}
	}
	return rows, nil
}

func (s *scanner) convert(fields []int, rows []int32) error {
	b := &s.cells
	for _, k := range fields {
		v, place, converter := s.all.Cols[k], s.file.places[k], s.converters[k]
		switch {
		case place < 0:
			v.Fill(s.constants[k], b.N)
		case place == b.Timed && v.Type.Kind == types.TimestampTZ:
			for _, i := range rows {
				v.Ints[i] = b.Instants[i]
				if b.Columns[place][i] == "" {
					v.SetNull(int(i))
				}
			}
		default:
			converter.cellReader = newCellReader(s.file, b, place)
			if row := converter.convert(v, b.Columns[place], rows); row >= 0 {
				return rowError{s.misfit(k, b.Columns[place][row]), row}
			}
		}
	}
	return nil
}

func (s *scanner) misfit(k int, cell string) error {
	c, converter := s.columns[k], s.converters[k]
	problem := fmt.Sprintf("column %s: %.80q does not fit %s", c.name, cell, converter.to)
	if converter.shape == nil {
		return errors.New(problem + ", which the options give it; --null names words that mean NULL")
	}
	var wider shape
	wider.merge(&c.shape)
	wider.see(converter.read(cell))
	return &Misfit{s.table.key, problem + ", the type of the rows that were sampled", s.advice(c.name, wider.sqlType())}
}

func (s *scanner) advice(column string, t types.Type) string {
	function := "read_csv"
	if s.file.layout.JSON {
		function = "read_json"
	} else if s.file.layout.Log {
		function = "read_log"
	}
	path := "PATH"
	if s.table.name == "stdin" {
		path = "'-'"
	}
	return fmt.Sprintf("%s(%s, types = {'%s': '%s'})", function, path, strings.ReplaceAll(column, "'", "''"), t)
}

// checkNames fails at a name of JSON that * should have included.
func (s *scanner) checkNames(rows []int32) (err error) {
	for _, i := range rows {
		jsonl.EachMember(s.cells.Objects[i], func(written, value []byte) {
			s.scratch = s.scratch[:0]
			name := jsonl.Text(written, &s.scratch)
			if c := s.table.byKey[string(name)]; err == nil && (c == nil || c.hidden) {
				var seen shape
				problem, column := fmt.Sprintf("column %.80q is not in the rows that were sampled", name), string(name)
				seen.see(readMember(vector.View(value), &s.scratch))
				err = rowError{&Misfit{s.table.key, problem, s.advice(column, seen.sqlType())}, int(i)}
			}
		})
	}
	return err
}
