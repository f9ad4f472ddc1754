// Orders joins a CSV file of customers with orders in JSON Lines. It shows two inputs,
// each with its own map, and two outputs that are committed together.
package main

import (
	"github.com/spf13/pflag"

	"github.com/mrbatch/mrbatch/codec"
	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/table"
	"github.com/mrbatch/mrbatch/mr/tool"
)

func main() {
	tool.Main(tool.Command{Name: "orders", Args: "CUSTOMERS ORDERS... -O DIR", Define: func(*pflag.FlagSet) tool.Build {
		return func(_ *mr.Config, args []string) ([]mr.Stage, error) {
			if len(args) < 2 {
				return nil, tool.Usagef("name the customers, and then the orders")
			}
			return []mr.Stage{orders(args[:1], args[1:])}, nil
		}
	}})
}

func orders(customerFiles, orderFiles []string) mr.Stage {
	var g mr.Graph
	names := &mr.Dataset[[]byte, string]{Key: codec.Bytes, Value: codec.String}
	amounts := &mr.Dataset[[]byte, int64]{Key: codec.Bytes, Value: codec.Varint}

	customers := &table.Table{Columns: []string{"id", "name"}}
	mr.Map(&g, "customers", mr.Source{Paths: customerFiles, Frame: customers.Frame}, names, func(in *mr.Input, out *mr.Emitter[[]byte, string]) error {
		for row := range table.Rows(in) {
			out.Emit(row.Text(0), string(row.Text(1)))
		}
		return nil
	})
	sales := &table.Table{Columns: []string{"customer.id", "cents"}}
	mr.Map(&g, "orders", mr.Source{Paths: orderFiles, Frame: sales.Frame}, amounts, func(in *mr.Input, out *mr.Emitter[[]byte, int64]) error {
		for row := range table.Rows(in) {
			if cents, ok := row.Int(1); ok {
				out.Emit(row.Text(0), cents)
			} else {
				row.Reject("cents is not a whole number")
			}
		}
		return nil
	})

	totals := &mr.Sink{Name: "totals", Columns: []string{"id", "name", "cents"}}
	unmatched := &mr.Sink{Name: "unmatched", Columns: []string{"customer", "cents"}}
	mr.CoGroup(&g, "join", names, amounts, mr.Both(totals, unmatched),
		func(ids *mr.CoGroups[[]byte, string, int64], out codec.Pair[*mr.Output, *mr.Output]) error {
			for id, sides := range ids.All() {
				name, known, total := "", false, int64(0)
				for name = range sides.Left.All() { // the last counts
					known = true
				}
				for cents := range sides.Right.All() {
					total += cents
					if !known {
						out.Second.Text(id).Int(cents).End()
					}
				}
				if known {
					out.First.Text(id).String(name).Int(total).End()
				}
			}
			return nil
		})
	return g.Stage()
}
