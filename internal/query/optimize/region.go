package optimize

import (
	"math/bits"

	"github.com/mrbatch/mrbatch/internal/query/expr"
	"github.com/mrbatch/mrbatch/internal/query/plan"
)

// A mask is a set of a region's members.
type mask uint64

const maxMembers = 64

func (m mask) has(other mask) bool { return other&^m == 0 }
func (m mask) first() int          { return bits.TrailingZeros64(uint64(m)) }

// A region is a tree of joins that may be done in any order.
type region struct {
	*estimator
	members    []member
	owner      map[expr.ColumnID]mask
	conditions []condition
	classes    [][]classColumn // sets of columns that are all equal
}

// A member is an input of the inner joins, or else the right side of a left,
// semi, anti or mark join, which can be done once the members it needs are joined.
type member struct {
	node        plan.Node
	join        *plan.Join // nil for an input of the inner joins
	needs       mask
	rows, width float64
}

type condition struct {
	*expr.Expr
	needs mask
	sides [2]mask // of an equality
	share float64
}

type classColumn struct {
	*expr.Expr
	member mask
	stats  columnStats
}

// movable reports whether a node is part of a region.
func movable(n plan.Node) bool {
	for _, e := range exprsOf(n) {
		if expr.Volatile(e) {
			return false
		}
	}
	switch n := n.(type) {
	case *plan.Filter:
		return movable(n.Input)
	case *plan.Join:
		return n.Kind != plan.Full && n.Kind != plan.Single
	}
	return false
}

// newRegion takes apart the joins at root. order is applied to each member.
func newRegion(s *estimator, root plan.Node, order func(plan.Node) plan.Node) *region {
	r := &region{estimator: s, owner: map[expr.ColumnID]mask{}}
	var conditions []*expr.Expr
	room := maxMembers - 1
	var collect func(n plan.Node)
	collect = func(n plan.Node) {
		if room == 0 || !movable(n) {
			r.add(member{node: order(n)})
			return
		}
		if filter, ok := n.(*plan.Filter); ok {
			collect(filter.Input)
			conditions = append(conditions, filter.Conditions...)
			return
		}
		join := n.(*plan.Join)
		room--
		start := len(r.members)
		collect(join.Left)
		if join.Kind == plan.Inner {
			collect(join.Right)
			conditions = append(conditions, join.Residual...)
			return
		}
		join.Right = order(join.Right)
		needs := r.needs(exprsOf(join)...)
		if needs == 0 {
			needs = 1 << start
		}
		r.add(member{node: join.Right, join: join, needs: needs})
	}
	collect(root)
	r.addConditions(conditions)
	return r
}

func (r *region) add(m member) {
	bit := mask(1) << len(r.members)
	for _, c := range m.node.Columns() {
		r.owner[c.ID] = bit
	}
	if m.join != nil && m.join.Kind == plan.Mark {
		r.owner[m.join.Mark.ID] = bit
	}
	m.rows, m.width = r.rows(m.node), r.width(m.node)
	r.members = append(r.members, m)
}

func (r *region) needs(list ...*expr.Expr) mask {
	var needs mask
	for id := range (columnSet{}).add(list...) {
		needs |= r.owner[id]
	}
	return needs
}

func (r *region) addConditions(list []*expr.Expr) {
	equalities, rest := split(list, func(e *expr.Expr) bool {
		return equatesColumns(e) && r.members[r.needs(e.Args[0]).first()].join == nil && r.members[r.needs(e.Args[1]).first()].join == nil
	})
	var within []*expr.Expr
	for _, columns := range equivalenceClasses(equalities) {
		var class []classColumn
		seen := map[mask]*expr.Expr{}
		for _, c := range columns {
			m := r.needs(c)
			if seen[m] != nil {
				within = append(within, plan.Compare(expr.OpEq, seen[m], c))
				continue
			}
			seen[m] = c
			class = append(class, classColumn{c, m, r.of(c, r.members[m.first()].rows)})
		}
		r.classes = append(r.classes, class)
	}
	for _, e := range append(within, rest...) {
		c := condition{Expr: e, needs: max(r.needs(e), 1), share: r.selectivity(e, unknownRows)}
		if (e.Op == expr.OpEq || e.Op == expr.OpNotDistinct) && r.needs(e.Args[0]) != 0 && r.needs(e.Args[1]) != 0 {
			c.sides = [2]mask{r.needs(e.Args[0]), r.needs(e.Args[1])}
			if c.sides[0] != c.sides[1] {
				a, b := r.members[c.sides[0].first()], r.members[c.sides[1].first()]
				c.share = linkShare([]link{{r.of(e.Args[0], a.rows), r.of(e.Args[1], b.rows)}}, false)
			}
		}
		r.conditions = append(r.conditions, c)
	}
}

// fewest returns the column of a class, among some members, with the fewest
// values, and which of those members have a column in the class.
func fewest(class []classColumn, members mask) (best *classColumn, holders mask) {
	for i := range class {
		if c := &class[i]; members.has(c.member) {
			holders |= c.member
			if best == nil || c.stats.distinct < best.stats.distinct {
				best = c
			}
		}
	}
	return best, holders
}

// due reports whether a condition applies first when a and b are joined.
func (c *condition) due(a, b mask) bool {
	return (a | b).has(c.needs) && !a.has(c.needs) && !b.has(c.needs)
}
