package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/mrbatch/mrbatch/bench/internal/contest"
	"github.com/mrbatch/mrbatch/bench/internal/dataset"
)

const (
	tpchQueries = 22
	conversion  = "convert"
)

// tpchGoals are for the geometric mean, by the tables' format.
var tpchGoals = map[string]float64{"csv": 2, "parquet": 0.8}

// tpch is one run of that tool.
type tpch struct {
	bench
	scale   float64
	python  string
	from    []string
	untimed bool

	suite   *tpchSuite
	version string
	results map[string]contest.Results // by format
}

func tpchCommand() *cobra.Command {
	var (
		t      tpch
		memory string
	)
	queries := tool{hold: t.holdQuery}
	for i := range tpchQueries {
		queries.workloads = append(queries.workloads, workload{name: strconv.Itoa(i + 1)})
	}
	queries.workloads = append(queries.workloads, workload{name: conversion, optional: true})
	cmd := &cobra.Command{Use: "tpch", Short: "Run the queries of TPC-H over CSV and Parquet in mrbatch and DuckDB", Args: cobra.NoArgs}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.Float64Var(&t.scale, "scale", 1, "TPC-H's scale `FACTOR`; 1 is about 1 GB")
	flags.StringSliceVar(&t.from, "from", []string{"csv", "parquet"}, "`FORMATS` of the tables")
	flags.StringVar(&memory, "memory", "256MiB", "the memory limit, as a `SIZE`")
	flags.StringSliceVar(&t.only, "queries", names(queries.workloads, false), "`NUMBERS` of the queries to run, or "+conversion+" to write lineitem.csv as Parquet")
	flags.IntVar(&t.rounds, "rounds", 3, "runs of each side")
	flags.IntVar(&t.workers, "workers", runtime.GOMAXPROCS(0), "threads that each side is told to use")
	flags.BoolVar(&t.untimed, "saved-answers", false, "time only mrbatch; DuckDB answers each query once, and the answer is kept")
	flags.StringVar(&t.python, "python", "python3", "`PROGRAM` of a Python that has duckdb and duckdb-extension-tpch")
	flags.StringVar(&t.store.Dir, "data", dataset.DefaultDir(), "`DIR` for the tables, which are kept, and for outputs and spills")
	flags.StringArrayVar(&t.binaries, "mrbatch", nil, "`FILE` to measure, in place of a build of the checkout (may repeat)")
	t.report.flags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		if t.rounds < 1 || t.workers < 1 || !(t.scale > 0) {
			return errors.New("--rounds, --workers and --scale must be positive")
		}
		t.ctx, t.log = cmd.Context(), cmd.ErrOrStderr()
		if err := t.prepare(memory); err != nil {
			return err
		}
		err = t.run(queries, cmd.OutOrStdout())
		for _, format := range t.from {
			t.results[format].WriteMeans(cmd.OutOrStdout(), "From "+format, tpchGoals[format])
		}
		return err
	}
	return cmd
}

func (t *tpch) prepare(memory string) (err error) {
	if t.caps, err = parseSizes([]string{memory}); err != nil {
		return err
	}
	t.results = map[string]contest.Results{}
	for _, format := range t.from {
		if tpchGoals[format] == 0 {
			return fmt.Errorf("unknown format %q: choose from csv, parquet", format)
		}
	}
	if t.version, err = duckdb.version(); err != nil {
		return err
	}
	if t.suite, err = t.loadTPCH(t.python, t.scale); err != nil || !slices.Contains(t.from, "parquet") {
		return err
	}
	for _, table := range t.suite.Tables {
		argv := duckdbCommand(fmt.Sprintf("COPY (FROM %s) TO '%s' (FORMAT parquet)", table.source("csv"), contest.Output))
		if err := t.save(table.Name+".parquet", argv); err != nil {
			return err
		}
	}
	return nil
}

