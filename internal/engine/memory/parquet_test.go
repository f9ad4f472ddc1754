package memory

import (
	"errors"
	"testing"

	"pgregory.net/rapid"

	"github.com/mrbatch/mrbatch/internal/engine/longest"
)

func TestAdviceOnParquet(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d := Demands{
			Workers: rapid.IntRange(1, 16).Draw(t, "workers"), Consumers: 2, Sorters: 1, Scales: true, ReadsParquet: true,
			Reserved: rapid.Int64Range(0, 4<<20).Draw(t, "reserved"), ParquetWanted: rapid.Int64Range(0, 1<<30).Draw(t, "wanted"),
		}
		plan := func(memory int64) Plan {
			d.MaxRecord = longest.Default(memory)
			p, err := d.Plan(memory)
			if err != nil || p.Parquet.Most > max(d.ParquetWanted, memory/5) {
				t.Fatalf("in %d: %+v, %v", memory, p.Parquet, err)
			}
			return p
		}
		small := plan(rapid.Int64Range(20<<20, 200<<20).Draw(t, "memory"))
		need := small.Parquet.Most + rapid.Int64Range(1, 1<<30).Draw(t, "lacking")
		short, _ := errors.AsType[*Error](ParquetError("it", need, &small))
		if most := plan(short.Need).Parquet.Most; most < need {
			t.Errorf("%d gives %d, and not %d", short.Need, most, need)
		}
		if need <= d.ParquetWanted && short.Need > 2*need+16<<20 {
			t.Errorf("%d is advised for %d", short.Need, need)
		}
	})
}
