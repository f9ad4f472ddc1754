package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mrbatch/mrbatch/bench/internal/contest"
)

// A comparison is a workload, and the same task for each peer that is made for it.
type comparison struct {
	workload
	goal      contest.Goal // against the fastest peer
	unlimited bool         // the peers run only without a memory limit
	example   string       // the program in examples that runs in place of mrbatch
	check     contest.Check
	tasks     map[*peer]string
	sizes     bool           // the size of the output matters
	floors    []contest.Side // besides copying the input
}

func compareCommand() *cobra.Command {
	peers := []*peer{duckdb, clickhouse, polars, coreutils, mawk, hadoop}
	var known, chosen []string
	for _, p := range peers {
		known = append(known, p.name)
	}
	t := tool{name: "compare", summary: "Run mrbatch and the installed peers on the same files, cores and memory", caps: "256MiB", rounds: 3}
	for _, c := range comparisons(false) {
		t.workloads = append(t.workloads, c.workload)
	}
	t.hold = func(b *bench, w workload) error {
		for _, name := range chosen {
			if !slices.Contains(known, name) {
				return fmt.Errorf("unknown peer %q: choose from %s", name, strings.Join(known, ", "))
			}
		}
		all := comparisons(len(b.store.Own[logs.kind]) > 0)
		c := all[slices.IndexFunc(all, func(c comparison) bool { return c.name == w.name })]
		return c.hold(b, slices.DeleteFunc(slices.Clone(peers), func(p *peer) bool {
			return c.tasks[p] == "" || !slices.Contains(chosen, p.name)
		}))
	}
	cmd := t.command()
	cmd.Flags().StringSliceVar(&chosen, "peers", known, "`NAMES` of the programs to compare with")
	return cmd
}

func (c comparison) hold(b *bench, peers []*peer) error {
	var installed []*peer
	var versions []string
	for _, p := range peers {
		version, err := p.version()
		if err != nil {
			fmt.Fprintf(b.log, "%s: left out: %v\n", c.name, err)
			version = p.name + " is not installed"
		} else {
			installed = append(installed, p)
		}
		versions = append(versions, version)
	}
	var example string
	if c.example != "" {
		example = filepath.Join(b.store.Dir, c.example)
		if err := b.build(example, "examples/"+c.example); err != nil {
			return err
		}
		defer os.Remove(example)
	}
	for _, memory := range b.caps {
		sides := b.mrbatch("mrbatch", contest.Subject, c.workload, memory)
		if example != "" {
			sides = sides[:1]
			sides[0].Argv[0] = example
		}
		for _, p := range installed {
			for _, side := range p.sides(c.tasks[p], memory, b.workers) {
				if c.unlimited && side.Role == contest.Baseline {
					continue
				}
				if c.unlimited {
					side.Role = contest.Baseline
				}
				side.MayFail = true
				sides = append(sides, side)
			}
		}
		for _, side := range append(c.floors, copyInputs(c.inputs)) {
			side.Role = contest.Floor
			sides = append(sides, side)
		}
		err := b.hold(contest.Contest{Name: at(c.name, memory), Sides: sides, Check: c.check, Goal: c.goal, Sizes: c.sizes}, c.inputs, versions...)
		if err != nil {
			return err
		}
	}
	return nil
}

// copyInputs uses dd, because cp and cat may share the blocks and copy nothing.
func copyInputs(inputs []input) contest.Side {
	var commands []string
	for _, in := range inputs {
		commands = append(commands, "dd bs=262144 if="+in.name)
	}
	return contest.Side{Name: "copy", Argv: shell(strings.Join(commands, "; "))}
}
