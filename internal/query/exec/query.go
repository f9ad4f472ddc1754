// Package exec runs a logical plan as pipelines of batches on the engine's workers.
//
// [Query.Produce] gives all the rows of a node to a [Consumer], and returns when
// it has. A node that only passes rows on, such as a filter or the probe of a
// join, puts a consumer of its own in front and produces its input. A node that
// must see all rows first produces its input into its own state, and then runs
// steps that read that state. Every chain thus starts in [Query.Run], which runs
// one step of the engine, and a consumer may be fed by any number of steps, one
// after the other.
//
// Produce and Run are for the goroutine that drives the query; operators run on
// the workers. The Go heap holds only batches (see [HeapPerWorker]). What grows
// with the data is mapped under a [Memory], or kept in a [Store] or a dataset.
package exec

import (
	"cmp"
	"fmt"
	"os"

	"github.com/mrbatch/mrbatch/internal/engine/schedule"
	"github.com/mrbatch/mrbatch/internal/query/expr"
	"github.com/mrbatch/mrbatch/internal/query/plan"
	"github.com/mrbatch/mrbatch/internal/query/types"
	"github.com/mrbatch/mrbatch/internal/query/vector"
)

// Tables reads the tables of a plan.
type Tables interface {
	// Scan gives c the rows of n, in order and with the columns n.Columns(), by
	// calling [Query.Run] with a step that has a Source. It may apply keys or not.
	// A batch has at most [Query.BatchRows]. It returns the error of Run as it is.
	Scan(q *Query, n *plan.Scan, keys []KeyFilter, c *Consumer) error
}

// A KeyFilter tells a scan of rows that a join will drop anyway.
type KeyFilter struct {
	Column expr.ColumnID // one of the scan's fields
	// Min and Max bound the values that can match, if HasRange.
	Min, Max types.Value
	HasRange bool
	// NewSelector is called for each worker. Its function returns those of rows
	// that may match, never nil, in memory that is valid until its next call.
	NewSelector func() func(v *vector.Vector, rows []int32) []int32
}

// A Query is one run of a plan.
type Query struct {
	Plan    *plan.Plan
	Env     expr.Env
	Session *schedule.Session // set by Execute
	Share

	batchRows int
	tables    Tables
	workers   []*Worker
	ranks     int64 // that the tasks of earlier steps have used
	keys      map[*plan.Scan][]KeyFilter
	shared    map[*plan.Shared]*sharedRows
	budget    budget
	file      tempFile

	figures map[plan.Node]*figures
	current *figures // of the node that is being produced
}

// New prepares a run.
func New(p *plan.Plan, tables Tables, env expr.Env) *Query {
	return &Query{
		Plan: p, Env: env, tables: tables, batchRows: batchRows(p),
		keys: map[*plan.Scan][]KeyFilter{}, shared: map[*plan.Shared]*sharedRows{}, figures: map[plan.Node]*figures{},
	}
}

// Execute gives the result to c, which should be Ordered. It is the Drive of a
// step whose Setup has reserved [HeapPerWorker]. At least one step feeds c.
func (q *Query) Execute(s *schedule.Session, c *Consumer) error {
	defer q.begin(s)()
	return q.feed(q.Plan.Root, c)
}

// begin starts the run, and returns what ends it.
func (q *Query) begin(s *schedule.Session) (end func()) {
	q.Session = s
	q.Env.MaxRow = q.longestRow()
	for i := range s.Plan().Workers {
		q.workers = append(q.workers, &Worker{Index: i, query: q})
	}
	q.current = q.newFigures()
	q.budget.start(q)
	q.file.ctx, q.file.dir = s.Control().Context(), cmp.Or(s.Spill().Dir, os.TempDir())
	first := q.stageCount()
	return func() {
		q.publishFigures(first)
		q.closeShared()
		q.budget.close()
		q.file.close()
	}
}

// feed is Produce, with at least one step.
func (q *Query) feed(n plan.Node, c *Consumer) error {
	if err := q.Produce(n, c); err != nil || c.fed {
		return err
	}
	return q.Run(&schedule.Step{}, c, func(*Worker, Push) error { return nil })
}

// Workers is their number.
func (q *Query) Workers() int { return len(q.workers) }

// BatchRows is the most rows that a batch may have.
func (q *Query) BatchRows() int { return q.batchRows }

// AddKeyFilter hands a filter to a scan that has not been produced yet.
func (q *Query) AddKeyFilter(n *plan.Scan, f KeyFilter) { q.keys[n] = append(q.keys[n], f) }

// Produce gives c all the rows of n, with the columns n.Columns(). Its error may
// only mean that a LIMIT has enough, so the caller frees what it holds and
// returns the error as it is.
func (q *Query) Produce(n plan.Node, c *Consumer) error {
	parent := q.current
	q.current = q.figuresOf(n)
	defer func() { q.current = parent }()
	for own := c; own != nil && own.owner == nil; own = own.Next {
		own.owner = parent
	}
	c = q.boundary(c)
	switch n := n.(type) {
	case *plan.Scan:
		return q.tables.Scan(q, n, q.keys[n], c)
	case *plan.Values:
		return q.values(n, c)
	case *plan.Range:
		return q.series(n, c)
	case *plan.Read:
		return q.read(n, c)
	case *plan.Filter:
		return q.filter(n, c)
	case *plan.Project:
		return q.project(n, c)
	case *plan.Unnest:
		return q.unnest(n, c)
	case *plan.Limit:
		return q.limit(n, c)
	case *plan.UnionAll:
		return q.unionAll(n, c)
	case *plan.Aggregate:
		return q.aggregate(n, c)
	case *plan.Sort:
		return q.sort(n, c)
	case *plan.Join:
		return q.join(n, c)
	case *plan.Window:
		return q.window(n, c)
	case *plan.Exchange:
		return q.exchange(n, c)
	}
	return fmt.Errorf("cannot run a %T", n)
}

// Types returns the types of columns.
func Types(columns []plan.Column) []types.Type {
	list := make([]types.Type, len(columns))
	for i, c := range columns {
		list[i] = c.Type
	}
	return list
}
