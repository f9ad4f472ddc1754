// Package statement makes a stage of a query: it plans the query in the run's
// setup, drives the plan, and starts the run again when a type proves too narrow.
// On a cluster it has the engine run the steps of package spread instead.
package statement

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/mrbatch/mrbatch/internal/engine/control"
	"github.com/mrbatch/mrbatch/internal/engine/longest"
	"github.com/mrbatch/mrbatch/internal/engine/schedule"
	"github.com/mrbatch/mrbatch/internal/query/bind"
	"github.com/mrbatch/mrbatch/internal/query/exec"
	"github.com/mrbatch/mrbatch/internal/query/expr"
	"github.com/mrbatch/mrbatch/internal/query/optimize"
	"github.com/mrbatch/mrbatch/internal/query/plan"
	"github.com/mrbatch/mrbatch/internal/query/spread"
	"github.com/mrbatch/mrbatch/internal/query/types"
	"github.com/mrbatch/mrbatch/internal/query/vector"
	"github.com/mrbatch/mrbatch/internal/sql/catalog"
	"github.com/mrbatch/mrbatch/mr"
)

// A Statement is a query, with all that its meaning depends on.
type Statement struct {
	Text    string
	Params  map[string]types.Value
	Sources catalog.Sources
	// Gather says that one process must write all of the result, so the tasks of a cluster cannot.
	Gather bool
}

// An Output takes the result.
type Output interface {
	// Sinks are those that it may write.
	Sinks() []*schedule.Sink
	// Prepare is told the result's columns in the setup of each attempt. If
	// mayRetry, it does well to hold back what Retract could not undo.
	Prepare(setup *schedule.Setup, p *plan.Plan, mayRetry bool) error
	// Write runs the query.
	Write(q *exec.Query, s *schedule.Session) error
	// Retract forgets what a failed attempt wrote, and reports whether no one has seen it.
	Retract() bool
}

type run struct {
	Statement
	out     Output
	env     expr.Env
	rewind  func() error
	cfg     *mr.Config
	catalog *catalog.Catalog
	plan    *plan.Plan

	cluster spread.Options
	steps   []*spread.Step // nil in a local run
}

// Stage returns the stage that runs s under cfg. A mistake in the query fails it with an [mr.ConfigError].
func (s Statement) Stage(cfg *mr.Config, out Output) mr.Stage {
	return mr.Stage(schedule.GraphStage(func() (*schedule.Graph, error) {
		r := &run{Statement: s, out: out, cfg: cfg, env: expr.Env{Zone: s.Sources.Options.Zone, Now: time.Now()}, rewind: rewinder(cfg.Stdin)}
		r.Sources.Surveyed = map[string]bool{}
		return &schedule.Graph{
			Setups: []func(*schedule.Setup) error{r.setUp},
			Steps:  []*schedule.Step{{Name: "query", Sinks: out.Sinks(), Drive: r.drive}},
			Retry:  r.retry, PackError: packError, UnpackError: catalog.UnpackMisfit,
		}, nil
	}))
}

// rewinder returns what puts a redirected file back where it is now.
func rewinder(stdin io.Reader) func() error {
	if f, ok := stdin.(*os.File); ok {
		if at, err := f.Seek(0, io.SeekCurrent); err == nil {
			return func() error { _, err := f.Seek(at, io.SeekStart); return err }
		}
	}
	return func() error { return nil }
}

func (r *run) setUp(setup *schedule.Setup) (err error) {
	r.env.MaxValue = int(setup.MaxRecord())
	r.env.MaxRow = longest.Copies * setup.MaxRecord() // for the planner, which evaluates constants and samples
	r.catalog = catalog.New(setup, r.Sources)
	onCluster := setup.Cluster() > 0
	switch blob := setup.Shipped(); {
	case r.cfg.Partitioner != 0 || r.cfg.Reducers > 1 && !onCluster:
		return control.ConfigErrorf("a query has no reducers; --partition-by divides its result")
	case blob != nil:
		err = r.receive(blob)
	default:
		if err = r.makePlan(); err == nil && onCluster {
			err = r.ship(setup)
		}
	}
	if err == nil && onCluster {
		err = r.spread(setup)
	}
	if err != nil {
		return err
	}
	setup.ReserveLater(0, exec.HeapPerWorker(r.plan)+r.catalog.HeapPerWorker(r.plan))
	shown := r.plan
	if r.plan.Mode != plan.Run {
		shown = textPlan("")
	}
	// The rows of a job are passed on only once it has succeeded.
	return r.out.Prepare(setup, shown, !r.catalog.Piped && !onCluster)
}

