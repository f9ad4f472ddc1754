package exec

import (
	"errors"

	"github.com/mrbatch/mrbatch/internal/query/expr"
	"github.com/mrbatch/mrbatch/internal/query/plan"
	"github.com/mrbatch/mrbatch/internal/query/vector"
)

// projectionBytes is how many bytes of strings a projection may make for several rows.
const projectionBytes = 8 * vector.MaxBytes

// A Projection evaluates expressions for one worker.
type Projection struct {
	query      *Query
	evaluators []*expr.Evaluator
	out        vector.Batch
}

// NewProjection prepares expressions for batches with the columns of input.
func (q *Query) NewProjection(list []*expr.Expr, input []plan.Column) (*Projection, error) {
	p := &Projection{query: q, out: vector.Batch{Cols: make([]*vector.Vector, len(list))}}
	ids := plan.IDs(input)
	for _, e := range list {
		evaluator, err := expr.Compile(e, ids, q.Env)
		if err != nil {
			return nil, err
		}
		p.evaluators = append(p.evaluators, evaluator)
	}
	return p, nil
}

// Eval returns a batch with b's rows and a column for each expression. It is
// valid while b is, until the next call.
func (p *Projection) Eval(b *vector.Batch) (_ *vector.Batch, err error) {
	made := 0
	for i, evaluator := range p.evaluators {
		p.out.Cols[i], err = evaluator.Eval(b)
		made += evaluator.Made()
		switch {
		case err != nil && longRow(err) > 0:
			return nil, p.refuse(b)
		case err != nil:
			return nil, err
		case made <= projectionBytes:
		case b.Len() > 1:
			return nil, expr.ErrTooLarge
		case int64(made) > p.query.longestRow():
			return nil, p.refuse(b)
		}
	}
	p.out.N, p.out.Sel = b.N, b.Sel
	return &p.out, nil
}

// refuse measures a row that does not fit, one expression at a time.
func (p *Projection) refuse(b *vector.Batch) error {
	clear(p.out.Cols)
	for _, evaluator := range p.evaluators {
		evaluator.Release()
	}
	var bytes int64
	for _, evaluator := range p.evaluators {
		_, err := evaluator.Eval(b)
		if err != nil && longRow(err) == 0 {
			return err
		}
		bytes += max(int64(evaluator.Made()), longRow(err))
		evaluator.Release()
	}
	return &expr.LongRowError{Most: bytes}
}

// longRow returns the most bytes of the row that err says is too long, or 0.
func longRow(err error) int64 {
	if long, ok := errors.AsType[*expr.LongRowError](err); ok {
		return long.Most
	}
	return 0
}

// Select takes the expressions as conditions, and returns b with only the rows
// that pass them all. The result is valid as that of Eval is.
func (p *Projection) Select(b *vector.Batch) (*vector.Batch, error) {
	p.out = *b
	made := 0
	for _, evaluator := range p.evaluators {
		rows, err := evaluator.Select(&p.out)
		if err != nil {
			return nil, err
		}
		made += evaluator.Made()
		if made > projectionBytes { // of which only the rows are still needed
			evaluator.Release()
		}
		if len(rows) < p.out.Len() {
			p.out.Sel = rows
		}
		if len(rows) == 0 {
			break
		}
	}
	return &p.out, nil
}

func expressions(list []plan.Assignment) []*expr.Expr {
	exprs := make([]*expr.Expr, len(list))
	for i, a := range list {
		exprs[i] = a.Expr
	}
	return exprs
}

func (q *Query) project(n *plan.Project, c *Consumer) error {
	return q.transform(n.Input, expressions(n.Output), (*Projection).Eval, c)
}

func (q *Query) filter(n *plan.Filter, c *Consumer) error {
	return q.transform(n.Input, n.Conditions, (*Projection).Select, c)
}

// transform gives c what apply makes of each batch of input.
func (q *Query) transform(input plan.Node, list []*expr.Expr, apply func(*Projection, *vector.Batch) (*vector.Batch, error), c *Consumer) error {
	columns := input.Columns()
	return q.Produce(input, &Consumer{Next: c, Ordered: c.Ordered, Open: func(_ *Worker, next Push) (Operator, error) {
		p, err := q.NewProjection(list, columns)
		return Operator{Push: func(b *vector.Batch) error {
			out, err := apply(p, b)
			if err != nil {
				return err
			}
			return next(out)
		}}, err
	}})
}
