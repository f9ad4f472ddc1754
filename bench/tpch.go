package main

import (
	"errors"
	"fmt"
	"io"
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

const tpchQueries = 22

// tpch is one run of that tool.
type tpch struct {
	bench
	scale   float64
	python  string
	untimed bool

	suite           *tpchSuite
	duckdb, version string
	results         contest.Results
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
	cmd := &cobra.Command{Use: "tpch", Short: "Run the queries of TPC-H over CSV in mrbatch and DuckDB", Args: cobra.NoArgs}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.Float64Var(&t.scale, "scale", 1, "TPC-H's scale `FACTOR`; 1 is about 1 GB")
	flags.StringVar(&memory, "memory", "256MiB", "the memory limit, as a `SIZE`")
	flags.StringSliceVar(&t.only, "queries", names(queries.workloads, false), "`NUMBERS` of the queries to run")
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
		t.results.WriteMeans(cmd.OutOrStdout())
		return err
	}
	return cmd
}

func (t *tpch) prepare(memory string) (err error) {
	if t.caps, err = parseSizes([]string{memory}); err != nil {
		return err
	}
	if t.duckdb, err = duckdbProgram(); err != nil {
		return err
	}
	if t.version, err = duckdb.version(); err != nil {
		return err
	}
	t.suite, err = t.loadTPCH(t.python, t.scale)
	return err
}

// duckdbProgram finds DuckDB on PATH. PyPI's duckdb-cli puts a Python launcher
// there, whose start must not count against DuckDB, so this looks behind it.
func duckdbProgram() (string, error) {
	path, err := exec.LookPath("duckdb")
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	if err != nil {
		return "", err
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	var start [2]byte
	if _, err := io.ReadFull(file, start[:]); err != nil || string(start[:]) != "#!" {
		return path, err
	}
	programs, _ := filepath.Glob(filepath.Join(path, "../../lib/python*/*-packages/duckdb_cli/duckdb"))
	if len(programs) != 1 {
		return "", fmt.Errorf("%s is a script; put the directory of DuckDB's program first on PATH", path)
	}
	return programs[0], nil
}

func (t *tpch) holdQuery(b *bench, w workload) error {
	number, _ := strconv.Atoi(w.name)
	query, memory := t.suite.Queries[number-1], b.caps[0]
	c := contest.Contest{
		Name:   at(fmt.Sprintf("tpch-%g q%d", t.scale, number), memory),
		Inputs: map[string]string{}, Check: query.sameRows, Goal: contest.Goal{Faster: 0.5},
	}
	w.args = []string{"sql", query.Text, "--format", "csv", "-o", contest.Output}
	var views string
	for _, table := range t.suite.Tables {
		if !regexp.MustCompile(`\b` + table.Name + `\b`).MatchString(query.Text) {
			continue
		}
		file := table.Name + ".csv"
		c.Inputs[file], w.args = filepath.Join(t.suite.dir, file), append(w.args, file)
		// With auto_detect = false DuckDB takes every file for 42 rows, and orders its joins blindly.
		views += fmt.Sprintf(`CREATE VIEW %s AS FROM read_csv('%s', header = true, delim = ',', quote = '"', escape = '"', sample_size = 2048, columns = %s); `,
			table.Name, file, table.Columns)
	}
	peer := duckdb.side(views+copyTo(query.Text, "HEADER true"), memory, b.workers)
	peer.Argv[0], peer.Unlimited[0], peer.Role = t.duckdb, t.duckdb, contest.Baseline

	c.Sides = b.mrbatch("mrbatch", contest.Subject, w, memory)
	if t.untimed {
		c.Answer = filepath.Join(t.suite.dir, "answer-"+w.name)
		if err := t.saveAnswer(c.Answer, peer.Unlimited); err != nil {
			return err
		}
	} else {
		c.Sides = append(c.Sides, peer)
	}
	if err := b.hold(c, nil, t.version); err != nil {
		return err
	}
	held := slices.IndexFunc(b.report.results, func(r contest.Result) bool { return r.Name == c.Name })
	t.results = t.results.With(b.report.results[held])
	return nil
}

// saveAnswer runs DuckDB beside the tables, unless its answer is there already.
func (t *tpch) saveAnswer(path string, argv []string) error {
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
