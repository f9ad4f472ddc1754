package group

import (
	"github.com/mrbatch/mrbatch/codec"
	"github.com/mrbatch/mrbatch/jobs/internal/sortable"
	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/table"
)

type rowWriter struct {
	out      *mr.Output
	keyTypes []table.Type
	printer  sortable.Printer
	scratch  codec.Scratch
}

func (q *query) newRowWriter(out *mr.Output) *rowWriter {
	return &rowWriter{out: out, keyTypes: q.types[:q.keys], printer: sortable.Printer{Zone: q.table.Zone}}
}

func (w *rowWriter) write(group []byte, r *reducer) error {
	if err := w.writeKey(group); err != nil {
		return err
	}
	r.results.each(w.writeResult)
	w.out.End()
	return nil
}

func (w *rowWriter) writeKey(group []byte) error {
	for _, as := range w.keyTypes {
		size := codec.Bytes.PartLen(group)
		w.scratch.Reset()
		value, err := codec.Bytes.DecodePart(group[:size], &w.scratch)
		if err != nil {
			return err
		}
		text, _ := w.printer.Print(value, as)
		w.out.Untyped(text)
		group = group[size:]
	}
	return nil
}

func (w *rowWriter) writeResult(text []byte, isNumber bool) {
	if isNumber {
		w.out.Number(text)
	} else {
		w.out.Untyped(text)
	}
}
