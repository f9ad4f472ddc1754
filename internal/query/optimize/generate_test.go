package optimize

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/mrbatch/mrbatch/internal/query/plan"
	"github.com/mrbatch/mrbatch/internal/query/types"
)

type catalog map[string]*plan.Table

func (c catalog) Names() (tables, functions []string) { return nil, nil }

func (c catalog) Table(ref plan.TableRef) (*plan.Table, error) {
	if c[ref.Name] == nil {
		return nil, plan.ErrNoTable
	}
	return c[ref.Name], nil
}

// A generator writes queries whose result is determined. Every table and every
// subquery in FROM has the integer columns a and b.
type generator struct {
	*rand.Rand
	tables  []string
	aliases int
}

// randomCase returns small tables with NULLs, repeats and false statistics, and a query of them.
func randomCase(seed uint64) (catalog, string) {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), tables: []string{"r", "s", "t"}}
	tables := catalog{}
	for _, name := range g.tables {
		t := &plan.Table{Name: name, Rows: float64(1 + g.IntN(1000)), Bytes: float64(g.IntN(2) << 30), Once: g.IntN(5) == 0}
		rows := g.IntN(7)
		for _, name := range []string{"a", "b"} {
			c := plan.TableColumn{Name: name, Type: types.BigInt.Type()}
			for range rows {
				v := types.IntValue(c.Type, g.Int64N(4))
				if g.IntN(5) == 0 {
					v = types.NullValue(c.Type)
				}
				c.Sample = append(c.Sample, v)
			}
			t.Columns = append(t.Columns, c)
		}
		tables[name] = t
	}
	with := ""
	if g.IntN(4) == 0 {
		with = "WITH w AS (" + g.query(nil, 1) + ") "
		g.tables = append(g.tables, "w", "w")
	}
	return tables, with + g.query(nil, 1+g.IntN(2))
}

