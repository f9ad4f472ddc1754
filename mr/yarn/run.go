package yarn

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mrbatch/mrbatch/internal/engine/cluster"
	"github.com/mrbatch/mrbatch/internal/engine/metrics"
	"github.com/mrbatch/mrbatch/internal/engine/schedule"
	"github.com/mrbatch/mrbatch/mr"
)

// A run is one attempt at a graph. It is the [schedule.StepRunner] of the cluster.
type run struct {
	*submitter
	datasets
	engine      *schedule.Engine
	coordinator *cluster.Coordinator
	shipment    *schedule.Shipment
	jobs        []job
	work        store
	started     int // jobs
	scratches   int
}

func (r *run) RunStep(step *schedule.Step, _ func(*schedule.Dataset) bool) error {
	index := slices.IndexFunc(r.jobs, func(j job) bool { return j.step == step })
	if index < 0 && !cluster.RunsHere(step) {
		return nil // the mappers of the next step's job run it
	}
	p := &plan{Job: r.started, Work: r.work.url, Parts: r.parts, Ranges: r.reducers, Shipment: r.shipment}
	for _, d := range slices.Concat(step.From, step.Sides) {
		p.Inputs = append(p.Inputs, cmp.Or(r.stored[d], &stored{}).files)
	}
	var removers []func()
	for range step.Into {
		dir, remove, err := r.makeScratch("dataset")
		if err != nil {
			return err
		}
		p.Outputs, removers = append(p.Outputs, dir.url), append(removers, remove)
	}

	var reports []report
	var totals metrics.Totals
	var err error
	if index < 0 {
		records := &storedRecords{plan: p, work: r.work, piece: r.coordinator.Piece(step, r.totals)}
		err = r.coordinator.RunHere(records.piece, records)
		reports = []report{{Written: records.written}}
	} else {
		reports, totals, err = r.runJob(index, p)
	}
	if err != nil {
		return err
	}
	for i, d := range step.Into {
		var files []written
		for _, task := range reports {
			files = append(files, task.Written[i])
		}
		r.add(d, files, totals, removers[i])
	}
	return nil
}

// makeScratch makes a directory within the working one, which can be removed before that.
func (r *run) makeScratch(kind string) (dir store, remove func(), err error) {
	r.scratches++
	err = r.whileRunning(func() error {
		dir, remove, err = r.work.makeScratch(kind + "-" + strconv.Itoa(r.scratches))
		return err
	})
	return dir, remove, err
}

// runJob returns the reports of the tasks that ran the job's step, and their counters.
func (r *run) runJob(index int, p *plan) (reports []report, totals metrics.Totals, err error) {
	j, start := r.jobs[index], time.Now()
	r.started++
	piece, err := r.planTasks(j, p)
	if err != nil {
		return nil, totals, err
	}
	rows, removeRows, err := r.placeRows(j.step, piece)
	if err != nil {
		return nil, totals, err
	}
	defer removeRows()
	p.Rows = rows.url
	if err := r.submitJob(index, p); err != nil {
		return nil, totals, err
	}

	// Every task's report is read, so that none can be missing unnoticed.
	if reports, err = r.reports(p, mapRole, p.mapTasks()); err != nil {
		return nil, totals, err
	}
	if p.Reducer != nil {
		mapped := reports
		if reports, err = r.reports(p, reduceRole, piece.Tasks); err != nil {
			return nil, totals, err
		}
		if sent, received := shuffled(mapped), shuffled(reports); sent != received {
			return nil, totals, fmt.Errorf("the mappers sent %d records, but Hadoop gave the reducers %d", sent, received)
		}
		if p.Mapper != nil {
			if _, err := r.absorb(p.Mapper, mapped, 0); err != nil {
				return nil, totals, err
			}
		}
	}
	if totals, err = r.absorb(piece, reports, time.Since(start)); err != nil {
		return nil, totals, err
	}
	if err := r.fetchRejects(p); err != nil {
		return nil, totals, err
	}
	return reports, totals, r.fetchRows(j.step, piece, rows, reports)
}

// planTasks divides the input of a job, and returns the piece of its step.
func (r *run) planTasks(j job, p *plan) (piece *cluster.Piece, err error) {
	if piece, err = r.piece(j.step); err != nil {
		return nil, err
	}
	if j.reducers == 0 {
		p.Mapper = piece
		return piece, nil
	}
	p.Reducer = piece
	needsBounds := piece.Route.NeedsBounds()
	var samples []sample
	if j.mapper == nil {
		p.Shuffled = len(j.step.From)
		p.Passes = gather(p.shuffledFiles(), r.splitSize())
		for _, d := range j.step.From {
			samples = append(samples, r.stored[d].samples...)
		}
	} else if p.Mapper, err = r.piece(j.mapper); err == nil && needsBounds {
		keys := &sampler{size: max(32*j.reducers, 1024)}
		err = r.coordinator.Sample(sampleSpans(r.coordinator.Files(j.mapper), j.reducers), func(_ int, key, value []byte, group int) error {
			keys.add(key, value, group)
			return nil
		})
		samples = keys.samples
	}
	if needsBounds {
		p.Bounds = bounds(samples, j.reducers)
	}
	return piece, err
}

