package exec

import (
	"slices"

	"github.com/mrbatch/mrbatch/internal/query/expr"
	"github.com/mrbatch/mrbatch/internal/query/plan"
	"github.com/mrbatch/mrbatch/internal/query/types"
	"github.com/mrbatch/mrbatch/internal/query/vector"
)

// A hashJoin is the run of one join. The right input is collected in a store,
// and its keys become filters for the scans of the left one. If the store fits
// in memory it is indexed, and the left input streams past it in its own order.
// Otherwise both are partitioned to disk.
type hashJoin struct {
	*plan.Join
	query  *Query
	memory *Memory
	out    *Consumer

	probe, build joinSide
	intKey       bool // there is one key, and it is its own word
	hasRows      bool // in the right input
	hasNullKey   bool // there too
	filters      []*keySet
	probers      []*prober // of each worker

	arena []byte // for the table in use
	room  int64  // that a table may take, once the join has spilled
}

// A joinSide is what a join takes from one input: the columns that it gives or
// compares in its residual, and after them the keys that are not among those.
type joinSide struct {
	columns []plan.Column
	exprs   []*expr.Expr
	keys    []int // in exprs
}

func newJoinSide(input plan.Node, needed []expr.ColumnID, keys []*expr.Expr) (s joinSide) {
	for _, c := range input.Columns() {
		if slices.Contains(needed, c.ID) {
			s.columns = append(s.columns, c)
		}
	}
	s.exprs = plan.Refs(s.columns)
	for _, key := range keys {
		at := slices.Index(plan.IDs(s.columns), key.Column)
		if key.Op != expr.OpColumn || at < 0 {
			at, s.exprs = len(s.exprs), append(s.exprs, key)
		}
		s.keys = append(s.keys, at)
	}
	return s
}

func exprTypes(list []*expr.Expr) []types.Type {
	result := make([]types.Type, len(list))
	for i, e := range list {
		result[i] = e.Type
	}
	return result
}

func (q *Query) join(n *plan.Join, c *Consumer) error {
	needed := plan.IDs(n.Columns())
	for _, e := range n.Residual {
		needed = append(needed, expr.Columns(e)...)
	}
	var left, right []*expr.Expr
	for _, key := range n.Keys {
		left, right = append(left, key.Left), append(right, key.Right)
	}
	j := &hashJoin{
		Join: n, query: q, memory: q.NewMemory(), out: c, probers: make([]*prober, q.Workers()),
		probe: newJoinSide(n.Left, needed, left), build: newJoinSide(n.Right, needed, right),
		intKey: len(n.Keys) == 1 && !n.Keys[0].NullEqual && left[0].Type.Physical() == types.Ints,
	}
	defer j.memory.Close()
	defer j.freeArena()
	defer j.freeFilters()
	rows := q.NewStore(j.memory)
	defer rows.Close()

	ranges, err := j.collect(rows)
	if count, _ := rows.Size(); err != nil || count == 0 && !j.keepsLeft() {
		return err
	}
	all, err := wholeStore(rows)
	if err != nil {
		return err
	}
	want := j.memory.Used() + all.need()
	room, err := j.claim(want + want/4 + 256<<10) // with the filters
	if err != nil {
		return err
	}
	// A small table is always loaded, as its partitions' buffers would take more.
	if all.count > 0 && (q.Stressed() || want > max(room, minJoinRoom)) {
		return j.spill(rows, ranges)
	}
	if err := j.makeFilters(all, ranges, max(room-want, want/16), false); err != nil {
		return err
	}
	return j.joinInMemory(all, j.produceLeft)
}

// claim returns how much of so many bytes the join can hold, if it takes them now.
func (j *hashJoin) claim(bytes int64) (int64, error) {
	bytes, err := j.memory.Claim(bytes)
	if err == nil {
		_, err = j.memory.Claim(0)
	}
	return bytes, err
}

// produceLeft gives c the left rows, with a column for each of j.probe.exprs.
func (j *hashJoin) produceLeft(c *Consumer) error {
	return j.query.transform(j.Left, j.probe.exprs, (*Projection).Eval, c)
}

// joinInMemory joins right rows that fit with the left rows that produce gives.
func (j *hashJoin) joinInMemory(rows buildRows, produce func(*Consumer) error) error {
	t, err := j.load(rows)
	if err != nil {
		return err
	}
	err = produce(j.probing(func(p *prober, b *vector.Batch) error {
		if err := p.match(t, b, p.begin(b)); err != nil {
			return err
		}
		return p.emitLeft(b, b.Rows())
	}))
	if err != nil {
		return err
	}
	return j.emitRight(t)
}

// keepsLeft reports whether a left row without a match is in the output.
func (j *hashJoin) keepsLeft() bool { return keepsUnmatched(j.Kind) }

// keepsRight is keepsLeft for the right rows.
func (j *hashJoin) keepsRight() bool { return keepsUnmatched(j.Kind.Mirror()) }

func keepsUnmatched(k plan.JoinKind) bool {
	return k == plan.Left || k == plan.Full || k == plan.Anti || k == plan.Mark || k == plan.Single
}

// onlyLeft reports whether the output has no right columns, so that one match is as good as many.
func onlyLeft(k plan.JoinKind) bool { return k == plan.Semi || k == plan.Anti || k == plan.Mark }
