package catalog

import (
	"bytes"
	"iter"

	"github.com/mrbatch/mrbatch/internal/format/cells"
	"github.com/mrbatch/mrbatch/internal/query/vector"
	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/table"
)

// lineSource reads each line as one cell of text, which is never NULL.
type lineSource struct{ mr.Framing }

func (lineSource) CellLayout() cells.Layout { return cells.Layout{Width: 1} }

func (l lineSource) PickCells([]byte, []cells.Pick, []table.Condition) (mr.Framing, error) {
	return l, nil
}

func (l lineSource) CellBatches(in *mr.Input, b *cells.Batch) iter.Seq[*cells.Batch] {
	return func(yield func(*cells.Batch) bool) {
		for chunk := range in.Chunks() {
			for range l.SampleCells(chunk, b) {
				if !yield(b) {
					return
				}
			}
		}
	}
}

func (lineSource) SampleCells(text []byte, b *cells.Batch) iter.Seq[*cells.Batch] {
	return func(yield func(*cells.Batch) bool) {
		b.Reset(1)
		left := len(text)
		for line := range bytes.Lines(text) {
			left -= len(line)
			line = bytes.TrimSuffix(bytes.TrimSuffix(line, []byte("\n")), []byte("\r"))
			b.Records[b.N], b.Columns[0][b.N] = line, vector.View(line)
			if len(line) == 0 {
				b.Columns[0][b.N] = cells.Empty()
			}
			b.N++
			if b.N == b.MaxRows || left == 0 {
				if !yield(b) {
					return
				}
				b.N = 0
			}
		}
	}
}
