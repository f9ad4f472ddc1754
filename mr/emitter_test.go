package mr_test

import (
	"strings"
	"testing"

	"github.com/mrbatch/mrbatch/codec"
	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/mrtest"
	"github.com/mrbatch/mrbatch/sortmerge"
)

func TestEmitSpans(t *testing.T) {
	for name, combine := range map[string]func(a, b int64) int64{"sorted": nil, "combined": func(a, b int64) int64 { return a + b }} {
		pairs := mr.Job[[]byte, int64]{
			Key: codec.Bytes, Value: codec.Varint, Combine: combine,
			Map: func(in *mr.Input, out *mr.Emitter[[]byte, int64]) error {
				for line := range in.Records() {
					mr.EmitSpans(out, line, []sortmerge.Span{{Start: 0, End: 2}, {Start: 1, End: 3}}, 3)
				}
				return nil
			},
			Reduce: func(groups *mr.Groups[[]byte, int64], out *mr.Output) error {
				for pair, counts := range groups.All() {
					var total int64
					for n := range counts.All() {
						total += n
					}
					out.Text(pair).Int(total).End()
				}
				return nil
			},
		}
		const want = "ab\t300\nbc\t600\ncd\t300\n"
		if result, err := mrtest.Run(strings.Repeat("abc\nbcd\n", 100), pairs.Stage()); err != nil || result.Output != want {
			t.Errorf("%s: got %q, %v", name, result.Output, err)
		}
	}
}
