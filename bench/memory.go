package main

import (
	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/mrbatch/mrbatch/bench/internal/contest"
)

// memoryCommand runs every job at each cap. The answer must not depend on the cap.
func memoryCommand() *cobra.Command {
	var (
		fewUsers = input{name: "users.csv", kind: "users", bytes: 1_000_000} // fits beside the least memory
		traffic  = input{name: "traffic.txt", kind: "traffic"}
		friends  = input{name: "friends.txt", kind: "friends", divisor: 10} // a list of n friends makes n²/2 pairs
		// Each rating is sent with a hundred others.
		fewRatings = input{name: ratings.name, kind: ratings.kind, divisor: 50}
	)
	scripts := stream("awk")
	scripts.inputs = []input{{name: novels.name, kind: novels.kind, divisor: 4}} // awk is slow, and the map's output is larger
	return tool{
		name: "memory", summary: "Check that every job stays inside its memory cap",
		caps: "32MiB,64MiB,256MiB", rounds: 1,
		workloads: []workload{
			wordcount,
			job("wordcount-by-count", "wordcount --by-count", logs), // far more different words than prose has
			sortRecords,
			job("sort-keys", "sort -t, -k2,2 -k4,4nr", events),
			job("sort-table", "sort --by item,time:num:desc", events),
			join,
			job("join-broadcast", "join --on user --type left --broadcast", events, fewUsers),
			group,
			job("group-distinct-median", "group --by action --distinct user --median time", events),
			logstats,
			job("traffic", "traffic --by phone", traffic),
			job("friends", "friends", friends),
			job("index", "index", novels, logs),
			behavior,
			job("recommend", recommendCommand, fewRatings),
			scripts,
		},
		hold: func(b *bench, w workload) error {
			var sides []contest.Side
			for _, memory := range b.caps {
				sides = append(sides, b.mrbatch("-S "+humanize.IBytes(uint64(memory)), contest.Subject, w, memory)...)
			}
			return b.hold(contest.Contest{Name: w.name, Sides: sides, Check: contest.SameBytes}, w.inputs)
		},
	}.command()
}
