package main

import (
	"strings"

	"github.com/mrbatch/mrbatch/bench/internal/contest"
)

// An input is a file that commands know by name.
type input struct {
	name, kind string
	divisor    int64 // it is so many times smaller than --size
	bytes      int64 // or has this size, whatever --size is
}

func (in input) size(size int64) int64 {
	if in.bytes > 0 {
		return in.bytes
	}
	return size / max(in.divisor, 1)
}

var (
	records = input{name: "records.txt", kind: "records"}
	logs    = input{name: "access.log", kind: "log"}
	gzipped = input{name: "access.log.gz", kind: "log.gz"}
	novels  = input{name: "novels.txt", kind: "text"}
	events  = input{name: "events.csv", kind: "events"}
	users   = input{name: "users.csv", kind: "users", divisor: 5}
	ratings = input{name: "ratings.jsonl", kind: "ratings"}
)

// A workload is one mrbatch command line.
type workload struct {
	name     string
	args     []string
	inputs   []input
	optional bool // run only when it is named
}

// job makes a workload of a job and its flags, which hold no spaces.
func job(name, command string, inputs ...input) workload {
	args := append(strings.Fields(command), "-o", contest.Output)
	for _, in := range inputs {
		args = append(args, in.name)
	}
	return workload{name: name, args: args, inputs: inputs}
}

// The scripts of a word count under Hadoop Streaming. Both are programs for awk.
const (
	mapScript    = `{ for (i = 1; i <= NF; i++) print $i "\t1" }`
	reduceScript = `{ word = $1 "" } word != last { if (NR > 1) print last "\t" n; last = word; n = 0 } { n += $2 } END { if (NR) print last "\t" n }`
)

// stream counts words with the scripts, under the given awk.
func stream(awk string) workload {
	return workload{name: "stream", inputs: []input{novels}, args: []string{
		"stream", "-input", novels.name, "-output", contest.Output,
		"-mapper", awk + " '" + mapScript + "'", "-reducer", awk + " '" + reduceScript + "'",
	}}
}

// The workloads that several tools share.
var (
	sortRecords = job("sort-records", "sort", records)
	sortLogs    = job("sort-logs", "sort", logs)
	sortCSV     = job("sort-csv", "sort", events)
	wordcount   = job("wordcount", "wordcount", novels)
	logstats    = job("logstats", "logstats", logs)
	group       = job("group", "group --by movie --avg rate", ratings)
	behavior    = job("behavior", "behavior", events)
	join        = job("join", "join --on user --type left", events, users)
)

// onRequest returns w under another name, to be run only when that is asked for.
func (w workload) onRequest(name string) workload {
	w.name, w.optional = name, true
	return w
}

func names(workloads []workload, optionalToo bool) []string {
	var names []string
	for _, w := range workloads {
		if optionalToo || !w.optional {
			names = append(names, w.name)
		}
	}
	return names
}
