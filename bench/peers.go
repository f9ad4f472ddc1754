package main

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/mrbatch/mrbatch/bench/internal/contest"
)

// A peer is another program, and how it is given a task, in its own language.
type peer struct {
	name    string
	version func() (string, error)
	side    func(task string, memory int64, workers int) contest.Side
}

var duckdb = &peer{
	name: "duckdb",
	version: func() (string, error) {
		version, err := firstLine("duckdb", "--version")
		return "DuckDB " + version, err
	},
	side: func(query string, memory int64, workers int) contest.Side {
		// An ORDER BY still holds without the order of insertion.
		settings := fmt.Sprintf("SET threads = %d; SET temp_directory = '%s'; SET preserve_insertion_order = false; ", workers, contest.TempDir)
		limit := fmt.Sprintf("SET memory_limit = '%dB'; ", memory)
		argv := func(sql string) []string { return []string{"duckdb", "-init", "/dev/null", "-bail", "-c", sql} }
		return contest.Side{Name: "DuckDB", Argv: argv(settings + limit + query), Unlimited: argv(settings + query), OutOfMemory: "Out of Memory"}
	},
}

// coreutils takes a shell command, in which $SORT is sort with its settings.
var coreutils = &peer{
	name: "coreutils",
	version: func() (string, error) {
		version, err := firstLine("sort", "--version")
		if err == nil && !strings.Contains(version, "GNU") {
			err = fmt.Errorf("%s is not GNU's", version)
		}
		return version, err
	},
	side: func(command string, memory int64, workers int) contest.Side {
		sort := fmt.Sprintf("sort -S %db --parallel=%d -T %s", memory, workers, contest.TempDir)
		return contest.Side{Name: "coreutils", Argv: shell(strings.ReplaceAll(command, "$SORT", sort))}
	},
}

// mawk takes its arguments, as the shell would have them.
var mawk = &peer{
	name:    "mawk",
	version: func() (string, error) { return firstLine("mawk", "-W", "version") },
	side: func(args string, _ int64, _ int) contest.Side {
		return contest.Side{Name: "mawk", Argv: shell("mawk " + args), Note: "one thread, no limit"}
	},
}

// hadoop takes the options of a streaming job.
var hadoop = &peer{
	name:    "hadoop",
	version: func() (string, error) { return firstLine(hadoopLauncher(), "version") },
	side: func(options string, memory int64, workers int) contest.Side {
		sortBytes := memory * 2 / 5 / int64(workers)
		argv := func(heap string) []string {
			return append([]string{
				"env", "HADOOP_ROOT_LOGGER=WARN,console", "HADOOP_OPTS=-XX:+UseParallelGC " + heap, hadoopLauncher(), "streaming",
				"-D", "hadoop.tmp.dir=" + contest.TempDir,
				"-D", fmt.Sprint("mapreduce.local.map.tasks.maximum=", workers),
				"-D", fmt.Sprint("mapreduce.task.io.sort.mb=", min(max(sortBytes/mib, 1), 2047)),
				"-D", "mapreduce.task.io.sort.factor=100",
				"-D", "mapreduce.client.completion.pollinterval=50",
			}, strings.Fields(options)...)
		}
		return contest.Side{
			Name: "Hadoop", Note: "the limit is on its heap",
			Argv: argv(fmt.Sprint("-Xmx", memory/mib, "m")), Unlimited: argv(""), OutOfMemory: "OutOfMemoryError",
		}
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
