// Lengths counts how many lines there are of each length.
package main

import (
	"github.com/mrbatch/mrbatch/codec"
	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/tool"
)

var lengths = mr.Job[int64, int64]{
	Key:     codec.Int64,
	Value:   codec.Varint,
	Columns: []string{"length", "lines"},
	Map: func(in *mr.Input, out *mr.Emitter[int64, int64]) error {
		for line := range in.Records() {
			out.Emit(int64(len(line)), 1)
		}
		return nil
	},
	Combine: func(a, b int64) int64 { return a + b },
	Reduce: func(groups *mr.Groups[int64, int64], out *mr.Output) error {
		for length, counts := range groups.All() {
			var total int64
			for n := range counts.All() {
				total += n
			}
			out.Int(length).Int(total).End()
		}
		return nil
	},
}

func main() { tool.Main(tool.Job("lengths", lengths.Stage())) }