func (r *run) splitSize() int64 { return cmp.Or(r.cfg.SplitSize, defaultSplitSize) }

// piece describes a step, with its source divided among tasks.
func (r *run) piece(step *schedule.Step) (piece *cluster.Piece, err error) {
	piece = r.coordinator.Piece(step, r.totals)
	if step.Source == nil || step.Source.Opened {
		return piece, nil
	}
	files := r.coordinator.Files(step)
	if step.Place == schedule.OneTask {
		piece.Spans = [][]cluster.Span{wholeFiles(files)}
		return piece, nil
	}
	if i := slices.IndexFunc(files, func(f cluster.File) bool { return !f.Divisible && f.Size/4 > max(r.splitSize(), defaultSplitSize) }); i >= 0 {
		r.engine.Control().Warn(files[i].Name + " goes to one mapper, as compressed, encoded and CSV files can be read only from their start; several smaller files would run in parallel")
	}
	piece.Spans, err = divide(files, r.splitSize())
	piece.Tasks = len(piece.Spans)
	return piece, err
}

// placeRows returns the directory in which a step's tasks write, with a folder for each named sink.
func (r *run) placeRows(step *schedule.Step, piece *cluster.Piece) (dir store, remove func(), err error) {
	url, _ := r.coordinator.OutputLocation()
	dir, remove = r.work.at(url), func() {}
	switch {
	case len(step.Sinks) == 0:
		return r.work, remove, nil
	case piece.Bare:
		dir, remove, err = r.makeScratch("rows")
	}
	for _, sink := range step.Sinks {
		if sink.Name != "" && err == nil {
			err = r.whileRunning(func() error { return dir.makeFolder(sink.Name) })
		}
	}
	return dir, remove, err
}

func (r *run) submitJob(index int, p *plan) error {
	j, round := r.jobs[index], r.engine.Round()
	var list strings.Builder
	for task := range p.mapTasks() {
		list.WriteString(strconv.Itoa(task) + "\n")
	}
	encode := func(w io.Writer) error { return json.NewEncoder(w).Encode(p) }
	if err := cmp.Or(r.work.writeText(tasksName(p.Job), list.String()), r.work.write(planName(p.Job), encode)); err != nil {
		return err
	}
	// Hadoop's percentage is shown as a share of the input.
	var total int64
	for _, file := range r.coordinator.Files(cmp.Or(j.mapper, j.step)) {
		total += file.Size
	}
	for _, file := range slices.Concat(p.Inputs...) {
		total += file.Bytes
	}
	show := func(phase mr.Phase, percent int) {
		r.cfg.Progress(mr.Progress{Stage: j.step.Stage, Name: j.step.Name, Round: round, Phase: phase, Done: total * int64(percent) / 100, Total: total})
	}
	command := r.hadoop.streaming(title(r.jobs, index, round), p.Work, p.Job, j.reducers)
	if err := r.whileRunning(func() error { return r.hadoop.run(r.ctx, command, show) }); err != nil {
		return cmp.Or(r.ctx.Err(), taskFailure(r.work, r.graph), err)
	}
	return nil
}

func (r *run) reports(p *plan, role string, tasks int) (reports []report, err error) {
	reports = make([]report, tasks)
	for task := 0; task < tasks && err == nil; task++ {
		reports[task], err = load[report](r.work, reportName(p.Job, role, task))
	}
	return reports, err
}

func shuffled(reports []report) (records int64) {
	for _, task := range reports {
		records += task.Shuffled
	}
	return records
}

func (r *run) absorb(piece *cluster.Piece, reports []report, wall time.Duration) (metrics.Totals, error) {
	var own []cluster.Report
	for _, task := range reports {
		own = append(own, task.Report)
	}
	return r.coordinator.Absorb(piece, own, wall)
}

func (r *run) fetchRejects(p *plan) (err error) {
	for task := 0; r.cfg.Rejects != "" && p.Mapper != nil && task < p.Mapper.Tasks && err == nil; task++ {
		err = r.work.copyTo(r.coordinator.Rejects(), rejectsName(p.Job, task))
	}
	return err
}

// fetchRows writes the rows that the tasks could not put into the output.
func (r *run) fetchRows(step *schedule.Step, piece *cluster.Piece, dir store, reports []report) error {
	if !piece.Bare {
		return nil
	}
	for i, sink := range step.Sinks {
		var files []string
		for task, done := range reports {
			for part := range done.Rows[i].Parts {
				files = append(files, path.Join(sink.Name, rowsName(task, part)))
			}
		}
		filesPerPart := max(len(files), 1)
		if piece.Route.Parted || piece.Route.Whole {
			filesPerPart = 1
		}
		for part := range slices.Chunk(files, filesPerPart) {
			err := r.coordinator.WritePart(sink, func(w io.Writer) (err error) {
				for i := 0; i < len(part) && err == nil; i++ {
					err = dir.copyTo(w, part[i])
				}
				return err
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}
