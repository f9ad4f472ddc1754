package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/mrbatch/mrbatch/internal/engine/input"
	"github.com/mrbatch/mrbatch/internal/engine/memory"
	"github.com/mrbatch/mrbatch/internal/format/parquet"
	"github.com/mrbatch/mrbatch/internal/query/exec"
	"github.com/mrbatch/mrbatch/internal/query/expr"
	"github.com/mrbatch/mrbatch/internal/query/plan"
	"github.com/mrbatch/mrbatch/internal/query/types"
	"github.com/mrbatch/mrbatch/internal/query/vector"
)

// A parquetScanner is one worker's part of a scan, for the files that are Parquet.
// For each file it puts in place of every field what that file has for it: a
// column, a cast of one, or a constant.
type parquetScanner struct {
	table   *fileTable
	node    *plan.Scan
	columns []*column
	keys    []exec.KeyFilter
	env     expr.Env
	maxRows int
	temp    parquet.Temp
	warn    func(message string)

	file    *parquetFile
	reader  parquet.Reader
	screen  screen
	ids     []expr.ColumnID // of the reader's columns
	bounds  []*expr.Expr    // conditions that a row group's statistics may rule out
	outputs []*expr.Evaluator
	out     vector.Batch
}

func (t *fileTable) newParquetScanner(q *exec.Query, n *plan.Scan, columns []*column, keys []exec.KeyFilter) *parquetScanner {
	temp := parquet.Temp{Context: q.Session.Control().Context(), Dir: q.Session.Spill().Dir}
	warn := func(message string) { q.Session.Control().Warn(t.name + ": " + message) }
	return &parquetScanner{warn: warn, table: t, node: n, columns: columns, keys: keys, env: q.Env, maxRows: q.BatchRows(), temp: temp}
}

func (s *parquetScanner) run(w *exec.Worker, f *parquetFile, push exec.Push) error {
	task := w.Task.Input()
	file := task.File()
	if s.file != f {
		if err := s.begin(f, file, func(total int64) error { return w.Task.Input().Hold(total) }); err != nil {
			return fmt.Errorf("%s: %w", file.Name, err)
		}
	}
	if f.where != nil {
		s.screen.begin(f.where, w.Task, &s.reader)
	}
	var pushErr error
	project := func(b *vector.Batch) (err error) {
		for k, output := range s.outputs {
			if s.out.Cols[k], err = output.Eval(b); err != nil {
				return err
			}
		}
		s.out.N, s.out.Sel = b.N, b.Sel
		pushErr = push(&s.out)
		return pushErr
	}
	for _, g := range task.RowGroups() {
		wanted, err := s.mayHaveRows(file, g.Index)
		if wanted {
			if f.where != nil {
				s.screen.enter(g.Index)
			}
			task.CountRecords(f.footer.RowGroups[g.Index].Rows)
			err = s.reader.Read(input.Opened(file.Parquet), g.Index, func(b *vector.Batch) error { return exec.InHalves(b, project) })
		}
		if pushErr != nil || w.Err() != nil {
			return cmp.Or(pushErr, w.Err())
		}
		if err != nil {
			// An earlier task may yet give a LIMIT all its rows.
			if err := w.AwaitTurn(); err != nil || w.Task.StepEnded() {
				return err
			}
			if _, short := errors.AsType[*memory.Error](err); short { // which names the file
				return err
			}
			return fmt.Errorf("%s: %w", file.Name, err)
		}
	}
	return nil
}

func (s *parquetScanner) mayHaveRows(file input.File, group int) (bool, error) {
	if len(s.bounds) == 0 {
		return true, nil
	}
	statistics, err := s.reader.Statistics(input.Opened(file.Parquet), group)
	g := rowGroup{s.ids, statistics, s.file.footer.RowGroups[group].Rows}
	return err == nil && !slices.ContainsFunc(s.bounds, g.rulesOut), err
}

