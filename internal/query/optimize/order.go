package optimize

import (
	"cmp"
	"math"
	"slices"

	"github.com/mrbatch/mrbatch/internal/query/expr"
	"github.com/mrbatch/mrbatch/internal/query/plan"
)

// orderJoins rebuilds each region of joins in a cheap order. It is greedy with
// a beam: starting from the members alone, it joins two trees at a time, and
// keeps the cheapest few forests after each step. Trees that no condition links
// are joined only when nothing else is left.
func (o *optimizer) orderJoins() {
	s := newEstimator(o.env)
	var order func(n plan.Node) plan.Node
	order = func(n plan.Node) plan.Node {
		if movable(n) {
			r := newRegion(s, n, order)
			best := r.search()
			return r.build(best)
		}
		for _, input := range n.Inputs() {
			*input = order(*input)
		}
		return n
	}
	for _, root := range o.Roots() {
		*root = order(*root)
	}
}

// A tree is a way to join some members.
type tree struct {
	members           mask
	left, right       *tree // nil for one member
	rows, width, cost float64
	link              linkage
}

// A linkage says how well the sides of a join are connected. Lower is better.
type linkage uint8

const (
	byKey linkage = iota
	byCondition
	unlinked
)

// A forest is a state of the search: each member is in one of its trees.
type forest struct {
	trees []*tree
	// score is the cost so far, and that of joining each tree at least once more.
	score float64
}

func (r *region) search() *tree {
	var start forest
	for i, m := range r.members {
		t := &tree{members: 1 << i, rows: m.rows, width: m.width}
		start.trees = append(start.trees, t)
		start.score += t.score()
	}
	n := len(r.members)
	beamWidth := min(max(1, 100_000/(n*n*n)), 100)
	beam := []forest{start}
	known := map[[2]*tree]*tree{}
	for range n - 1 {
		var steps []step
		for i := range beam {
			steps = append(steps, r.steps(&beam[i], known)...)
		}
		slices.SortStableFunc(steps, func(a, b step) int { return cmp.Compare(a.score, b.score) })
		beam = nil
		for _, s := range steps {
			next := s.take()
			if !slices.ContainsFunc(beam, next.sameMembers) {
				beam = append(beam, next)
			}
			if len(beam) == beamWidth {
				break
			}
		}
	}
	return beam[0].trees[0]
}

func (t *tree) score() float64 { return t.cost + t.rows }

// A step joins two trees of a forest.
type step struct {
	from   *forest
	joined *tree
	score  float64
}

// steps returns the joins of a forest that have the best linkage.
func (r *region) steps(f *forest, known map[[2]*tree]*tree) []step {
	var steps []step
	best := unlinked
	for i, a := range f.trees {
		for _, b := range f.trees[:i] {
			joined, ok := known[[2]*tree{a, b}]
			if !ok {
				joined = r.combine(b, a)
				known[[2]*tree{a, b}] = joined
			}
			if joined == nil || joined.link > best {
				continue
			}
			if joined.link < best {
				steps, best = nil, joined.link
			}
			steps = append(steps, step{f, joined, f.score - a.score() - b.score() + joined.score()})
		}
	}
	return steps
}

func (s step) take() forest {
	trees := slices.DeleteFunc(slices.Clone(s.from.trees), func(t *tree) bool { return s.joined.members.has(t.members) })
	trees = append(trees, s.joined)
	slices.SortFunc(trees, func(a, b *tree) int { return cmp.Compare(a.members, b.members) })
	return forest{trees, s.score}
}

func (f forest) sameMembers(other forest) bool {
	return slices.EqualFunc(f.trees, other.trees, func(a, b *tree) bool { return a.members == b.members })
}

// waiting returns the member that t is, if that is the right side of a join that is not inner.
func (r *region) waiting(t *tree) *member {
	if m := &r.members[t.members.first()]; t.left == nil && m.join != nil {
		return m
	}
	return nil
}

