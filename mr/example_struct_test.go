package mr_test

import (
	"bytes"
	"fmt"
	"strconv"

	"github.com/mrbatch/mrbatch/codec"
	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/mrtest"
)

// A spread describes some temperatures.
type spread struct{ count, low, high int64 }

func (a spread) join(b spread) spread {
	if a.count == 0 {
		return b
	}
	return spread{a.count + b.count, min(a.low, b.low), max(a.high, b.high)}
}

var spreadCodec = codec.StructValue(
	codec.ValueField(codec.Varint, func(s *spread) *int64 { return &s.count }),
	codec.ValueField(codec.Varint, func(s *spread) *int64 { return &s.low }),
	codec.ValueField(codec.Varint, func(s *spread) *int64 { return &s.high }),
)

// A struct as the value: each town's number of readings, its lowest and its highest.
func Example_structValue() {
	job := mr.Job[[]byte, spread]{
		Key:   codec.Bytes,
		Value: spreadCodec,
		Map: func(in *mr.Input, out *mr.Emitter[[]byte, spread]) error {
			for line := range in.Records() {
				town, reading, _ := bytes.Cut(line, []byte(" "))
				degrees, err := strconv.ParseInt(string(reading), 10, 64)
				if err != nil {
					in.Reject(line, "no temperature")
					continue
				}
				out.Emit(town, spread{1, degrees, degrees})
			}
			return nil
		},
		Combine: spread.join,
		Reduce: func(groups *mr.Groups[[]byte, spread], out *mr.Output) error {
			for town, spreads := range groups.All() {
				var all spread
				for s := range spreads.All() {
					all = all.join(s)
				}
				out.Text(town).Int(all.count).Int(all.low).Int(all.high).End()
			}
			return nil
		},
	}
	result, err := mrtest.Run("Oslo -3\nLima 19\nOslo 4\nOslo 1\n", job.Stage())
	fmt.Print(result.Output, err)
	// Output:
	// Lima	1	19	19
	// Oslo	3	-3	4
	// <nil>
}
