package group

import (
	"cmp"
	"slices"

	"github.com/mrbatch/mrbatch/codec"
	"github.com/mrbatch/mrbatch/jobs/internal/sortable"
	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/table"
)

// A mapper turns one task's rows into keys and cells.
type mapper struct {
	*query
	keyTypes   []table.Type
	measures   []measure // with their types settled
	key, value []byte
	emitOne    func(key []byte)
	listedAny  bool // of this row's values
}

func mapRows[T any](q *query, tally tallyType[T], in *mr.Input, out *mr.Emitter[[]byte, T]) error {
	cells := make([]cell, q.cells+tally.size) // the last bank may not be full
	none := tally.pack(cells)
	cells[0].head = oneValue
	once := tally.pack(cells)
	cells[0] = cell{}

	for _, note := range q.notes {
		in.Warn(note)
	}
	m := q.newMapper(func(key []byte) { out.Emit(key, once) })
	if q.keys == 0 && q.table.First() != nil {
		out.Emit(nil, none) // the one row for all is there even if no row passes
	}
	// A row of Parquet has waited for its room already.
	safeRow, isText := q.heap.SafeRow(int(q.keys)), in.File().Parquet == nil
	// Most queries have one measure, whose cell need not pass through memory.
	lone, packOne := q.cells == 1 && len(m.measures) == 1, tally.packOne
	for row := range table.Rows(in) {
		if isText && len(row.Raw()) > safeRow {
			if err := q.heap.AwaitKey(in, row, int(q.keys)); err != nil {
				return err
			}
		}
		switch {
		case !m.readKey(row):
		case lone:
			out.Emit(m.key, packOne(m.gather(row, 0)))
		default:
			emitCells(m, row, &tally, cells, out)
		}
	}
	return nil
}

// emitCells emits a row's measures, a bank of cells at a time.
func emitCells[T any](m *mapper, row *table.Row, tally *tallyType[T], cells []cell, out *mr.Emitter[[]byte, T]) {
	m.listedAny = false
	for i := range m.measures {
		if c := m.gather(row, i); i < m.cells {
			cells[i] = c
		}
	}
	if m.cells > 0 || !m.listedAny {
		out.Emit(m.key, tally.pack(cells))
	}
	for bank := tally.size; bank < m.cells; bank += tally.size {
		out.Emit(m.keyOfLane(bank), tally.pack(cells[bank:]))
	}
}

func (q *query) newMapper(emitOne func(key []byte)) *mapper {
	m := &mapper{query: q, measures: slices.Clone(q.measures), key: make([]byte, 0, 256), emitOne: emitOne}
	// The first file decides for all, as a log's time needs no suffix.
	types := q.types
	if first := q.table.First(); first != nil {
		types = first.Types
	}
	m.keyTypes = types[:q.keys]
	for i, measure := range m.measures {
		if measure.method != summed && measure.method != counted {
			m.measures[i].as = cmp.Or(types[measure.column], measure.as)
		}
	}
	return m
}

// readKey sets key to the row's group, or rejects the row.
func (m *mapper) readKey(row *table.Row) bool {
	if len(m.keyTypes) == 1 && m.keyTypes[0] <= table.Text {
		if text := row.Text(0); sortable.IsOwnValue(text) {
			m.key = sortable.AppendPart(m.key[:0], text)
			return true
		}
	}
	key := m.key[:0]
	for i, as := range m.keyTypes {
		if as <= table.Text {
			if text := row.Text(i); sortable.IsOwnValue(text) {
				key = sortable.AppendPart(key, text)
				continue
			}
		}
		var ok bool
		if m.value, ok = sortable.AppendValue(m.value[:0], row, i, as); !ok && !row.Blank(i) {
			row.Reject(row.Problem(i, as))
			return false
		}
		key = sortable.AppendPart(key, m.value)
	}
	m.key = key
	return true
}

// gather returns the cell of measure i for one row, and lists what no cell can hold.
func (m *mapper) gather(row *table.Row, i int) cell {
	measure := &m.measures[i]
	switch measure.method {
	case counted:
		return cell{head: oneValue}
	case summed:
		if number, ok := row.Number(measure.column); ok {
			if c, fits := sumCell(number); fits {
				return c
			}
		}
	}
	if row.Blank(measure.column) {
		return m.gap(i)
	}
	key := m.keyOfLane(m.cells + i)
	start := len(key)
	key, ok := sortable.AppendValue(key, row, measure.column, measure.as)
	m.key = key[:len(m.key)]
	extreme := measure.method == least || measure.method == greatest
	switch {
	case !ok:
		row.Flag(row.Problem(measure.column, measure.as))
		return m.gap(i)
	case extreme && len(key)-start <= longestValue:
		return extremeCell(measure.method, key[start:])
	}
	m.emitOne(key)
	if m.listedAny = true; extreme {
		return cell{}
	}
	return cell{head: oneValue}
}

// gap returns the cell of measure i for a row that has no value for it.
func (m *mapper) gap(i int) cell {
	if m.measures[i].listsGaps {
		m.emitOne(m.keyOfLane(m.cells + i))
	}
	return cell{}
}

// keyOfLane returns the group followed by a lane. A lane below q.cells is a bank,
// and is the first cell in it; lane q.cells+i lists the values of measure i.
func (m *mapper) keyOfLane(lane int) []byte {
	key := codec.Uint64.AppendPart(m.key, uint64(lane))
	m.key = key[:len(m.key)] // keeps the room, if it grew
	return key
}