func (t *tpch) holdQuery(_ *bench, w workload) error {
	if w.name == conversion {
		return t.holdConversion()
	}
	for _, format := range t.from {
		if err := t.holdQueryFrom(format, w); err != nil {
			return err
		}
	}
	return nil
}

func (t *tpch) holdQueryFrom(format string, w workload) error {
	number, _ := strconv.Atoi(w.name)
	query, memory := t.suite.Queries[number-1], t.caps[0]
	c := contest.Contest{
		Name:   at(fmt.Sprintf("tpch-%g q%d from %s", t.scale, number, format), memory),
		Inputs: map[string]string{}, Check: query.sameRows, Goal: contest.Goal{Faster: tpchGoals[format]},
	}
	w.args = []string{"sql", query.Text, "--format", "csv", "-o", contest.Output}
	var views string
	for _, table := range t.suite.Tables {
		if !regexp.MustCompile(`\b` + table.Name + `\b`).MatchString(query.Text) {
			continue
		}
		file := table.Name + "." + format
		c.Inputs[file], w.args = filepath.Join(t.suite.dir, file), append(w.args, file)
		views += fmt.Sprintf("CREATE VIEW %s AS FROM %s; ", table.Name, table.source(format))
	}
	peer := duckdb.sides(views+copyTo(query.Text, "HEADER true"), memory, t.workers)[0]

	c.Sides = t.mrbatch("mrbatch", contest.Subject, w, memory)
	if t.untimed {
		c.Answer = filepath.Join(t.suite.dir, "answer-"+w.name)
		if err := t.save("answer-"+w.name, peer.Unlimited); err != nil {
			return err
		}
	} else {
		c.Sides = append(c.Sides, peer)
	}
	if err := t.hold(c, nil, t.version); err != nil {
		return err
	}
	held := slices.IndexFunc(t.report.results, func(r contest.Result) bool { return r.Name == c.Name })
	t.results[format] = t.results[format].With(t.report.results[held])
	return nil
}

// holdConversion has both sides write the largest table as Parquet, with zstd and in its order.
func (t *tpch) holdConversion() error {
	table := t.suite.Tables[slices.IndexFunc(t.suite.Tables, func(table tpchTable) bool { return table.Name == "lineitem" })]
	file, memory := table.Name+".csv", t.caps[0]
	w := workload{args: []string{"sql", "FROM " + table.Name, "--format", "parquet", "-o", contest.Output, file}}
	task := fmt.Sprintf("SET preserve_insertion_order = true; COPY (FROM %s) TO '%s' (FORMAT parquet, COMPRESSION zstd)", table.source("csv"), contest.Output)
	return t.hold(contest.Contest{
		Name:   at(fmt.Sprintf("tpch-%g %s", t.scale, conversion), memory),
		Inputs: map[string]string{file: filepath.Join(t.suite.dir, file)}, Check: sameParquet, Goal: contest.Goal{Faster: 1}, Sizes: true,
		Sides: append(t.mrbatch("mrbatch", contest.Subject, w, memory), duckdb.sides(task, memory, t.workers)[0]),
	}, nil, t.version)
}

// sameParquet has DuckDB compare the text of two files' rows, in order.
func sameParquet(want, got string) error {
	const digest = "SELECT count(*), sum(hash(t::TEXT)) FROM read_parquet(getenv('FILE'), file_row_number = true) AS t"
	var digests [2]string
	for i, file := range []string{want, got} {
		var err error
		if digests[i], err = firstLine(append([]string{"env", "FILE=" + file}, duckdbCommand(digest)...)...); err != nil {
			return err
		}
	}
	if digests[0] != digests[1] {
		return errors.New("other rows")
	}
	return nil
}

// save runs DuckDB beside the tables and keeps its output there, unless that has been done.
func (t *tpch) save(name string, argv []string) error {
	path := filepath.Join(t.suite.dir, name)
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	cmd := exec.CommandContext(t.ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Stderr = t.suite.dir, t.log
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("DuckDB: %w", err)
	}
	return os.Rename(filepath.Join(t.suite.dir, contest.Output), path)
}