func (r *run) makePlan() (err error) {
	r.plan, err = r.catalog.Plan(r.build, r.doubt)
	if problem, ok := errors.AsType[*bind.Error](err); ok && problem.Mistake {
		problem.Err = &mr.ConfigError{Reason: problem.Err.Error()}
		return problem
	}
	return err
}

func (r *run) build() (*plan.Plan, error) {
	p, err := bind.Bind(r.Text, bind.Options{Catalog: r.catalog, Params: r.Params, Env: r.env})
	if err != nil {
		return nil, err
	}
	return p, optimize.Optimize(p, r.env)
}

// doubt tells the mistakes of a missing name, or of a type, from those that no survey would put right.
func (r *run) doubt(err error) (doubt catalog.Doubt) {
	problem, ok := errors.AsType[*bind.Error](err)
	if !ok || !problem.Mistake {
		return doubt
	}
	says := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(problem.Err.Error(), word) })
	}
	doubt.Names = says("no column", "no field")
	if query := strings.ToLower(r.Text); says("cannot read", "does not take", types.Varchar.String()) {
		doubt.Type = func(name string) bool { return strings.Contains(query, strings.ToLower(name)) }
	}
	return doubt
}

func (r *run) drive(s *schedule.Session) error {
	q := exec.New(r.plan, r.catalog, r.env)
	var err error
	switch r.plan.Mode {
	case plan.Run:
		err = r.out.Write(q, s)
	case plan.Explain:
		text := r.plan.Explain(nil)
		if r.steps != nil {
			text = spread.Explain(r.plan, r.steps, r.cluster, nil)
		}
		err = r.writeText(s, text)
	case plan.Analyze:
		err = q.Execute(s, discard())
		if err == nil {
			err = r.writeText(s, r.plan.Explain(q.Figures))
		}
	}
	return err
}

func discard() *exec.Consumer {
	return &exec.Consumer{Ordered: true, Open: func(*exec.Worker, exec.Push) (exec.Operator, error) {
		return exec.Operator{Push: func(*vector.Batch) error { return nil }}, nil
	}}
}

func (r *run) writeText(s *schedule.Session, text string) error {
	return r.out.Write(exec.New(textPlan(text), nil, r.env), s)
}

// textPlan returns a plan that gives a row for each line of an explanation.
func textPlan(text string) *plan.Plan {
	p := &plan.Plan{Mode: plan.Explain, Names: []string{"plan"}}
	values := &plan.Values{Output: []plan.Column{p.NewColumn("plan", types.Varchar.Type())}}
	for line := range strings.Lines(text) {
		values.Tuples = append(values.Tuples, []*expr.Expr{expr.Const(types.TextValue(strings.TrimSuffix(line, "\n")))})
	}
	p.Root = values
	return p
}

// retry reports whether a run that failed on a misfit can start again. If not, it says why.
func (r *run) retry(err error) (again bool, _ error) {
	misfit, ok := errors.AsType[*catalog.Misfit](err)
	var obstacle string
	switch {
	case !ok:
		return false, err
	case r.Sources.Surveyed[misfit.Table]:
		return false, fmt.Errorf("%w; state its type, as in %s", err, misfit.Advice)
	case r.catalog.Piped:
		obstacle = "a pipe cannot be read again, so save it in a file"
	case !r.out.Retract():
		obstacle = "rows have been written, so give -o FILE"
	default:
		r.Sources.Surveyed[misfit.Table] = true
		err = r.rewind()
		return err == nil, err
	}
	return false, fmt.Errorf("%w; %s, or state the type, as in %s", err, obstacle, misfit.Advice)
}
