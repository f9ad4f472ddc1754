package yarn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mrbatch/mrbatch/internal/engine/cluster"
	"github.com/mrbatch/mrbatch/mr"
)

const (
	// A task's JVM only buffers batches, but shares its container with our process.
	jvmHeapMiB, jvmMiB = 512, 768
	killWithin         = 2 * time.Minute
)

// hadoop is the user's command of that name.
type hadoop struct {
	command, jar string
	settings     map[string]string // those of the user's -D that are Hadoop's
	clusters     []string          // that the tasks read or write
	console      cluster.Console
	orphan       error // an application that could not be killed
}

// find locates the command and the jar. After an error they have their usual names.
func (h *hadoop) find(cfg *mr.Config, inputs []string, console cluster.Console) error {
	*h = hadoop{command: "hadoop", jar: cmp.Or(os.Getenv("HADOOP_STREAMING_JAR"), "hadoop-streaming.jar"), console: console}
	h.clusters = clustersOf(append([]string{cfg.OutputDir, cfg.TempDir}, inputs...))
	h.settings = maps.Clone(cfg.Settings)
	maps.DeleteFunc(h.settings, func(key, _ string) bool {
		prefix, _, _ := strings.Cut(key, ".")
		// Those that stand for one of our flags have been applied, to our engine.
		return !slices.Contains([]string{"mapreduce", "mapred", "yarn", "dfs", "fs", "hadoop", "ipc"}, prefix) || key == "mapreduce.task.io.sort.mb"
	})

	home := os.Getenv("HADOOP_HOME")
	path, err := exec.LookPath(h.command)
	if err != nil && home != "" {
		if path, err = exec.LookPath(filepath.Join(home, "bin", "hadoop")); err == nil {
			h.command = path
		}
	}
	if err != nil {
		return errors.New("--cluster yarn needs the hadoop command, on the PATH or in HADOOP_HOME/bin")
	}
	if os.Getenv("HADOOP_STREAMING_JAR") != "" {
		return nil
	}
	if target, err := filepath.EvalSymlinks(path); err == nil && home == "" {
		home = filepath.Dir(filepath.Dir(target))
	}
	// The layouts of Apache's archive, and of Bigtop's packages.
	for _, dir := range []string{filepath.Join(home, "share/hadoop/tools/lib"), filepath.Join(home, "../hadoop-mapreduce"), "/usr/lib/hadoop-mapreduce"} {
		if jars, _ := filepath.Glob(filepath.Join(dir, "hadoop-streaming*.jar")); jars != nil { // a malformed pattern finds nothing
			h.jar = jars[0]
			return nil
		}
	}
	return fmt.Errorf("there is no hadoop-streaming jar in %s; set HADOOP_STREAMING_JAR to its path", home)
}

func defines(settings map[string]string) (args []string) {
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		args = append(args, "-D", key+"="+settings[key])
	}
	return args
}

// streaming returns the command line of a job, after so many others. Of two settings with one name, the later counts.
func (h *hadoop) streaming(name, work string, job, reducers int) []string {
	container := strconv.FormatInt(jvmMiB+(taskMemory(h.console)+1<<20-1)>>20, 10)
	heap := fmt.Sprintf("-Xmx%dm", jvmHeapMiB)
	tunable := map[string]string{
		"mapreduce.framework.name":   "yarn", // or else a client without settings would run the job by itself
		"mapreduce.job.name":         name,
		"mapreduce.map.memory.mb":    container,
		"mapreduce.reduce.memory.mb": container,
		"mapreduce.map.java.opts":    heap,
		"mapreduce.reduce.java.opts": heap,
		"mapreduce.task.io.sort.mb":  "100",
	}
	if len(h.clusters) > 1 { // Hadoop would fetch tokens only for that of the working directory
		tunable["mapreduce.job.hdfs-servers"] = strings.Join(h.clusters, ",")
	}
	fixed := map[string]string{
		"mapreduce.input.lineinputformat.linespermap":        "1",
		"mapreduce.partition.binarypartitioner.left.offset":  "0",
		"mapreduce.partition.binarypartitioner.right.offset": strconv.Itoa(reducerBytes - 1),
		// Tasks write their own files, and Hadoop cannot see their progress.
		"mapreduce.map.speculative":    "false",
		"mapreduce.reduce.speculative": "false",
	}
	in := func(name string) string { return work + "/" + name }
	start := func(role string) string { return fmt.Sprintf("/bin/sh %s %s %s", scriptName, role, planName(job)) }
	args := slices.Concat([]string{h.command, "jar", h.jar}, defines(tunable), defines(h.settings), defines(fixed), []string{
		"-files", in(programName) + "," + in(scriptName) + "," + in(planName(job)),
		"-io", "rawbytes",
		"-inputformat", "org.apache.hadoop.mapred.lib.NLineInputFormat", "-input", in(tasksName(job)),
		"-outputformat", "org.apache.hadoop.mapred.lib.NullOutputFormat", "-output", in(fmt.Sprintf("stage-%d.unused", job+1)),
		"-mapper", start(mapRole), "-numReduceTasks", strconv.Itoa(reducers),
	})
	if reducers > 0 {
		args = append(args, "-partitioner", "org.apache.hadoop.mapred.lib.BinaryPartitioner", "-reducer", start(reduceRole))
	}
	return args
}

// run submits a job and follows it. When it returns the job is over, or h.orphan says why not.
func (h *hadoop) run(ctx context.Context, args []string, progress func(mr.Phase, int)) error {
	log := &clientLog{say: h.console.Say, progress: progress}
	err := h.execute(ctx, args, log.read)
	if err == nil {
		return nil
	}
	// The client logs the job's name before it submits, so without a name there is no job.
	if log.job != "" && !log.ended {
		h.kill(log)
	}
	return fmt.Errorf("%s failed: %s (-v shows Hadoop's log)", cmp.Or(log.application, "hadoop"), cmp.Or(log.cause(), err.Error()))
}

func (h *hadoop) kill(submitted *clientLog) {
	name := cmp.Or(submitted.application, submitted.job)
	h.console.Say("killing " + name)
	ctx, cancel := context.WithTimeout(context.Background(), killWithin)
	defer cancel()
	// This class is what "mapred job" runs.
	args := slices.Concat([]string{h.command, "org.apache.hadoop.mapred.JobClient"}, defines(h.settings), []string{"-kill", submitted.job})
	log := &clientLog{say: func(string) {}, progress: func(mr.Phase, int) {}}
	if err := h.execute(ctx, args, log.read); err != nil && submitted.application != "" {
		h.orphan = fmt.Errorf("%s may still be running; end it with: yarn application -kill %[1]s (hadoop said: %s)", name, cmp.Or(log.cause(), err.Error()))
	}
}

// execute gives each line that the command prints to read.
func (h *hadoop) execute(ctx context.Context, args []string, read func(line string)) error {
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Env = append(os.Environ(), "HADOOP_ROOT_LOGGER=INFO,console") // the application's name is only in the log
	cmd.WaitDelay = time.Second                                       // for a wrapper's child, which keeps the pipe open
	lines := &lineWriter{each: func(line string) {
		if h.console.Verbose {
			h.console.Say("hadoop: " + line)
		}
		read(line)
	}}
	cmd.Stdout, cmd.Stderr = lines, lines
	err := cmd.Run()
	lines.flush()
	return err
}
