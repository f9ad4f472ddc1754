// Revenue totals each shop's sales in cents. It shows a job with flags of its
// own, columns read by name, and a side file that all workers share.
package main

import (
	"github.com/spf13/pflag"

	"github.com/mrbatch/mrbatch/codec"
	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/table"
	"github.com/mrbatch/mrbatch/mr/tool"
)

func main() {
	tool.Main(tool.Command{
		Name:     "revenue",
		Summary:  "Total each shop's sales, in cents",
		Examples: "revenue --prices prices.csv sales.csv",
		Define: func(flags *pflag.FlagSet) tool.Build {
			prices := flags.String("prices", "", "a `FILE` with the columns item and cents")
			var options table.Options
			options.Flags(flags)
			return func(*mr.Config, []string) ([]mr.Stage, error) {
				if *prices == "" {
					return nil, tool.Usagef("--prices is needed")
				}
				return []mr.Stage{revenue(*prices, options)}, nil
			}
		},
	})
}

func revenue(pricesPath string, options table.Options) mr.Stage {
	var prices map[string]int64 // written by Setup, and only read after that
	sales := &table.Table{Options: options, Columns: []string{"shop", "item", "quantity"}}
	job := mr.Job[[]byte, int64]{
		Key:     codec.Bytes,
		Value:   codec.Varint,
		Columns: []string{"shop", "cents"},
		Setup: func(setup *mr.Setup) (err error) {
			prices, err = loadPrices(setup, pricesPath)
			return err
		},
		Frame: sales.Frame,
		Map: func(in *mr.Input, out *mr.Emitter[[]byte, int64]) error {
			for row := range table.Rows(in) {
				price, known := prices[string(row.Text(1))]
				quantity, ok := row.Int(2)
				switch {
				case !known:
					row.Reject("the item has no price")
				case !ok:
					row.Reject("the quantity is not a whole number")
				default:
					out.Emit(row.Text(0), price*quantity)
				}
			}
			return nil
		},
		Combine: func(a, b int64) int64 { return a + b },
		Reduce: func(groups *mr.Groups[[]byte, int64], out *mr.Output) error {
			for shop, amounts := range groups.All() {
				var total int64
				for amount := range amounts.All() {
					total += amount
				}
				out.Text(shop).Int(total).End()
			}
			return nil
		},
	}
	return job.Stage()
}

func loadPrices(setup *mr.Setup, path string) (map[string]int64, error) {
	const entryBytes = 96 // a slot of the map, which is doubled while it grows
	prices := map[string]int64{}
	list := &table.Table{Columns: []string{"item", "cents"}}
	return prices, setup.Read([]string{path}, list.Frame, func(in *mr.Input) error {
		for row := range table.Rows(in) {
			cents, ok := row.Int(1)
			if !ok {
				row.Reject("the price is not a whole number")
				continue
			}
			if err := setup.Reserve(int64(len(row.Text(0))) + entryBytes); err != nil {
				return err
			}
			prices[string(row.Text(0))] = cents
		}
		return nil
	})
}