// combine returns the join of two trees, or nil if it is not allowed.
func (r *region) combine(a, b *tree) *tree {
	if r.waiting(a) != nil {
		a, b = b, a
	}
	t := &tree{members: a.members | b.members, left: a, right: b, width: a.width + b.width - rowOverhead}
	if m := r.waiting(b); m != nil {
		if r.waiting(a) != nil || !a.members.has(m.needs) {
			return nil
		}
		t.rows = r.join(m.join, a.rows, b.rows)
		if m.join.Kind != plan.Left {
			t.width = a.width
		}
	} else {
		t.rows, t.link = r.innerRows(a, b)
	}
	for i := range r.conditions {
		c := &r.conditions[i]
		if !c.due(a.members, b.members) && (r.waiting(b) == nil || c.needs != b.members) {
			continue
		}
		t.rows *= c.share
		t.link = min(t.link, byCondition)
		if c.sides[0] != 0 && (a.members.has(c.sides[0]) && b.members.has(c.sides[1]) || a.members.has(c.sides[1]) && b.members.has(c.sides[0])) {
			t.link = byKey
		}
	}
	t.rows = min(max(1, t.rows), mostRows)
	t.cost = a.cost + b.cost + joinCost(a, b) + t.rows
	if t.link != byKey {
		t.cost += a.rows * b.rows
	}
	// A join to one row, such as a scalar subquery's, is as cheap as a filter.
	if t.link == byCondition && min(a.rows, b.rows) <= 1 {
		t.link = byKey
	}
	return t
}

func (r *region) innerRows(a, b *tree) (float64, linkage) {
	var links []link
	sameA, sameB := a.members, b.members
	for _, class := range r.classes {
		left, holdersA := fewest(class, a.members)
		right, holdersB := fewest(class, b.members)
		if left != nil && right != nil {
			links = append(links, link{left.stats, right.stats})
			sameA, sameB = sameA&holdersA, sameB&holdersB
		}
	}
	if links == nil {
		return a.rows * b.rows, unlinked
	}
	return a.rows * b.rows * linkShare(links, sameA != 0 && sameB != 0), byKey
}

// joinCost is in units of one row probed. A table that outgrows the caches
// slows each probe, and one that outgrows memory sends both sides to disk.
func joinCost(a, b *tree) float64 {
	const cached, inMemory = 1 << 20, 16 << 20
	probe, build := a, b
	if a.rows*a.width < b.rows*b.width {
		probe, build = b, a
	}
	size := build.rows * build.width
	cost := probe.rows*(1+math.Log2(max(1, size/cached))/4) + size/8
	if size > inMemory {
		cost += (size + probe.rows*probe.width) / 8
	}
	return cost
}

func (r *region) build(t *tree) plan.Node {
	var conditions []*expr.Expr
	if t.left == nil {
		for _, c := range r.conditions {
			if c.needs == t.members {
				conditions = append(conditions, c.Expr)
			}
		}
		return plan.Where(r.members[t.members.first()].node, conditions...)
	}
	a, b, waiting := t.left.members, t.right.members, r.waiting(t.right)
	for _, class := range r.classes {
		left, _ := fewest(class, a)
		right, _ := fewest(class, b)
		if left != nil && right != nil {
			conditions = append(conditions, plan.Compare(expr.OpEq, left.Expr, right.Expr))
		}
	}
	for _, c := range r.conditions {
		if c.due(a, b) || waiting != nil && c.needs == b {
			conditions = append(conditions, c.Expr)
		}
	}
	var node plan.Node
	if waiting != nil {
		waiting.join.Left = r.build(t.left)
		node = plan.Where(waiting.join, conditions...)
	} else {
		node = &plan.Join{Left: r.build(t.left), Right: r.build(t.right), Residual: conditions}
	}
	r.rows(node)
	node.Estimated().Rows = t.rows
	return node
}