func (g *generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

// A scope is the aliases of tables. The later ones are nearer, and chosen more often.
type scope []string

func (g *generator) column(s scope) string {
	if len(s) == 0 {
		return fmt.Sprint(g.IntN(4))
	}
	return s[max(g.IntN(len(s)), g.IntN(len(s)))] + g.pick(".a", ".b")
}

func (g *generator) value(s scope, depth int) string {
	switch g.IntN(12) {
	case 0:
		return "(" + g.column(s) + " + " + g.column(s) + ")"
	case 1:
		return "coalesce(" + g.column(s) + ", 1)"
	case 2:
		return "CASE WHEN " + g.condition(s, depth) + " THEN 1 WHEN " + g.column(s) + " > 1 THEN 2 END"
	case 3:
		return "(" + g.condition(s, depth) + ")::INT"
	case 4, 5, 6:
		if depth == 0 {
			break
		}
		from, own := g.fromWhere(s, depth-1)
		switch g.IntN(5) {
		case 0:
			return "(SELECT " + g.value(slices.Concat(s, own), 0) + " AS v" + from + " ORDER BY v DESC LIMIT 1" + g.pick("", " OFFSET 1") + ")"
		case 1:
			return "(SELECT " + g.aggregate(own) + from + " HAVING count(*) <> 1)"
		}
		return "(SELECT " + g.aggregate(own) + g.pick("", "", " + "+g.column(s)) + from + ")"
	}
	return g.column(s)
}

func (g *generator) aggregate(own scope) string {
	return g.pick("count(*)", g.pick("count(", "sum(", "min(", "max(", "count(DISTINCT ")+g.column(own)+")")
}

func (g *generator) comparison() string {
	return g.pick(" = ", " = ", " = ", " < ", " >= ", " <> ", " IS NOT DISTINCT FROM ")
}

func (g *generator) condition(s scope, depth int) string {
	switch choice := g.IntN(14); {
	case choice < 2:
		return "(" + g.condition(s, depth) + g.pick(" AND ", " OR ") + g.condition(s, 0) + ")"
	case choice == 2:
		common := g.condition(s, 0)
		return "(" + common + " AND " + g.column(s) + " < 2 OR " + g.column(s) + " > 0 AND " + common + ")"
	case choice < 5:
		return "(" + g.column(s) + g.pick(" IS NULL", " IS NOT NULL", " = 1", " < 3", " IN (0, 2)", " > 0") + ")"
	case choice < 10 && depth > 0:
		query := "(" + g.query(s, depth-1) + ")"
		column := "(SELECT a FROM " + query + " q)"
		return "(" + g.pick(
			g.pick("", "NOT ")+"EXISTS "+query,
			g.column(s)+g.pick(" IN ", " NOT IN ")+column,
			g.column(s)+g.pick(" IN ", " NOT IN ", " < ANY ", " >= ALL ", " <> ANY ", " > ANY ")+column,
			g.pick("EXISTS ", "("+g.column(s)+", "+g.column(s)+")"+g.pick(" IN ", " NOT IN "))+query,
		) + ")"
	}
	return "(" + g.value(s, depth) + g.comparison() + g.column(s) + ")"
}

// fromWhere returns FROM and WHERE, and the aliases that they add.
func (g *generator) fromWhere(outer scope, depth int) (string, scope) {
	var own scope
	text := " FROM "
	for i := range 1 + g.IntN(2)*g.IntN(2+depth) {
		join := g.pick(" JOIN ", " JOIN ", " CROSS JOIN ", " LEFT JOIN ", " LEFT JOIN ", " RIGHT JOIN ", " FULL JOIN ", " SEMI JOIN ", " ANTI JOIN ")
		table := g.pick(g.tables...)
		if depth > 0 && g.IntN(3) == 0 {
			visible := outer
			if join == " JOIN " || join == " CROSS JOIN " || join == " LEFT JOIN " {
				visible = slices.Concat(outer, own)
			}
			table = "(" + g.query(visible, depth-1) + ")"
		}
		g.aliases++
		alias := fmt.Sprint("x", g.aliases)
		switch {
		case i == 0:
			text += table + " " + alias
		case join == " CROSS JOIN ":
			text += join + table + " " + alias
		default:
			text += join + table + " " + alias + " ON " + g.column(own) + g.comparison() + g.column(scope{alias}) +
				g.pick("", "", " AND "+g.condition(slices.Concat(outer, own, scope{alias}), 0))
		}
		if i == 0 || join != " SEMI JOIN " && join != " ANTI JOIN " {
			own = append(own, alias)
		}
	}
	terms := []string{"true"}
	if len(outer) > 0 && g.IntN(4) > 0 {
		terms = append(terms, g.column(own)+g.comparison()+g.column(outer))
	}
	for range g.IntN(2) + g.IntN(2)*g.IntN(2) {
		terms = append(terms, g.condition(slices.Concat(outer, own), depth))
	}
	return text + " WHERE " + strings.Join(terms, " AND "), own
}

func (g *generator) query(outer scope, depth int) string {
	from, own := g.fromWhere(outer, depth)
	all := slices.Concat(outer, own)
	key := g.column(own)
	switch g.IntN(14) {
	case 0:
		return "SELECT " + g.aggregate(own) + " a, " + g.aggregate(own) + " b" + from
	case 1, 2:
		return "SELECT " + key + " a, " + g.aggregate(own) + " b" + from + " GROUP BY " + g.pick(key, key, "ROLLUP("+key+")") + g.pick("", " HAVING count(*) > 1")
	case 3:
		return "SELECT " + key + " a, " + g.pick("rank()", g.aggregate(own)) + " OVER (PARTITION BY " + g.pick(key, g.column(all)) + " ORDER BY " + g.column(all) + ") b" + from
	case 4:
		return "(SELECT " + key + " a, " + g.column(all) + " b" + from + ")" + g.pick(" UNION ", " INTERSECT ", " EXCEPT ") + g.pick("", "ALL ") + "(" + g.query(outer, 0) + ")"
	case 5:
		return "SELECT " + g.pick("", "DISTINCT ON (1) ") + key + " a, " + g.column(all) + " b" + from + " ORDER BY 1, 2 DESC LIMIT 2"
	case 6:
		return "SELECT " + key + " a, unnest((CASE " + g.column(all) + " WHEN 0 THEN '[]' WHEN 1 THEN '[1]' WHEN 2 THEN '[2, NULL]' END)::INT[]) b" + from
	}
	return "SELECT " + g.pick("", "", "DISTINCT ") + g.value(all, depth) + " a, " + g.value(all, 0) + " b" + from
}
