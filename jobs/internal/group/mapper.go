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

func mapRows[C cells](q *query, in *mr.Input, out *mr.Emitter[[]byte, tally[C]]) {
	m := q.newMapper(func(key []byte) { out.Emit(key, tally[C]{rows: 1}) })
	if q.keys == 0 && q.table.First() != nil {
		out.Emit(nil, tally[C]{}) // the one row for all is there even if no row passes
	}
	for row := range table.Rows(in) {
		if !m.readKey(row) {
			continue
		}
		m.listedAny = false
		for i := q.cells; i < len(m.measures); i++ {
			m.gather(row, i)
		}
		if m.listedAny && q.cells == 0 && !q.countsRows {
			continue
		}
		for first := 0; ; {
			t := tally[C]{rows: 1}
			for i := range min(len(t.cells), q.cells-first) {
				t.cells[i] = m.gather(row, first+i)
			}
			if first == 0 {
				out.Emit(m.key, t)
			} else {
				out.Emit(m.keyOfLane(first), t)
			}
			if first += len(t.cells); first >= q.cells {
				break
			}
		}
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
		if measure.method != summed {
			m.measures[i].as = cmp.Or(types[measure.column], measure.as)
		}
	}
	return m
}

// readKey sets key to the row's group, or rejects the row.
func (m *mapper) readKey(row *table.Row) bool {
	key := m.key[:0]
	for i, as := range m.keyTypes {
		if as <= table.Text {
			if text := row.Text(i); sortable.IsOwnValue(text) {
				key = codec.Bytes.AppendPart(key, text)
				continue
			}
		}
		var ok bool
		if m.value, ok = sortable.AppendValue(m.value[:0], row, i, as); !ok && !row.Blank(i) {
			row.Reject(row.Problem(i, as))
			return false
		}
		key = codec.Bytes.AppendPart(key, m.value)
	}
	m.key = key
	return true
}

// gather returns the cell of measure i for one row, and lists what no cell can hold.
func (m *mapper) gather(row *table.Row, i int) cell {
	measure := &m.measures[i]
	if measure.method == summed {
		if number, ok := row.Number(measure.column); ok {
			if c, fits := sumCell(number); fits {
				return c
			}
		}
	}
	if row.Blank(measure.column) {
		return cell{}
	}
	key := m.keyOfLane(m.cells + i)
	start := len(key)
	key, ok := sortable.AppendValue(key, row, measure.column, measure.as)
	m.key = key[:len(m.key)] // keeps the room, if it grew
	extreme := measure.method == least || measure.method == greatest
	switch {
	case !ok:
		row.Flag(row.Problem(measure.column, measure.as))
		return cell{}
	case extreme && len(key)-start <= longestValue:
		return extremeCell(measure.method, key[start:])
	}
	m.emitOne(key)
	if m.listedAny = true; extreme {
		return cell{}
	}
	return cell{head: oneValue}
}

// keyOfLane returns the group followed by a lane. A lane below q.cells is a bank,
// and is the first cell in it; lane q.cells+i lists the values of measure i.
func (m *mapper) keyOfLane(lane int) []byte { return codec.Uint64.AppendPart(m.key, uint64(lane)) }
