package statement

import (
	"bytes"
	"cmp"
	"encoding/gob"
	"errors"
	"fmt"
	"time"

	"github.com/mrbatch/mrbatch/internal/engine/control"
	"github.com/mrbatch/mrbatch/internal/engine/schedule"
	"github.com/mrbatch/mrbatch/internal/query/exec"
	"github.com/mrbatch/mrbatch/internal/query/plan"
	"github.com/mrbatch/mrbatch/internal/query/spread"
	"github.com/mrbatch/mrbatch/internal/sql/catalog"
	"github.com/mrbatch/mrbatch/mr"
)

// On a cluster only the submitting process plans the query. It ships the plan,
// and it and every task cut that into the same steps, of which a task runs one.

// buckets is several for each task, so that the engine can even out the tasks of a join.
// But the more there are, the fewer rows each record has.
func buckets(reducers int) int { return max(min(16*reducers, 4096), reducers) }

// A shipment is what a task needs besides the command line.
type shipment struct {
	Plan    []byte
	Tables  []catalog.Description
	Options spread.Options
	Now     time.Time
}

// smallBytes is the most that is sent to every task. Each should hold it with ease,
// and take no longer over it than over its own split.
func smallBytes(cfg *mr.Config) float64 {
	const most, shareOfMemory = 32 << 20, 8
	return float64(min(most, cmp.Or(cfg.Memory/shareOfMemory, most), cmp.Or(cfg.SplitSize, most)))
}

// ship sends the plan, which is not cut yet, to the tasks.
func (r *run) ship(setup *schedule.Setup) error {
	if r.env.Zone == time.Local {
		return control.ConfigErrorf("the nodes of a cluster may each have another local time zone; give --tz a name such as Asia/Shanghai")
	}
	r.cluster = spread.Options{Reducers: setup.Cluster(), Small: smallBytes(r.cfg), Gather: r.Gather && r.plan.Mode == plan.Run}
	encoded, err := r.plan.Encode()
	if err != nil {
		return err
	}
	var blob bytes.Buffer
	err = gob.NewEncoder(&blob).Encode(shipment{encoded, r.catalog.Describe(), r.cluster, r.env.Now})
	setup.Ship(blob.Bytes())
	return err
}

// receive stands for planning in a task.
func (r *run) receive(blob []byte) (err error) {
	var s shipment
	if err = gob.NewDecoder(bytes.NewReader(blob)).Decode(&s); err == nil {
		r.plan, err = plan.Decode(s.Plan)
	}
	if err != nil {
		return fmt.Errorf("the plan of the query cannot be read: %w", err)
	}
	r.cluster, r.env.Now = s.Options, s.Now
	return r.catalog.Restore(s.Tables, r.plan)
}

// spread gives the engine the steps of the plan.
func (r *run) spread(setup *schedule.Setup) error {
	r.steps = spread.Cut(r.plan, r.cluster)
	if r.plan.Mode == plan.Explain {
		return nil
	}
	cuts := map[plan.Node]*schedule.Dataset{}
	var steps []*schedule.Step
	for index, own := range r.steps {
		step, err := r.connect(own, cuts)
		if err != nil {
			return err
		}
		switch source := own.Source.(type) {
		case *plan.Scan:
			if step.Source, err = r.catalog.Source(source, r.env); err != nil {
				return err
			}
		case *plan.Range:
			step.Tasks = r.cluster.Reducers
		}
		step.Stage, step.Drive = index, func(s *schedule.Session) error { return r.driveStep(s, index, cuts) }
		steps = append(steps, step)
	}
	if r.plan.Mode == plan.Analyze {
		steps = append(steps, &schedule.Step{Name: "explain", Stage: len(steps), Place: schedule.Here, Sinks: r.out.Sinks(), Drive: r.writeFigures})
	}
	setup.Replace(steps)
	return nil
}

// connect returns a step with its datasets and sinks, and adds to cuts the dataset that it fills.
func (r *run) connect(own *spread.Step, cuts map[plan.Node]*schedule.Dataset) (_ *schedule.Step, err error) {
	step := &schedule.Step{Name: own.Name(), Place: own.Place}
	for _, n := range own.From {
		step.From = append(step.From, cuts[n])
	}
	for _, n := range own.Sides {
		step.Sides = append(step.Sides, cuts[n])
	}
	switch {
	case own.Into != nil:
		if cuts[own.Into] == nil {
			cuts[own.Into], err = exec.NewDataset(own.Into)
		}
		step.Into = []*schedule.Dataset{cuts[own.Into]}
	case r.plan.Mode == plan.Run:
		step.Sinks = r.out.Sinks()
	}
	return step, err
}

// driveStep runs this process's share of a step.
func (r *run) driveStep(s *schedule.Session, index int, cuts map[plan.Node]*schedule.Dataset) (err error) {
	step, q := r.steps[index], exec.New(r.plan, r.catalog, r.env)
	q.Share = exec.Share{Cuts: cuts, Branches: step.Branches, Step: index, Buckets: buckets(r.cluster.Reducers)}
	q.Task, q.Tasks = s.Task()
	switch {
	case step.Into != nil:
		err = q.Fill(s, step.Into)
	case r.plan.Mode == plan.Run:
		err = r.out.Write(q, s)
	default:
		err = q.Execute(s, discard())
	}
	if r.plan.Mode == plan.Analyze {
		r.countFigures(q, index)
	}
	return err
}

func packError(err error) []byte {
	if misfit, ok := errors.AsType[*catalog.Misfit](err); ok {
		return misfit.Pack()
	}
	return nil
}
