package main

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/mrbatch/mrbatch/bench/internal/contest"
	"github.com/mrbatch/mrbatch/bench/internal/dataset"
)

// sweepCommand holds the default of a setting against fixed values of it.
func sweepCommand() *cobra.Command {
	var vary, buffers, factors []string
	cmd := tool{
		name: "sweep", summary: "Compare the defaults of --sort-buffer, --spill-codec and --merge-factor with fixed values",
		caps: "64MiB,256MiB,2GiB", rounds: 3,
		workloads: []workload{sortRecords, sortLogs, sortCSV, behavior, wordcount.onRequest("wordcount"), join.onRequest("join")},
		hold: func(b *bench, w workload) error {
			for _, memory := range b.caps {
				values := map[string][]string{"sort-buffer": buffers, "spill-codec": {"none"}, "merge-factor": factors}
				if len(buffers) == 0 {
					values["sort-buffer"] = usualBuffers(memory)
				}
				for _, setting := range vary {
					if len(values[setting]) == 0 {
						return fmt.Errorf("cannot vary %q", setting)
					}
					if err := sweep(b, w, memory, setting, values[setting]); err != nil {
						return err
					}
				}
			}
			return nil
		},
	}.command()
	cmd.Flags().StringSliceVar(&vary, "vary", []string{"sort-buffer"}, "`SETTINGS` from: sort-buffer, spill-codec, merge-factor")
	cmd.Flags().StringSliceVar(&buffers, "buffers", nil, "`SIZES` of sort buffer (default: 1, 4, 16 MiB and so on, and half the memory)")
	cmd.Flags().StringSliceVar(&factors, "factors", []string{"4", "16", "64", "256"}, "merge `FACTORS`")
	return cmd
}

func usualBuffers(memory int64) []string {
	var sizes []string
	for size := int64(mib); size < memory/2; size *= 4 {
		sizes = append(sizes, fmt.Sprint(size/mib, "MiB"))
	}
	return append(sizes, fmt.Sprint(memory/2/mib, "MiB"))
}

func sweep(b *bench, w workload, memory int64, setting string, values []string) error {
	sides := b.mrbatch("default", contest.Subject, w, memory)
	for _, value := range values {
		for _, side := range b.mrbatch(value, contest.Baseline, w, memory, "--"+setting, value) {
			side.MayFail = true // it may not fit
			sides = append(sides, side)
		}
	}
	return b.hold(contest.Contest{Name: at(w.name, memory) + ", " + setting, Sides: sides, Check: contest.SameBytes, Goal: contest.Goal{Slower: 1.1}}, w.inputs)
}

// shapesCommand holds the sort's hard cases against random input.
func shapesCommand() *cobra.Command {
	var sorts []workload
	for _, shape := range dataset.Shapes {
		sorts = append(sorts, job(shape, "sort", input{name: shape + ".txt", kind: shape}))
	}
	random := sorts[0]
	return tool{
		name: "shapes", summary: "Compare sorting ordered, equal and similar lines with sorting random ones",
		caps: "256MiB", rounds: 3, workloads: sorts[1:],
		hold: func(b *bench, w workload) error {
			for _, memory := range b.caps {
				sides := append(b.mrbatch(random.name, contest.Baseline, random, memory), b.mrbatch(w.name, contest.Subject, w, memory)...)
				c := contest.Contest{Name: at(w.name, memory), Sides: sides, Goal: contest.Goal{Slower: 1.5}}
				if err := b.hold(c, slices.Concat(w.inputs, random.inputs)); err != nil {
					return err
				}
			}
			return nil
		},
	}.command()
}

// growthCommand holds a job on ten times the input against the same job on the usual size.
func growthCommand() *cobra.Command {
	return tool{
		name: "growth", summary: "Compare the CPU time for ten times the size with that for the size",
		caps: "256MiB", rounds: 3,
		workloads: []workload{sortRecords, sortLogs.onRequest("sort-logs"), sortCSV.onRequest("sort-csv")},
		hold: func(b *bench, w workload) error {
			large := job(w.name, "sort", input{name: "large.txt", kind: w.inputs[0].kind, bytes: 10 * b.size})
			for _, memory := range b.caps {
				sides := append(b.mrbatch("the size", contest.Baseline, w, memory), b.mrbatch("ten times", contest.Subject, large, memory)...)
				c := contest.Contest{Name: at(w.name, memory) + ", growth", Sides: sides, Goal: contest.Goal{CPU: true}}
				if err := b.hold(c, slices.Concat(large.inputs, w.inputs)); err != nil {
					return err
				}
			}
			return nil
		},
	}.command()
}

// scalingCommand measures both ends: what more workers give, and what starting costs.
func scalingCommand() *cobra.Command {
	const small, smallRounds = 100_000, 10
	return tool{
		name: "scaling", summary: "Compare all workers with one, and time a small file",
		caps: "256MiB", rounds: 3,
		workloads: []workload{sortRecords, sortLogs, sortCSV, wordcount, logstats, group, behavior, join},
		hold: func(b *bench, w workload) error {
			for _, memory := range b.caps {
				sides := append(
					b.mrbatch("1 worker", contest.Baseline, w, memory, "--workers", "1"),
					b.mrbatch(strconv.Itoa(b.workers)+" workers", contest.Subject, w, memory)...)
				goal := contest.Goal{Faster: float64(85*b.workers) / 100}
				if err := b.hold(contest.Contest{Name: at(w.name, memory) + ", workers", Sides: sides, Check: contest.SameBytes, Goal: goal}, w.inputs); err != nil {
					return err
				}
			}
			inputs := slices.Clone(w.inputs)
			for i := range inputs {
				inputs[i].bytes = inputs[i].size(small)
			}
			return b.hold(contest.Contest{
				Name: w.name + " of " + humanize.Bytes(small), Sides: b.mrbatch("mrbatch", contest.Subject, w, b.caps[0]),
				Rounds: smallRounds * b.rounds, Check: contest.SameBytes, Goal: contest.Goal{Within: 20 * time.Millisecond},
			}, inputs)
		},
	}.command()
}
