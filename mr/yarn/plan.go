package yarn

import (
	"fmt"

	"github.com/mrbatch/mrbatch/internal/engine/cluster"
	"github.com/mrbatch/mrbatch/mr"
)

const maxMapTasks = 100_000

// A plan tells the tasks of one stage what the command line does not.
type plan struct {
	Work   string // the URL of the working directory
	Output string // the URL of the pending output; if empty, rows go to the working directory
	Parts  int    // of the output
	Input  cluster.Input
	Routes []route // of every stage; a map-only one has no reducers

	Stage  int
	Maps   [][]cluster.Span // the tasks of the first stage
	Bounds [][]byte         // under Ranges, the first key of each reducer after the first
}

type route struct {
	cluster.Route
	Parted bool // each reducer has a part of its own, and not a range within the only one
}

// routes divides each stage among up to reducers tasks, such that the output,
// which has so many parts, is what one machine would write.
func routes(stages []cluster.Stage, reducers, parts int) []route {
	all := make([]route, len(stages))
	for i, stage := range stages {
		switch last := i == len(stages)-1; {
		case stage.MapOnly:
		case stage.Limited:
			all[i].Reducers = 1 // each mapper sends only its first records, so one is enough
		case stage.Parted || last && parts == reducers:
			all[i] = route{cluster.Route{Cut: stage.Cut, Reducers: parts}, true}
		default:
			all[i].Route = cluster.Route{Cut: cluster.Ranges, Reducers: reducers}
		}
	}
	return all
}

func (p *plan) route() route { return p.Routes[p.Stage] }
func (p *plan) isLast() bool { return p.Stage == len(p.Routes)-1 }

// mapTasks counts the mappers. After the first stage, each passes on what one reducer wrote.
func (p *plan) mapTasks() int {
	if p.Stage == 0 {
		return len(p.Maps)
	}
	return p.Routes[p.Stage-1].Reducers
}

func (r route) needsBounds() bool { return r.Cut == cluster.Ranges && r.Reducers > 1 }

// divide makes map tasks of about splitSize: even pieces of a large file, or several whole files.
func divide(files []cluster.File, splitSize int64) ([][]cluster.Span, error) {
	const costOfOpening = 1 << 20 // in bytes read
	var tasks [][]cluster.Span
	room := int64(0) // in the last task
	for i, file := range files {
		if file.Divisible && file.Size > splitSize {
			pieces := min((file.Size-1)/splitSize+1, maxMapTasks+1)
			size := (file.Size-1)/pieces + 1
			for start := int64(0); start < file.Size; start += size {
				tasks = append(tasks, []cluster.Span{{File: i, Start: start, End: min(start+size, file.Size)}})
			}
			if room = 0; pieces > maxMapTasks || len(tasks) > maxMapTasks {
				return nil, refuse("the input would make more than %d map tasks; raise --split-size", maxMapTasks)
			}
			continue
		}
		if room <= file.Size {
			tasks, room = append(tasks, nil), splitSize
		}
		last := &tasks[len(tasks)-1]
		*last, room = append(*last, cluster.Span{File: i, End: file.Size}), room-file.Size-costOfOpening
	}
	if tasks == nil {
		tasks = [][]cluster.Span{nil}
	}
	return tasks, nil
}

// A report is what a task that succeeded leaves in the working directory.
type report struct {
	cluster.Report
	Sent, Received int64    // records, to and from Hadoop
	Sample         []sample // of the keys that a reducer wrote for the next stage
}

// A failure is what a task that failed leaves there.
type failure struct {
	Message string
	Memory  *mr.MemoryError
}

// The files in the working directory.
const (
	programName   = "program"
	scriptName    = "task.sh"
	failurePrefix = "failed-"
)

func planName(stage int) string  { return fmt.Sprintf("stage-%d.json", stage+1) }
func tasksName(stage int) string { return fmt.Sprintf("stage-%d.tasks", stage+1) }

// reportName sorts in the order in which tasks read their input.
func reportName(stage int, role string, task int) string {
	return fmt.Sprintf("stage-%d-%s-%06d.json", stage+1, role, task)
}

// recordsName holds the input of a mapper after the first stage.
func recordsName(stage, task int) string { return fmt.Sprintf("stage-%d-records-%06d", stage+1, task) }
func rowsName(index int) string          { return fmt.Sprintf("rows-%06d", index) }
func rejectsName(task int) string        { return fmt.Sprintf("rejects-%06d", task) }
