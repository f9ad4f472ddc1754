package result

import (
	"time"

	"github.com/mrbatch/mrbatch/internal/engine/control"
	"github.com/mrbatch/mrbatch/internal/engine/output"
	"github.com/mrbatch/mrbatch/internal/engine/schedule"
	"github.com/mrbatch/mrbatch/internal/format/parquet/encode"
	"github.com/mrbatch/mrbatch/internal/query/plan"
	"github.com/mrbatch/mrbatch/internal/query/types"
	"github.com/mrbatch/mrbatch/internal/query/vector"
)

func (w *Writer) prepareParquet(setup *schedule.Setup, p *plan.Plan) (err error) {
	var fields []types.Field
	columns := p.Root.Columns()
	for i, c := range w.columns {
		fields = append(fields, types.Field{Name: w.names[i], Type: columns[c].Type})
	}
	if w.schema, err = encode.NewSchema(fields); err != nil {
		return control.ConfigErrorf("%v", err)
	}
	w.maxRow = int(setup.MaxRecord())
	leaves := int64(w.schema.Leaves()) * encode.LeafMemory
	setup.ReserveLater(leaves, 2*leaves) // a worker's builder, and an encoder
	return nil
}

// A rowWriter writes the batches of one worker.
type rowWriter struct {
	formatter
	builder *encode.Builder // nil unless the format is Parquet
	out     *output.Rows    // of the rows that the builder holds
}

func (w *Writer) newRowWriter(zone *time.Location) *rowWriter {
	r := &rowWriter{formatter: formatter{format: w.format, zone: zone}}
	if w.format == Parquet {
		r.builder = encode.NewBuilder(w.schema, w.maxRow)
	}
	return r
}

func (r *rowWriter) write(out *output.Rows, columns []*vector.Vector, rows []int32) error {
	if r.builder != nil {
		r.out = out
		out.AddRows(len(rows))
		return r.builder.Add(out, columns, rows)
	}
	for _, i := range rows {
		r.row(out, columns, int(i))
	}
	return nil
}

// flush ends a task, or a file.
func (r *rowWriter) flush() error {
	if r.builder == nil {
		return nil
	}
	return r.builder.Flush(r.out)
}
