package group

import (
	"encoding/binary"

	"github.com/mrbatch/mrbatch/codec"
	"github.com/mrbatch/mrbatch/jobs/internal/sortable"
	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/table"
)

// results are a group's aggregates as text, each behind a uvarint of twice its
// length, plus one for a number.
type results []byte

func (r results) append(text []byte, isNumber bool) results {
	head := uint64(len(text)) << 1
	if isNumber {
		head++
	}
	return append(binary.AppendUvarint(r, head), text...)
}

func (r results) cut() (text []byte, isNumber bool, rest results) {
	head, size := binary.Uvarint(r)
	end := size + int(head>>1)
	return r[size:end], head&1 != 0, r[end:]
}

type rowWriter struct {
	out      *mr.Output
	keyTypes []table.Type
	printer  sortable.Printer
	scratch  codec.Scratch
}

func (q *query) newRowWriter(out *mr.Output) *rowWriter {
	return &rowWriter{out: out, keyTypes: q.types[:q.keys], printer: sortable.Printer{Zone: q.table.Zone}}
}

func (w *rowWriter) write(group []byte, row results) error {
	for _, as := range w.keyTypes {
		size := codec.Bytes.PartLen(group)
		w.scratch.Reset()
		value, err := codec.Bytes.DecodePart(group[:size], &w.scratch)
		if err != nil {
			return err
		}
		text, _ := w.printer.Print(value, as)
		w.out.Text(text)
		group = group[size:]
	}
	for len(row) > 0 {
		text, isNumber, rest := row.cut()
		if row = rest; isNumber {
			w.out.Number(text)
		} else {
			w.out.Text(text)
		}
	}
	w.out.End()
	return nil
}

// A standing is the value of a group's first aggregate, and then the group.
type standing = codec.Pair[[]byte, []byte]

// ranking is the second stage of --top. A blank is the least value, so it comes last.
func (q *query) ranking() *mr.Job[standing, []byte] {
	return &mr.Job[standing, []byte]{
		Name: "rank", Key: codec.PairKey(codec.Bytes.Desc(), codec.Bytes), Value: codec.Bytes,
		Partitioner: mr.Range, Limit: q.top, Header: q.header,
		Reduce: func(standings *mr.Groups[standing, []byte], out *mr.Output) error {
			rows := q.newRowWriter(out)
			for standing, row := range standings.Pairs() {
				if err := rows.write(standing.Second, row); err != nil {
					return err
				}
			}
			return nil
		},
	}
}

// newRanker returns the function that hands each group to the second stage. Means
// are ranked as they are shown, so that those which look equal go by key.
func newRanker(out *mr.Emitter[standing, []byte]) func(group []byte, r *reducer) error {
	var encoded []byte
	return func(group []byte, r *reducer) error {
		row := r.results()
		value, chosen := r.chosenValue(0)
		if !chosen {
			text, _, _ := row.cut()
			if number, ok := table.ParseNumber(text); ok {
				encoded = sortable.AppendNumberValue(encoded[:0], number)
				value = encoded
			}
		}
		out.Emit(standing{First: value, Second: group}, row)
		return nil
	}
}
