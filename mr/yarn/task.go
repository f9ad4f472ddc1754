package yarn

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mrbatch/mrbatch/internal/engine/cluster"
	"github.com/mrbatch/mrbatch/internal/engine/metrics"
	"github.com/mrbatch/mrbatch/internal/engine/schedule"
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

// A task is this process as Hadoop's mapper or reducer, and its [schedule.Executor].
type task struct {
	plan
	role  string
	index int
	work  store
	in    io.Reader
	out   io.Writer
	graph *schedule.Graph // once it is built
	done  *report
}

func runTask(ctx context.Context, roleAndPlan string, cfg mr.Config, stages []mr.Stage) error {
	t := &task{in: os.Stdin, out: os.Stdout}
	os.Stdout = os.Stderr // what a job prints must not get among the records
	if err := t.identify(roleAndPlan); err != nil {
		return fmt.Errorf("starting a task of Hadoop Streaming: %w", err)
	}
	t.work = store{ctx, cfg.FileSystems[fileSystemName], t.Work}
	defer heartbeat()()

	name := reportName(t.Job, t.role, t.index)
	done, err := t.run(ctx, cfg, stages)
	if err == nil {
		err = save(t.work, name, done)
	}
	if err != nil {
		if ctx.Err() == nil { // or else Hadoop has stopped the task, for a cause that lies elsewhere
			_ = save(t.work, failurePrefix+name, newFailure(err, t.graph)) // it is in the task's log too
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

func (t *task) piece() *cluster.Piece {
	if t.role == mapRole {
		return t.Mapper
	}
	return t.Reducer
}

func (t *task) run(ctx context.Context, cfg mr.Config, stages []mr.Stage) (report, error) {
	if t.piece() == nil {
		return t.passOn()
	}
	var warnings []string
	cfg = t.configure(cfg)
	cfg.Warn = func(message string) { warnings = append(warnings, message) }
	if _, err := runOn(ctx, t, cfg, stages); err != nil {
		return report{}, err
	}
	t.done.Warnings = warnings
	return *t.done, nil
}

// passOn hands Hadoop the records of some stored files.
func (t *task) passOn() (done report, err error) {
	files, first := t.shuffledFiles(), 0
	if t.index > 0 {
		first = t.Passes[t.index-1]
	}
	for sender := first; sender < t.Passes[t.index]; sender++ {
		out := t.toHadoop(sender)
		if err := files[sender].read(t.work, func(reducer int, key, value []byte) error { return out.add(reducer, key, value, 0) }); err != nil {
			return done, err
		}
		if err := out.flush(); err != nil {
			return done, err
		}
		done.Shuffled += out.records
	}
	return done, nil
}

func (t *task) toHadoop(sender int) *batchWriter {
	return &batchWriter{w: t.out, sender: sender, reducers: t.Reducer.Tasks, bounds: t.Bounds}
}

// configure turns the user's settings into this task's.
func (t *task) configure(cfg mr.Config) mr.Config {
	cfg.FileSystems = maps.Clone(cfg.FileSystems)
	cfg.FileSystems[fileSystemName] = taskOutput{t.work.system}
	cfg.Output, cfg.OutputDir, cfg.Reducers = "", t.Rows, t.Parts
	if piece := t.piece(); piece.Bare {
		cfg.SkipEmptyParts = false
		cfg.PartName = func(part int) string { return rowsName(t.index, part-piece.FirstPart(t.index)) }
	}
	if t.role == reduceRole {
		cfg.Rejects = ""
	} else if cfg.Rejects != "" {
		cfg.Rejects = t.work.path(rejectsName(t.Job, t.index))
	}
	return cfg
}

func (t *task) Execute(ctx context.Context, cfg schedule.Config, graph *schedule.Graph) (metrics.Stats, error) {
	piece := t.piece()
	t.graph, graph.Retry = graph, nil // starting again is for the submitter
	cfg.Cluster = schedule.Cluster{Reducers: t.Ranges, Shipment: t.Shipment, Task: t.index, Tasks: piece.Tasks}
	return cluster.Run(ctx, cfg, graph, func(e *schedule.Engine) error {
		records := &taskRecords{storedRecords: storedRecords{plan: &t.plan, work: t.work, piece: piece, task: t.index}}
		if t.role == reduceRole {
			records.in = newBatchReader(t.in, piece.Tasks)
		} else if t.Reducer != nil {
			records.out = t.toHadoop(t.index)
		}
		done, err := cluster.RunTask(e, piece, t.index, records)
		t.done = &report{Report: done, Shuffled: records.shuffled(), Written: records.written}
		return err
	})
}

// taskRecords is the [cluster.Records] of a task. Those that do not come from Hadoop, or go to it, are stored.
type taskRecords struct {
	storedRecords
	in  *batchReader // of a reducer
	out *batchWriter // of a mapper that has reducers
}

func (r *taskRecords) Receive(input int, add func(key, value []byte)) error {
	end := allSenders
	switch {
	case r.in == nil || r.Mapper == nil && input >= r.Shuffled:
		return r.storedRecords.Receive(input, add)
	case input+1 < r.Shuffled:
		end = len(slices.Concat(r.Inputs[:input+1]...))
	}
	return r.in.read(end, func(reducer int, key, value []byte) error {
		if reducer != r.task {
			return fmt.Errorf("reducer %d was sent the records of reducer %d: a setting of the cluster overrules the partitioner", r.task, reducer)
		}
		add(key, value)
		return nil
	})
}

func (r *taskRecords) Send(output int, send func(cluster.Sink) error) error {
	if r.out == nil {
		return r.storedRecords.Send(output, send)
	}
	if err := send(r.out.add); err != nil {
		return err
	}
	return r.out.flush()
}

func (r *taskRecords) shuffled() int64 {
	switch {
	case r.in != nil:
		return r.in.records
	case r.out != nil:
		return r.out.records
	}
	return 0
}
