// Pagerank ranks the pages of a list of links, "from to" in whole numbers. It shows
// a loop, a dataset that every round reads again, and counters that later stages use.
// With --cluster yarn it runs on Hadoop.
//
// A record holds a block of pages with neighbouring numbers, or the links from one
// block to another. A link then costs a round a few bytes, and not a record of its own.
package main

import (
	"math"

	"github.com/spf13/pflag"

	"github.com/mrbatch/mrbatch/codec"
	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/hdfs"
	"github.com/mrbatch/mrbatch/mr/table"
	"github.com/mrbatch/mrbatch/mr/tool"
	"github.com/mrbatch/mrbatch/mr/yarn"
)

func main() { tool.Main(command, tool.WithFileSystem("hdfs", hdfs.New()), yarn.Plugin()) }

var command = tool.Command{Name: "pagerank", Define: func(flags *pflag.FlagSet) tool.Build {
	rounds := flags.Int("rounds", 100, "the most rounds")
	tolerance := flags.Float64("tolerance", 1e-6, "stop once the ranks, which add up to 1, move less than this in all")
	return func(*mr.Config, []string) ([]mr.Stage, error) { return []mr.Stage{pageRank(*rounds, *tolerance)}, nil }
}}

const damping = 0.85

// A page's rank is 1 on average until it is written.
type page struct {
	offset, links int64
	rank          float64
}

var pageCodec = codec.StructValue(
	codec.ValueField(codec.Varint, func(p *page) *int64 { return &p.offset }),
	codec.ValueField(codec.Varint, func(p *page) *int64 { return &p.links }),
	codec.ValueField(codec.FloatBits, func(p *page) *float64 { return &p.rank }),
)

func pageRank(rounds int, tolerance float64) mr.Stage {
	g := mr.Graph{Setup: func(setup *mr.Setup) error { return setup.ReservePerWorker(taskMemory) }}
	links := &mr.Dataset[int64, tile]{Key: codec.Int64, Value: codec.PairValue(codec.Varint, codec.Bytes)}
	degrees := &mr.Dataset[int64, []byte]{Key: codec.Int64, Value: codec.Bytes}
	start := &mr.Dataset[int64, []page]{Key: codec.Int64, Value: codec.SliceValue(pageCodec)}
	list := &table.Table{Columns: []string{"1", "2"}}
	mr.Map(&g, "read", mr.Source{Frame: list.Frame}, links, readLinks)
	mr.Reduce(&g, "count links", links, degrees, countLinks)
	mr.Reduce(&g, "list pages", degrees, start, listPages)

	settled := func(round mr.Counters) bool { return round.Float("moved") < tolerance*float64(round.Int("pages")) }
	ranks := mr.Repeat(&g, start, rounds, settled, func(current, next *mr.Dataset[int64, []page]) {
		inflow := &mr.Dataset[int64, []byte]{Key: codec.Int64, Value: codec.Bytes}
		mr.CoGroup(&g, "share", current, links, inflow, share)
		mr.CoGroup(&g, "gather", current, inflow, next, func(blocks *mr.CoGroups[int64, []page, []byte], out *mr.Emitter[int64, []page]) error {
			shared := inflow.Counters(blocks.Task)
			return gather(blocks, shared.Float("unlinked")/float64(shared.Int("pages")), out)
		})
	})

	mr.Reduce(&g, "write", ranks, &mr.Sink{Columns: []string{"page", "rank"}}, func(blocks *mr.Groups[int64, []page], out *mr.Output) error {
		count := float64(start.Counters(blocks.Task).Int("listed"))
		for block, pages := range blocks.Pairs() {
			for _, p := range pages {
				out.Int(block<<blockBits | p.offset).Float(p.rank / count).End()
			}
		}
		return nil
	})
	return g.Stage()
}

// share divides each page's rank among those that it links to.
func share(blocks *mr.CoGroups[int64, []page, tile], out *mr.Emitter[int64, []byte]) error {
	count, unlinked := blocks.Counter("pages"), blocks.FloatCounter("unlinked")
	var each amounts
	var message []byte
	for _, sides := range blocks.All() {
		for pages := range sides.Left.All() {
			count.Add(int64(len(pages)))
			for _, p := range pages {
				each[p.offset] = p.rank / float64(p.links)
				if p.links == 0 {
					unlinked.Add(p.rank)
				}
			}
		}
		for t := range sides.Right.All() {
			message = each.appendAlong(message[:0], t)
			out.Emit(t.First, message)
		}
	}
	return nil
}

// gather gives each page what flows into it, and its part of the rank of those without links.
func gather(blocks *mr.CoGroups[int64, []page, []byte], unlinked float64, out *mr.Emitter[int64, []page]) error {
	moved := blocks.FloatCounter("moved")
	var inflow amounts
	var updated []page
	for block, sides := range blocks.All() {
		for message := range sides.Right.All() { // in one order whatever the memory, so floats can be added
			inflow.add(message)
		}
		for pages := range sides.Left.All() {
			updated = updated[:0]
			for _, p := range pages {
				rank := 1 - damping + damping*(inflow[p.offset]+unlinked)
				moved.Add(math.Abs(rank - p.rank))
				updated, inflow[p.offset] = append(updated, page{p.offset, p.links, rank}), 0
			}
			out.Emit(block, updated)
		}
	}
	return nil
}
