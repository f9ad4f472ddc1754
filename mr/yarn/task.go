package yarn

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/mrbatch/mrbatch/internal/engine/cluster"
	"github.com/mrbatch/mrbatch/mr"
)

const (
	// roleVariable makes the program a task. It holds a role, a space and the name of the plan.
	roleVariable = "MRBATCH_YARN_TASK"
	mapRole      = "map"
	reduceRole   = "reduce"

	// Hadoop kills a task that is silent for ten minutes.
	heartbeatEvery = 10 * time.Second
)

// A task is this process as Hadoop's mapper or reducer.
type task struct {
	plan
	role  string
	index int
	work  store
	in    io.Reader
	out   io.Writer
}

func runTask(ctx context.Context, roleAndPlan string, cfg mr.Config, stages []mr.Stage) error {
	t := &task{in: os.Stdin, out: os.Stdout}
	os.Stdout = os.Stderr // what a job prints must not get among the records
	if err := t.identify(roleAndPlan); err != nil {
		return fmt.Errorf("starting a task of Hadoop Streaming: %w", err)
	}
	t.work = store{ctx, cfg.FileSystems[fileSystemName], t.Work}
	defer heartbeat()()

	name := reportName(t.Stage, t.role, t.index)
	done, err := t.run(ctx, cfg, stages)
	if err == nil {
		err = save(t.work, name, done)
	}
	if err != nil {
		if ctx.Err() == nil { // or else Hadoop has stopped the task, for a cause that lies elsewhere
			memory, _ := errors.AsType[*mr.MemoryError](err)
			_ = save(t.work, failurePrefix+name, failure{err.Error(), memory}) // it is in the task's log too
		}
		return err
	}
	// Hadoop's own counters see only batches.
	fmt.Fprintf(os.Stderr, "reporter:counter:mrbatch,Input records,%d\nreporter:counter:mrbatch,Bad records,%d\nreporter:counter:mrbatch,Output records,%d\n",
		done.Stats.InputRecords, done.Stats.BadRecords, done.Stats.OutputRecords)
	return nil
}

func (t *task) identify(roleAndPlan string) error {
	var planFile string
	t.role, planFile, _ = strings.Cut(roleAndPlan, " ")
	data, err := os.ReadFile(planFile)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, &t.plan); err != nil {
		return err
	}
	number := os.Getenv("mapreduce_task_partition")
	if t.role == mapRole {
		// A mapper's only record is a line of the list of tasks: its offset, and a Text that opens with its length.
		var line []byte
		for range 2 {
			if line, err = readField(t.in, line); err != nil {
				return err
			}
		}
		number = string(line[min(1, len(line)):])
	}
	t.index, err = strconv.Atoi(number)
	return err
}

func heartbeat() (stop func()) {
	done := make(chan struct{})
	go func() {
		for tick := time.Tick(heartbeatEvery); ; {
			select {
			case <-tick:
				fmt.Fprintln(os.Stderr, "reporter:status:running")
			case <-done:
				return
			}
		}
	}()
	return func() { close(done) }
}

func (t *task) run(ctx context.Context, cfg mr.Config, stages []mr.Stage) (done report, err error) {
	out := &batchWriter{w: t.out, task: t.index, reducers: t.route().Reducers, bounds: t.Bounds}
	if t.role == mapRole && t.Stage > 0 {
		err := t.work.read(recordsName(t.Stage, t.index), func(records io.Reader) error {
			return readBatches(records, out.reducers, func(reducer int, key, value []byte) error { return out.add(reducer, key, value, 0) })
		})
		if err != nil {
			return done, err
		}
		return report{Sent: out.records}, out.flush()
	}

	var warnings []string
	cfg = t.configure(cfg)
	cfg.Warn = func(message string) { warnings = append(warnings, message) }
	piece := new(report) // the driver's own, as it may outlive a run that fails
	_, err = mr.Run(cluster.WithDriver(ctx, func(engine *cluster.Engine) (err error) {
		if t.role == reduceRole {
			return t.reduce(engine, piece)
		}
		if piece.Report, err = engine.Map(cluster.MapTask{Task: t.common(t.route()), Spans: t.Maps[t.index]}, out.add); err != nil {
			return err
		}
		piece.Sent = out.records
		return out.flush()
	}), cfg, stages...)
	if err != nil {
		return done, err
	}
	piece.Stats.Timeline, piece.Warnings = nil, warnings
	if t.Output == "" {
		piece.Stats.PartBytes = nil // the coordinator counts what it writes
	}
	return *piece, nil
}

// configure turns the user's settings into this task's.
func (t *task) configure(cfg mr.Config) mr.Config {
	cfg.FileSystems = maps.Clone(cfg.FileSystems)
	cfg.FileSystems[fileSystemName] = taskOutput{t.work.system}
	cfg.Output, cfg.OutputDir, cfg.Reducers = "", t.Output, t.Parts
	if t.Output == "" {
		cfg.OutputDir, cfg.SkipEmptyParts = t.Work, false
		cfg.PartName = func(part int) string { return rowsName(t.index + part - t.part()) }
	}
	if t.role == reduceRole {
		cfg.Rejects = ""
	} else if cfg.Rejects != "" {
		cfg.Rejects = t.work.path(rejectsName(t.index))
	}
	return cfg
}

func (t *task) part() int {
	if t.role == reduceRole && t.route().Parted {
		return t.index
	}
	return 0
}

func (t *task) common(onward route) cluster.Task {
	return cluster.Task{Input: t.Input, Index: t.index, Route: onward.Route, Bare: t.Output == ""}
}

func (t *task) reduce(engine *cluster.Engine, done *report) (err error) {
	feed := func(add func(key, value []byte)) error {
		return readBatches(t.in, t.route().Reducers, func(reducer int, key, value []byte) error {
			if reducer != t.index {
				return fmt.Errorf("reducer %d was sent the records of reducer %d: a setting of the cluster overrules the partitioner", t.index, reducer)
			}
			add(key, value)
			done.Received++
			return nil
		})
	}
	piece := cluster.ReduceTask{Task: t.common(route{}), Stage: t.Stage, Part: t.part()}
	if t.isLast() {
		done.Report, err = engine.Reduce(piece, feed, nil)
		return err
	}

	const samplesPerTask = 128
	next, keys := t.Routes[t.Stage+1], &sampler{size: samplesPerTask}
	piece.Route = next.Route
	return t.work.write(recordsName(t.Stage+1, t.index), func(file io.Writer) error {
		out := &batchWriter{w: file, task: t.index, reducers: next.Reducers}
		done.Report, err = engine.Reduce(piece, feed, func(reducer int, key, value []byte, group int) error {
			return cmp.Or(keys.add(reducer, key, value, group), out.add(reducer, key, value, group))
		})
		if err != nil {
			return err
		}
		done.Sample = keys.samples
		return out.flush()
	})
}
