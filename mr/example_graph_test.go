package mr_test

import (
	"context"
	"fmt"
	"maps"

	"github.com/mrbatch/mrbatch/codec"
	"github.com/mrbatch/mrbatch/mr"
)

func ExampleCollect() {
	var g mr.Graph
	stock := &mr.Dataset[string, int64]{Key: codec.String, Value: codec.Varint}
	mr.From(&g, "stock", maps.All(map[string]int64{"nail": 40, "bolt": 7}), stock)
	mr.Collect(&g, "print", stock, func(records *mr.Groups[string, int64]) error {
		for item, count := range records.Pairs() {
			fmt.Println(item, count)
		}
		return nil
	})
	_, err := mr.Run(context.Background(), mr.Config{}, g.Stage())
	fmt.Println(err)
	// Output:
	// bolt 7
	// nail 40
	// <nil>
}
