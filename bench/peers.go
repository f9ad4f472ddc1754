package main

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/mrbatch/mrbatch/bench/internal/contest"
)

// A peer is another program, and how it is given a task, in its own language.
type peer struct {
	name    string
	version func() (string, error)
	// side runs the task within so much memory or, if that is noLimit, with all that it wants.
	side             func(task string, memory int64, workers int) contest.Side
	capped, uncapped bool // which of the two ways it is run
}

const noLimit = 0

// sides are the peer's runs of a task: at the limit, and without one.
func (p *peer) sides(task string, memory int64, workers int) (sides []contest.Side) {
	free := p.side(task, noLimit, workers)
	if p.capped {
		side := p.side(task, memory, workers)
		side.Role = contest.Baseline
		if side.OutOfMemory != "" {
			side.Unlimited = free.Argv
		}
		sides = append(sides, side)
	}
	if p.uncapped {
		free.Name, free.Role = free.Name+", no limit", contest.Uncapped
		sides = append(sides, free)
	}
	return sides
}

var duckdb = &peer{
	name: "duckdb", capped: true, uncapped: true,
	version: func() (string, error) {
		program, err := duckdbProgram()
		if err != nil {
			return "", err
		}
		version, err := firstLine(program, "--version")
		return "DuckDB " + version, err
	},
	side: func(query string, memory int64, workers int) contest.Side {
		// An ORDER BY still holds without the order of insertion.
		settings := fmt.Sprintf("SET threads = %d; SET temp_directory = '%s'; SET preserve_insertion_order = false; ", workers, contest.TempDir)
		if memory != noLimit {
			settings += fmt.Sprintf("SET memory_limit = '%dB'; ", memory)
		}
		return contest.Side{Name: "DuckDB", Argv: duckdbCommand(settings + query), OutOfMemory: "Out of Memory"}
	},
}

func duckdbCommand(sql string) []string {
	program, _ := duckdbProgram() // its version is asked for first
	return []string{program, "-init", "/dev/null", "-bail", "-list", "-noheader", "-c", sql}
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

// coreutils takes a shell command, in which $SORT is sort with its settings.
var coreutils = &peer{
	name: "coreutils", capped: true, uncapped: true,
	version: func() (string, error) {
		version, err := firstLine("sort", "--version")
		if err == nil && !strings.Contains(version, "GNU") {
			err = fmt.Errorf("%s is not GNU's", version)
		}
		return version, err
	},
	side: func(command string, memory int64, workers int) contest.Side {
		buffer := fmt.Sprint(memory, "b")
		if memory == noLimit {
			buffer = "50%"
		}
		sort := fmt.Sprintf("sort -S %s --parallel=%d -T %s", buffer, workers, contest.TempDir)
		return contest.Side{Name: "coreutils", Argv: shell(strings.ReplaceAll(command, "$SORT", sort))}
	},
}

// mawk takes its arguments, as the shell would have them.
var mawk = &peer{
	name: "mawk", uncapped: true,
	version: func() (string, error) { return firstLine("mawk", "-W", "version") },
	side: func(args string, _ int64, _ int) contest.Side {
		return contest.Side{Name: "mawk", Argv: shell("mawk " + args), Note: "one thread"}
	},
}

// clickhouse takes a query, which chDB runs once its engine has started.
var clickhouse = &peer{
	name: "clickhouse", uncapped: true,
	version: func() (string, error) {
		return firstLine("python3", "-c", "import chdb; print('ClickHouse', chdb.query('SELECT version()', 'TSV'))")
	},
	side: func(query string, _ int64, workers int) contest.Side {
		prepare := fmt.Sprintf("import chdb.session; db = chdb.session.Session(); db.query('SET max_threads = %d, max_parsing_threads = %[1]d')", workers)
		return contest.Side{Name: "ClickHouse", Argv: python(prepare, "db.query(sys.argv[1])", query)}
	},
}

// polars takes a Python statement.
var polars = &peer{
	name: "polars", uncapped: true,
	version: func() (string, error) {
		return firstLine("python3", "-c", "import polars; print('Polars', polars.__version__)")
	},
	side: func(statement string, _ int64, workers int) contest.Side {
		prepare := fmt.Sprintf("import os; os.environ['POLARS_MAX_THREADS'] = '%d'; import polars as pl", workers)
		return contest.Side{Name: "Polars", Argv: python(prepare, statement)}
	},
}

// python times only the task, and not the start of the interpreter or its imports.
func python(prepare, task string, args ...string) []string {
	return append([]string{"python3", "-c", `import json, sys, time
` + prepare + `
wall, cpu = time.perf_counter_ns(), time.process_time_ns()
` + task + `
used = {"Wall": time.perf_counter_ns() - wall, "CPU": time.process_time_ns() - cpu}
with open("` + contest.OwnTime + `", "w") as file:
    json.dump(used, file)`}, args...)
}

// hadoop takes the options of a streaming job.
var hadoop = &peer{
	name: "hadoop", capped: true,
	version: func() (string, error) { return firstLine(hadoopLauncher(), "version") },
	side: func(options string, memory int64, workers int) contest.Side {
		heap, sortMiB := "", int64(100) // Hadoop's default
		if memory != noLimit {
			heap, sortMiB = fmt.Sprint("-Xmx", memory/mib, "m"), min(max(memory*2/5/int64(workers)/mib, 1), 2047)
		}
		return contest.Side{Name: "Hadoop", Note: "the limit is on its heap", OutOfMemory: "OutOfMemoryError", Argv: append([]string{
			"env", "HADOOP_ROOT_LOGGER=WARN,console", "HADOOP_OPTS=-XX:+UseParallelGC " + heap, hadoopLauncher(), "streaming",
			"-D", "hadoop.tmp.dir=" + contest.TempDir,
			"-D", fmt.Sprint("mapreduce.local.map.tasks.maximum=", workers),
			"-D", fmt.Sprint("mapreduce.task.io.sort.mb=", sortMiB),
			"-D", "mapreduce.task.io.sort.factor=100",
			"-D", "mapreduce.client.completion.pollinterval=50",
		}, strings.Fields(options)...)}
	},
}

// hadoopLauncher is the checkout's, which fetches Hadoop when it is first run.
func hadoopLauncher() string {
	root, _ := firstLine("go", "list", "-m", "-f", "{{.Dir}}", module) // without it the launcher is reported missing
	return filepath.Join(root, "scripts", "hadoop", "hadoop")
}

// shell runs a command with the output file as its stdout.
func shell(command string) []string {
	return []string{"sh", "-ec", "exec >" + contest.Output + "; " + command}
}
