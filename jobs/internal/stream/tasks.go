package stream

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/mrbatch/mrbatch/jobs/internal/stream/script"
	"github.com/mrbatch/mrbatch/mr"
)

// A task is one run of a script.
type task struct {
	*mr.Task
	name      string // of what it works on
	env       []string
	awaitRoom func(size int) error
}

// tasks numbers a job's tasks, and gives each the environment that Hadoop would.
type tasks struct {
	id                  string
	mapVars, reduceVars []string
	splits              []split // in input order
	// longLines is held by the one reduce task that has room for long lines.
	longLines chan struct{}
}

type split struct {
	start, length int64
	file, number  int32
}

func (j *job) newTasks(cmdenv []string, temp *script.TempDir) (*tasks, error) {
	cfg, s := j.cfg, j.settings
	t := &tasks{id: fmt.Sprintf("local%d_0001", os.Getpid()), longLines: make(chan struct{}, 1)}
	values := map[string]string{"mapreduce.job.name": "stream", timeoutKey: "600000", "mapreduce.framework.name": "local"}
	for key := range s.values {
		values[key] = s.text(key, "")
	}
	values["mapreduce.job.id"] = "job_" + t.id
	values[reducesKey] = "0"
	if j.shuffle != nil {
		values[reducesKey] = strconv.Itoa(max(cfg.Reducers, 1))
	}
	var inputs []string
	for _, input := range cfg.Inputs {
		inputs = append(inputs, uriOf(input))
	}
	// The system refuses to start a program with one variable much longer than this.
	if list := strings.Join(inputs, ","); len(list) < 100<<10 {
		values["mapreduce.input.fileinputformat.inputdir"] = list
	}
	if cfg.OutputDir != "" && cmp.Or(j.mapper, j.combiner, j.reducer) != nil {
		sideFiles, err := temp.Mkdir("output")
		if err != nil {
			return nil, err
		}
		cfg.ExtraFiles = os.DirFS(sideFiles)
		values["mapreduce.task.output.dir"] = uriOf(sideFiles)
		values["mapreduce.output.fileoutputformat.outputdir"] = uriOf(cfg.OutputDir)
	}

	common := appendVariables(os.Environ(), values)
	var given []string
	for word := range strings.FieldsSeq(strings.Join(cmdenv, " ")) {
		if strings.Contains(word, "=") {
			given = append(given, word)
		} else {
			cfg.Warn(fmt.Sprintf("-cmdenv: %q is left out, as under Hadoop, where a space ends the value; export the variable instead", word))
		}
	}
	t.mapVars = slices.Concat(common, j.phaseVariables("mapreduce.map.env"), given)
	t.reduceVars = slices.Concat(common, j.phaseVariables("mapreduce.reduce.env"), given)
	return t, nil
}

// phaseVariables reads a setting of the form A=1,B=2, and those named KEY.A.
func (j *job) phaseVariables(key string) (env []string) {
	for item := range strings.SplitSeq(j.settings.text(key, j.settings.text("mapred.child.env", "")), ",") {
		if item = strings.TrimSpace(item); strings.Contains(item, "=") {
			env = append(env, os.ExpandEnv(item))
		}
	}
	for setting := range j.settings.values {
		if name, ok := strings.CutPrefix(setting, key+"."); ok {
			env = append(env, name+"="+os.ExpandEnv(j.settings.text(setting, "")))
		}
	}
	return env
}

// appendVariables adds each setting under both its names, with _ for all but letters and digits.
func appendVariables(env []string, values map[string]string) []string {
	addOldNames(values)
	for _, key := range slices.Sorted(maps.Keys(values)) {
		name := strings.Map(func(r rune) rune {
			if '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' {
				return r
			}
			return '_'
		}, key)
		env = append(env, name+"="+values[key])
	}
	return env
}

// numberSplits numbers the map tasks as Hadoop does, from the largest split down.
func (t *tasks) numberSplits(setup *mr.Setup) error {
	const splitCost = 24 + 4
	count := 0
	for range setup.Splits() {
		count++
	}
	if err := setup.Reserve(int64(count) * splitCost); err != nil {
		return err
	}
	t.splits = make([]split, 0, count)
	bySize := make([]int32, 0, count)
	for s := range setup.Splits() {
		bySize = append(bySize, int32(len(t.splits)))
		t.splits = append(t.splits, split{start: s.Start, length: s.Length, file: int32(s.File.Index)})
	}
	slices.SortStableFunc(bySize, func(a, b int32) int { return cmp.Compare(t.splits[b].length, t.splits[a].length) })
	for number, i := range bySize {
		t.splits[i].number = int32(number)
	}
	return nil
}

// number returns a map task's number. A task that was not foreseen, such as one
// on a pipe, comes after all that were.
func (t *tasks) number(in *mr.Input) int {
	start, _ := in.Span()
	i, found := slices.BinarySearchFunc(t.splits, in.File().Index, func(s split, file int) int {
		return cmp.Or(cmp.Compare(int(s.file), file), cmp.Compare(s.start, start))
	})
	if !found {
		return len(t.splits) + in.Index()
	}
	return int(t.splits[i].number)
}

func (t *tasks) ofMap(in *mr.Input) task {
	file := in.File()
	start, length := in.Span()
	if start == 0 && length == 0 {
		length = max(file.Size, 0)
	}
	values := t.identity("m", t.number(in))
	values["mapreduce.map.input.file"] = uriOf(file.Name)
	values["mapreduce.map.input.start"] = strconv.FormatInt(start, 10)
	values["mapreduce.map.input.length"] = strconv.FormatInt(length, 10)
	name := file.Name
	if name == "-" {
		name = "standard input"
	}
	if start > 0 {
		name = fmt.Sprintf("%s from byte %d", name, start)
	}
	return task{in.Task, name, appendVariables(slices.Clone(t.mapVars), values), in.AwaitRoom}
}

// ofReduce returns the task of a part, and a function to call when it is over.
func (t *tasks) ofReduce(engine *mr.Task) (_ task, release func()) {
	hasRoom := false
	awaitRoom := func(int) error {
		if hasRoom {
			return nil
		}
		select {
		case t.longLines <- struct{}{}:
			hasRoom = true
			return nil
		case <-engine.Context().Done():
			return engine.Context().Err()
		}
	}
	release = func() {
		if hasRoom {
			<-t.longLines
		}
	}
	env := appendVariables(slices.Clone(t.reduceVars), t.identity("r", engine.Partition()))
	return task{engine, fmt.Sprintf("part %d", engine.Partition()), env, awaitRoom}, release
}

func (t *tasks) identity(kind string, number int) map[string]string {
	id := fmt.Sprintf("%s_%s_%06d", t.id, kind, number)
	values := map[string]string{
		"mapreduce.task.id":         "task_" + id,
		"mapreduce.task.attempt.id": "attempt_" + id + "_0",
		"mapreduce.task.partition":  strconv.Itoa(number),
		"mapreduce.task.ismap":      strconv.FormatBool(kind == "m"),
	}
	if len(t.splits) > 0 {
		values["mapreduce.job.maps"] = strconv.Itoa(len(t.splits))
	}
	return values
}
