package yarn

import (
	"fmt"
	"slices"

	"github.com/mrbatch/mrbatch/internal/engine/cluster"
	"github.com/mrbatch/mrbatch/internal/engine/schedule"
)

const (
	maxMapTasks   = 100_000
	costOfOpening = 1 << 20 // in bytes read
)

// A plan tells the tasks of one job what the command line does not.
type plan struct {
	Job      int    // how many ran before it
	Work     string // the URL of the working directory
	Rows     string // the URL of the directory for rows, which may be the pending output
	Parts    int    // of the output
	Ranges   int    // the most that a dataset is cut into
	Shipment *schedule.Shipment

	// The pieces that the two kinds of task run. Mappers without one pass records on.
	Mapper, Reducer *cluster.Piece
	Inputs          [][]recordFile // of each dataset that the step reads
	Outputs         []string       // the URL of a directory for each that it fills

	Shuffled int      // how many of the Inputs, from the first, the mappers pass on
	Passes   []int    // where each mapper's share of their files ends
	Bounds   [][]byte // under Ranges, the first key of each reducer after the first
}

func (p *plan) mapTasks() int {
	if p.Mapper != nil {
		return p.Mapper.Tasks
	}
	return len(p.Passes)
}

// shuffledFiles are numbered in their batches by their places in this list.
func (p *plan) shuffledFiles() []recordFile { return slices.Concat(p.Inputs[:p.Shuffled]...) }

// gather gives mappers about splitSize of files each, and returns where their shares end. There is at least one.
func gather(files []recordFile, splitSize int64) (ends []int) {
	var taken int64
	for i, file := range files {
		if taken > 0 && taken+file.Bytes > splitSize {
			ends, taken = append(ends, i), 0
		}
		taken += file.Bytes + costOfOpening
	}
	return append(ends, len(files))
}

func wholeFiles(files []cluster.File) (spans []cluster.Span) {
	for i, file := range files {
		spans = append(spans, cluster.Span{File: i, End: file.Size})
	}
	return spans
}

// divide makes map tasks of about splitSize: even pieces of a large file, or several whole files.
func divide(files []cluster.File, splitSize int64) ([][]cluster.Span, error) {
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
	Shuffled int64     // records, to or from Hadoop
	Written  []written // for each dataset that it filled
}

// The files in the working directory.
const (
	programName   = "program"
	scriptName    = "task.sh"
	failurePrefix = "failed-"
)

func planName(job int) string  { return fmt.Sprintf("stage-%d.json", job+1) }
func tasksName(job int) string { return fmt.Sprintf("stage-%d.tasks", job+1) }

// reportName sorts in the order in which a job's tasks read their input.
func reportName(job int, role string, task int) string {
	return fmt.Sprintf("stage-%d-%s-%06d.report", job+1, role, task)
}

func rejectsName(job, task int) string { return fmt.Sprintf("stage-%d-rejects-%06d", job+1, task) }
func recordsName(task int) string      { return fmt.Sprintf("records-%06d", task) }
func rowsName(task, part int) string   { return fmt.Sprintf("rows-%06d-%d", task, part) }
