package sort

import (
	"slices"
	"sync"

	"github.com/mrbatch/mrbatch/codec"
	"github.com/mrbatch/mrbatch/jobs/internal/rowcopy"
	"github.com/mrbatch/mrbatch/jobs/internal/sortable"
	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/table"
)

// These stand for a number or a time that is not there, and follow all that are.
const (
	blankValue      = sortable.Last
	unreadableValue = sortable.Last + 1
)

// Parquet's floats may lie beyond all numbers. Each of these is the other, inverted.
const negativeInfinity, positiveInfinity = 0xff - (sortable.Last - 1), sortable.Last - 1

// A tableOrder is what --by asks of rows. The sort is stable because a key's
// values come in input order.
type tableOrder struct {
	cfg        *mr.Config
	source     *rowcopy.Source
	descending []bool
	unique     bool
}

func (o *tableOrder) style() rowcopy.Style { return o.source.Style(o.cfg, rowcopy.AnyLines) }

func (o *tableOrder) stage() mr.Stage {
	form := sync.OnceValue(func() *rowcopy.Form {
		names := o.source.Columns().Names
		form := rowcopy.NewForm(o.style(), rowcopy.AnyLines, slices.Clone(names))
		for column := range names {
			form.From(rowcopy.Origin{Source: o.source, Column: column})
		}
		return form
	})
	job := &mr.Job[[]byte, []byte]{
		Name: "sort", Key: codec.Bytes, Value: codec.Bytes, Partitioner: mr.Range,
		Frame: o.source.Frame, Map: o.mapRows,
		Header: func() mr.Header { return form().Header() },
		Reduce: func(groups *mr.Groups[[]byte, []byte], out *mr.Output) error {
			if err := o.source.Table.CheckValues(); err != nil {
				return err
			}
			return o.write(groups, form().NewWriter(groups.Task, out))
		},
	}
	return job.Stage()
}

func (o *tableOrder) mapRows(in *mr.Input, out *mr.Emitter[[]byte, []byte]) error {
	key := make([]byte, 0, 256)
	for row, packer := range o.source.Rows(in, o.style, rowcopy.AnyLines) {
		if packed, ok := packer.Pack(row); ok {
			key = o.appendKey(key[:0], row)
			out.Emit(key, packed)
		}
	}
	return nil
}

func (o *tableOrder) appendKey(key []byte, row *table.Row) []byte {
	// The first file decides for all, as a log's time needs no suffix.
	types := o.source.Table.First().Types
	for i, descending := range o.descending {
		switch as := types[i]; {
		case as == table.Num || as.IsTime():
			key = appendTyped(key, row, i, as, descending)
		case descending:
			key = descendingText.AppendPart(key, row.Text(i))
		case i == len(o.descending)-1:
			key = append(key, row.Text(i)...)
		default:
			key = codec.Bytes.AppendPart(key, row.Text(i))
		}
	}
	return key
}

var descendingText = codec.Bytes.Desc()

func appendTyped(key []byte, row *table.Row, column int, as table.Type, descending bool) []byte {
	start := len(key)
	if as == table.Num {
		if number, ok := row.Number(column); ok {
			key = sortable.AppendNumber(key, number)
		} else if row.Layout().Format == table.Parquet {
			switch string(row.Text(column)) {
			case "-inf":
				key = append(key, negativeInfinity)
			case "inf":
				key = append(key, positiveInfinity)
			case "nan":
				return append(key, unreadableValue)
			}
		}
	} else if at, ok := row.Time(column); ok {
		key = sortable.AppendTime(key, at)
	}
	switch {
	case len(key) > start && descending:
		sortable.Invert(key[start:])
	case len(key) > start:
	case row.Blank(column):
		key = append(key, blankValue)
	default:
		row.Flag(row.Problem(column, as))
		key = append(key, unreadableValue)
	}
	return key
}

func (o *tableOrder) write(groups *mr.Groups[[]byte, []byte], w *rowcopy.Writer) error {
	if !o.unique {
		for _, packed := range groups.Pairs() {
			if err := w.Copy(packed); err != nil {
				return err
			}
		}
		return nil
	}
	for _, rows := range groups.All() {
		for packed := range rows.All() {
			if err := w.Copy(packed); err != nil {
				return err
			}
			break
		}
	}
	return nil
}
