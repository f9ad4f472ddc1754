package parquet_test

import (
	"context"
	"log"
	"os"

	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/parquet"
	"github.com/mrbatch/mrbatch/mr/table"
)

// The job is the same as for CSV. Only two columns of the last row group are decoded.
func ExampleInput() {
	last, err := table.ParseCondition("id>3997")
	if err != nil {
		log.Fatal(err)
	}
	orders := &table.Table{Columns: []string{"price"}, Options: table.Options{Where: []table.Condition{last}}}
	job := mr.MapOnly{Frame: orders.Frame, Map: func(in *mr.Input, out *mr.Output) error {
		for row := range table.Rows(in) {
			out.Line(row.Text(0), '\n')
		}
		return nil
	}}
	cfg := mr.Config{Inputs: []string{"testdata/orders.parquet"}, InputFormats: []mr.InputFormat{parquet.Input{}}, Stdout: os.Stdout}
	if _, err := mr.Run(context.Background(), cfg, job.Stage()); err != nil {
		log.Fatal(err)
	}
	// Output:
	// 14.99
	// 14.99
}
