// Sessions cuts each user's events into visits, which a pause of half an hour ends.
// It shows a secondary sort, with times as keys.
package main

import (
	"time"

	"github.com/mrbatch/mrbatch/codec"
	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/table"
	"github.com/mrbatch/mrbatch/mr/tool"
)

func main() { tool.Main(tool.Job("sessions", sessions(30*time.Minute))) }

type event = codec.Pair[[]byte, time.Time]

func sessions(pause time.Duration) mr.Stage {
	var g mr.Graph
	log := &table.Table{Columns: []string{"user", "time"}}
	events := &mr.Dataset[event, struct{}]{Key: codec.PairKey(codec.Bytes, codec.Time), GroupBy: codec.Bytes, Value: codec.None}

	mr.Map(&g, "read", mr.Source{Frame: log.Frame}, events, func(in *mr.Input, out *mr.Emitter[event, struct{}]) error {
		for row := range table.Rows(in) {
			if at, ok := row.Time(1); ok {
				out.Emit(event{First: row.Text(0), Second: at}, struct{}{})
			} else {
				row.Reject(row.Problem(1, table.Time))
			}
		}
		return nil
	})
	visits := &mr.Sink{Columns: []string{"user", "start", "seconds", "events"}}
	mr.Reduce(&g, "cut", events, visits, func(users *mr.Groups[event, struct{}], out *mr.Output) error {
		var text []byte
		write := func(user []byte, start, end time.Time, count int64) {
			text = start.AppendFormat(text[:0], time.RFC3339)
			out.Text(user).Text(text).Float(end.Sub(start).Seconds()).Int(count).End()
		}
		for first, all := range users.All() {
			start, end, count := first.Second, first.Second, int64(0)
			for e := range all.Pairs() {
				if e.Second.Sub(end) > pause {
					write(first.First, start, end, count)
					start, count = e.Second, 0
				}
				end, count = e.Second, count+1
			}
			write(first.First, start, end, count)
		}
		return nil
	})
	return g.Stage()
}