func (s *parquetScanner) begin(f *parquetFile, file input.File, hold func(int64) error) error {
	options := parquet.Options{MaxRows: s.maxRows, MaxValue: s.env.MaxValue, Memory: input.Opened(file.Parquet).Memory.Share, Hold: hold, Temp: &s.temp, Warn: s.warn}
	s.file, s.ids, s.bounds, s.outputs = nil, nil, nil, nil
	fields := map[expr.ColumnID]*expr.Expr{}
	for k, place := range s.table.places(f, s.columns) {
		field := s.node.Fields[k]
		if place < 0 {
			value, err := s.table.pathValue(s.columns[k], s.table.newConverter(s.columns[k], s.env.Zone), file.Name)
			if err != nil {
				return err
			}
			fields[field.ID] = expr.Const(value)
			continue
		}
		var err error
		if fields[field.ID], err = expr.Cast(expr.Column(field.ID, f.footer.Columns[place].Type, field.Name), field.Type); err != nil {
			return fmt.Errorf("column %s: %w", field.Name, err)
		}
		if field.FilterOnly {
			options.TestedOnly = append(options.TestedOnly, len(s.ids))
		}
		s.ids, options.Columns = append(s.ids, field.ID), append(options.Columns, place)
	}
	var err error
	if options.Filters, err = s.filters(fields); err != nil {
		return err
	}
	if f.where != nil {
		options.Memory, options.Hold = halved(input.Opened(file.Parquet).Memory, hold)
		options.Filters = slices.Insert(options.Filters, 0, parquet.Filter{Keep: s.screen.keep})
	}
	for _, c := range s.node.Columns() {
		output, err := expr.Compile(fields[c.ID], s.ids, s.env)
		if err != nil {
			return err
		}
		s.outputs = append(s.outputs, output)
	}
	s.file, s.out.Cols = f, make([]*vector.Vector, len(s.outputs))
	s.reader.Reset(f.footer, options)
	return nil
}

// filters returns the scan's filters and then those of its joins, and notes them as bounds.
func (s *parquetScanner) filters(fields map[expr.ColumnID]*expr.Expr) (filters []parquet.Filter, err error) {
	for _, condition := range s.node.Filters {
		condition = expr.Fold(expr.Replace(condition, func(e *expr.Expr) *expr.Expr {
			if e.Op == expr.OpColumn {
				return fields[e.Column]
			}
			return nil
		}), s.env)
		// Neighbours on one column become one filter, and so one test of its dictionary.
		last := len(s.bounds) - 1
		if ids := expr.Columns(condition); last >= 0 && len(ids) == 1 && slices.Equal(ids, expr.Columns(s.bounds[last])) && !expr.CanFail(condition) {
			s.bounds[last] = expr.And(s.bounds[last], condition)
		} else {
			s.bounds = append(s.bounds, condition)
		}
	}
	for _, condition := range s.bounds {
		evaluator, err := expr.Compile(condition, s.ids, s.env)
		if err != nil {
			return nil, err
		}
		filter := parquet.Filter{Keep: evaluator.Select, Repeatable: !expr.Volatile(condition)}
		for _, id := range expr.Columns(condition) {
			filter.Columns = append(filter.Columns, slices.Index(s.ids, id))
		}
		filters = append(filters, filter)
	}
	for _, key := range s.keys {
		field := fields[key.Column]
		if key.HasRange {
			s.bounds = append(s.bounds, compared(expr.OpGe, field, key.Min), compared(expr.OpLe, field, key.Max))
		}
		if field.Op == expr.OpColumn {
			k, selector := slices.Index(s.ids, key.Column), key.NewSelector()
			keep := func(b *vector.Batch) ([]int32, error) { return selector(b.Cols[k], b.Rows()), nil }
			filters = append(filters, parquet.Filter{Columns: []int{k}, Keep: keep, Repeatable: true})
		}
	}
	return filters, nil
}

func compared(op expr.Op, e *expr.Expr, v types.Value) *expr.Expr {
	return &expr.Expr{Op: op, Type: types.Boolean.Type(), Args: []*expr.Expr{e, expr.Const(v)}}
}
