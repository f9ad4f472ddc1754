// Package friends finds the friends that each pair of people has in common.
//
// The first stage sorts by friend, and pairs up the people who list each one.
// The second sorts by pair, which brings a pair's friends together in order.
// Neither holds a list in memory.
package friends

import (
	"bytes"
	"fmt"

	"github.com/spf13/pflag"

	"github.com/mrbatch/mrbatch/codec"
	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/table"
	"github.com/mrbatch/mrbatch/mr/tool"
)

// leftOutCounter counts the friends that --max-degree leaves out.
const leftOutCounter = "friends_left_out"

// Command returns "mrbatch friends".
func Command() tool.Command {
	var warn func(string)
	var maxDegree int64
	return tool.Command{
		Name:    "friends",
		Summary: "List the friends that each pair of people has in common",
		Examples: `# lines like A:B,C,D
mrbatch friends lists.txt
# lines like A B, without the people whom everybody knows
mrbatch friends --edges --max-degree 1000 edges.txt.gz`,
		Help: `Writes each pair of people with a friend in common, and those friends. A friend
whom N people list is common to N(N-1)/2 pairs, so a few well-known names can
make the output huge: --max-degree leaves them out.`,
		Define: func(flags *pflag.FlagSet) tool.Build {
			edges := flags.Bool("edges", false, `read lines "A B", or a table of two columns, as mutual friendships`)
			flags.Int64Var(&maxDegree, "max-degree", 0, "leave out friends whom more than `N` people list")
			var options table.Options
			options.Flags(flags, tableFlags...)
			return func(cfg *mr.Config, _ []string) ([]mr.Stage, error) {
				if flags.Changed("max-degree") && maxDegree < 1 {
					return nil, tool.Usagef("--max-degree must be at least 1")
				}
				warn = cfg.Warn
				tableFlag := givenTableFlag(flags)
				if *edges {
					return stages(edgeSyntax, edgeFrame(options, tableFlag != ""), maxDegree), nil
				}
				if tableFlag != "" {
					return nil, tool.Usagef("--%s is for tables, and needs --edges", tableFlag)
				}
				return stages(listSyntax, nil, maxDegree), nil
			}
		},
		Finish: func(stats mr.Stats, err error) error {
			if leftOut := stats.Counters[leftOutCounter]; err == nil && leftOut > 0 {
				warn(fmt.Sprintf("--max-degree %d left out %d of the friends", maxDegree, leftOut))
			}
			return err
		},
	}
}

type (
	listing    = codec.Pair[[]byte, []byte]           // a friend, and a person who lists that friend
	friendship = codec.Triple[[]byte, []byte, []byte] // two people, and a friend of both
)

// stages returns the job. A maxDegree of 0 leaves nobody out.
func stages(syntax syntax, frame mr.FrameFunc, maxDegree int64) []mr.Stage {
	twoNames := codec.PairKey(codec.Bytes, codec.Bytes)
	gather := &mr.Job[friendship, struct{}]{
		Name:    "gather",
		Key:     codec.TripleKey(codec.Bytes, codec.Bytes, codec.Bytes),
		Value:   codec.None,
		GroupBy: twoNames,
		Reduce:  writePairs,
		Columns: []string{"person", "other", "friends"},
	}
	pair := &mr.Job[listing, struct{}]{
		Name:    "pair",
		Key:     twoNames,
		Value:   codec.None,
		GroupBy: codec.Bytes,
		Frame:   frame,
		Map: func(in *mr.Input, out *mr.Emitter[listing, struct{}]) error {
			emit := func(person, friend []byte) { out.Emit(listing{First: friend, Second: person}, struct{}{}) }
			if in.Framing() != mr.Lines {
				readEdgeTable(in, emit)
				return nil
			}
			for line := range in.Records() {
				if text := syntax.trim(line); len(text) > 0 {
					in.CountRecords(1)
					if problem := syntax.parse(text, emit); problem != "" {
						in.Reject(line, problem)
					}
				}
			}
			return nil
		},
		Reduce: func(groups *mr.Groups[listing, struct{}], out *mr.Output) error {
			pairUp(groups, gather.Emitter(out), maxDegree)
			return nil
		},
	}
	return []mr.Stage{pair.Stage(), gather.Stage()}
}

// A friend with this many listings makes fifty million rows.
const alarmingDegree = 10_000

func pairUp(groups *mr.Groups[listing, struct{}], out *mr.Emitter[friendship, struct{}], maxDegree int64) {
	people, others := groups.NewSpool(), groups.NewSpool() // the same list, for two loops at once
	leftOut := groups.Counter(leftOutCounter)
	var previous []byte
	for first, listings := range groups.All() {
		friend := first.First
		people.Reset()
		others.Reset()
		degree := int64(0)
		for listing := range listings.Pairs() {
			if degree > 0 && bytes.Equal(listing.Second, previous) {
				continue
			}
			if degree++; maxDegree > 0 && degree > maxDegree {
				break
			}
			previous = append(previous[:0], listing.Second...)
			people.Add(previous)
			others.Add(previous)
		}
		if maxDegree > 0 && degree > maxDegree {
			leftOut.Add(1)
			continue
		}
		if maxDegree == 0 && degree >= alarmingDegree {
			groups.Warn(fmt.Sprintf("a friend listed by %d people or more makes a row for each pair of them; --max-degree leaves such friends out", alarmingDegree))
		}
		for later := range people.All() {
			for earlier := range others.All() {
				if bytes.Equal(earlier, later) {
					break
				}
				out.Emit(friendship{First: earlier, Second: later, Third: friend}, struct{}{})
			}
		}
	}
}

func writePairs(groups *mr.Groups[friendship, struct{}], out *mr.Output) error {
	comma := []byte(",")
	for pair, friendships := range groups.All() {
		out.Text(pair.First).Text(pair.Second).BeginText()
		var separator []byte
		for friendship := range friendships.Pairs() {
			out.Piece(separator).Piece(friendship.Third)
			separator = comma
		}
		out.EndText().End()
	}
	return nil
}
