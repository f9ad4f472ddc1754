package sql_test

import (
	"fmt"
	"slices"
	"strings"
)

// mostRows bounds the product of the sizes of the tables that are joined or nested.
const mostRows = 30_000

// A generator writes one query whose answer the language settles.
type generator struct {
	dice
	tables []randomTable
	with   []relation // that the WITH clause has defined
	names  int
}

// A relation is the text of a query or a table, and what it gives.
type relation struct {
	text    string
	columns []column
	rows    int // at most
	ordered bool
}

// A demand is what the place of a query asks of it.
type demand struct {
	kinds  []kind
	outer  []column
	budget int // of rows
	nested int
}

func (g *generator) name(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

func (g *generator) statement() relation {
	d := demand{budget: mostRows, nested: pick(g.dice, 0, 1, 1, 1, 2)}
	with := ""
	if g.chance(15) {
		r := g.query(demand{kinds: g.kinds(), budget: 300, nested: d.nested / 2})
		name := g.name("cte")
		with = fmt.Sprintf("WITH %s AS %s(%s) ", name, g.choose("{;;MATERIALIZED ;NOT MATERIALIZED }"), r.text)
		r.text = name
		g.with = append(g.with, r)
	}
	for range 1 + g.IntN(4) {
		d.kinds = append(d.kinds, pick(g.dice, g.kind(), g.kind(), g.kind(), g.kind(), g.kind(), pick(g.dice, rounded, rounded, other)))
	}
	r := g.query(d)
	r.text = with + r.text
	return r
}

// kinds are those of a table that a query makes, which has a number to be joined by.
func (g *generator) kinds() []kind { return []kind{whole, g.kind(), g.kind()}[:1+g.IntN(3)] }

func (d demand) exact() bool {
	return !slices.ContainsFunc(d.kinds, func(k kind) bool { return !k.exact() })
}

func (g *generator) query(d demand) relation {
	if !d.exact() {
		return g.selection(d, false)
	}
	sorted := g.chance(30)
	var r relation
	if g.chance(15) {
		d.nested = max(d.nested-1, 0)
		left, right := g.query(d), g.query(d)
		operator := g.choose("{UNION;UNION;INTERSECT;EXCEPT}{; ALL}")
		if strings.HasPrefix(operator, "UNION") && g.chance(10) {
			right.text = "SELECT " + right.columns[len(d.kinds)-1].name + " AS " + left.columns[len(d.kinds)-1].name + " FROM (" + right.text + ")"
			operator += " BY NAME"
		}
		r = relation{text: fmt.Sprintf("(%s) %s (%s)", left.text, operator, right.text), columns: left.columns, rows: left.rows + right.rows}
	} else if r = g.selection(d, !sorted); r.ordered {
		return relation{text: r.text, columns: r.columns, rows: r.rows}
	}
	if !sorted {
		return r
	}
	keys := []string{"ALL" + g.direction()}
	if g.chance(80) {
		keys = nil
		for _, i := range g.Perm(len(r.columns)) {
			keys = append(keys, pick(g.dice, r.columns[i].name, fmt.Sprint(i+1))+g.direction())
		}
	}
	r.text += " ORDER BY " + strings.Join(keys, ", ") + g.choose("{;; LIMIT {0;1;3;10;2500}; LIMIT {2;7} OFFSET {1;5}; OFFSET 2}")
	r.ordered = true
	return r
}

// selection returns a SELECT. If it may order its rows and does, it says so.
func (g *generator) selection(d demand, mayOrder bool) relation {
	from, s := g.from(d)
	clauses := " FROM " + from + g.where(s)
	groupAll := false
	if g.chance(35) {
		var grouping string
		grouping, s = g.group(s)
		clauses += grouping
	} else if d.exact() && g.chance(5) {
		groupAll = true
	}
	input, qualify := s, ""
	if !groupAll && len(s.columns) > 0 && g.chance(25) {
		var named string
		s.extra, named = g.windows(input)
		clauses += named
		if call := s.extra(whole); call != "" && g.chance(30) {
			qualify = " QUALIFY " + call + g.choose(" {=;<=;>} {1;2}")
		}
	}
	r := relation{rows: s.rows}
	var items []string
	for i, k := range d.kinds {
		item := g.expr(k, s, g.IntN(3))
		switch {
		case groupAll && i%2 == 0:
			item = g.aggregate(k, s, "", false)
		case groupAll:
			item = g.expr(k, s.own(), 1)
		case i > 0 && !strings.Contains(strings.Join(items, ""), "SELECT") && g.chance(8):
			item = g.expr(k, scope{columns: r.columns}, 1)
		}
		r.columns = append(r.columns, column{g.name("c"), k})
		items = append(items, item+" AS "+r.columns[i].name)
	}
	distinct := ""
	switch clauses += qualify; {
	case groupAll:
		clauses += " GROUP BY ALL"
	case d.exact() && g.chance(12):
		distinct = "DISTINCT "
	case mayOrder && input.key != nil && g.chance(15):
		distinct = "DISTINCT ON (" + g.varying(input).name + ") "
		clauses, r.ordered = clauses+" ORDER BY "+g.totalOrder(input), true
	case mayOrder && input.key != nil && g.chance(10):
		clauses, r.ordered = clauses+" ORDER BY "+g.totalOrder(input)+g.choose(" LIMIT {1;4;20}"), true
	}
	r.text = "SELECT " + distinct + strings.Join(items, ", ") + clauses
	return r
}

func (g *generator) where(s scope) string {
	var conditions []string
	if len(s.outer) > 0 && g.chance(75) {
		conditions = append(conditions, g.link(s.columns, s.outer))
	}
	if g.chance(40) {
		conditions = append(conditions, "("+g.condition(s)+")")
	}
	if conditions == nil {
		return ""
	}
	return " WHERE " + strings.Join(conditions, g.choose(" {AND;AND;AND;OR} "))
}

// link compares a column of each side.
func (g *generator) link(left, right []column) string {
	for range pick(g.dice, 0, 5, 5, 5, 5, 5) {
		c := pick(g.dice, left...)
		if names := namesOf(right, c.kind); len(names) > 0 {
			return c.name + g.choose(" {=;=;=;=;=;=;<;>=;<>;IS NOT DISTINCT FROM} ") + pick(g.dice, names...)
		}
	}
	return g.expr(whole, scope{columns: left}, 1) + " = " + g.expr(pick(g.dice, whole, decimal, double), scope{columns: right}, 1)
}

// group returns GROUP BY and HAVING, and the scope after them.
func (g *generator) group(input scope) (string, scope) {
	s := scope{rows: input.rows, extra: func(k kind) string { return g.aggregate(k, input, "", false) }}
	for range g.IntN(4) {
		if key := g.varying(input); !slices.Contains(s.key, key.name) {
			s.columns, s.key = append(s.columns, key), append(s.key, key.name)
		}
	}
	keys := strings.Join(s.key, ", ")
	clause := " GROUP BY " + keys
	switch {
	case keys == "":
		clause, s.rows = " GROUP BY ()", 1
	case g.chance(25):
		clause = " GROUP BY " + pick(g.dice, "ROLLUP ("+keys+")", "CUBE ("+keys+")", fmt.Sprintf("GROUPING SETS ((%s), (%s))", keys, strings.Join(s.key[1:], ", ")))
		s.columns = append(s.columns, column{"grouping(" + keys + ")", whole})
		s.key, s.rows = append(s.key, "grouping("+keys+")"), 4*s.rows+1
	}
	if g.chance(25) {
		clause += " HAVING " + g.condition(s)
	}
	return clause, s
}

func (g *generator) from(d demand) (string, scope) {
	from, s := g.table(d, nil)
	for joins := pick(g.dice, 0, 0, 0, 1, 1, 1, 2, 3); joins > 0; joins-- {
		join := pick(g.dice, "", "", "", "LEFT", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI", "CROSS", ",")
		if join == "," && joins > 1 || len(d.outer) > 0 && (join == "RIGHT" || join == "FULL") && g.chance(70) {
			join = "" // a comma would hide the tables before it from a later ON
		}
		rest := d
		rest.budget = d.budget / max(s.rows, 1)
		var lateral []column
		if join != "RIGHT" && join != "FULL" && join != "SEMI" && join != "ANTI" && join != "LEFT" {
			lateral = s.columns
		}
		byID := len(s.key) == 1 && join != "CROSS" && join != "," && g.chance(20)
		if byID {
			rest.budget, rest.nested = d.budget, 0
		}
		table, right := g.table(rest, lateral)
		both := scope{columns: slices.Concat(s.columns, right.columns), rows: (s.rows + 1) * (right.rows + 1)}
		if s.key != nil && right.key != nil {
			both.key = slices.Concat(s.key, right.key)
		}
		on := " ON " + g.link(s.columns, right.columns)
		switch {
		case byID:
			on, both.rows = " ON "+s.key[0]+" = "+pick(g.dice, namesOf(right.columns, whole)...), s.rows+right.rows
		case len(s.key) == 1 && len(right.key) == 1 && !strings.Contains(from, "JOIN") && g.chance(20):
			shared := pick(g.dice, tableColumns[:len(tableColumns)-1]...)
			on = " USING (" + shared.name + g.choose("{;;, b})")
			if joins == 1 && d.nested == 0 && d.outer == nil && join != "," && join != "CROSS" {
				both.columns = append(both.columns, column{"(" + shared.name + ")", shared.kind})
			}
		case g.chance(10):
			on = " ON " + g.condition(both)
		}
		if strings.HasPrefix(on, " ON") && g.chance(35) {
			on += " AND (" + pick(g.dice, g.link(s.columns, right.columns), g.condition(both)) + ")"
		}
		switch join {
		case ",":
			from += ", " + table
		case "CROSS":
			from += " CROSS JOIN " + table
		default:
			from += " " + join + " JOIN " + table + on
		}
		if join != "SEMI" && join != "ANTI" {
			s = both
		}
	}
	s.outer = d.outer
	if s.rows <= d.budget {
		s.nested = d.nested
	}
	s.budget = d.budget / max(s.rows, 1)
	return from, s
}

// table returns an item of FROM, which may read the lateral columns.
func (g *generator) table(d demand, lateral []column) (string, scope) {
	alias := g.name("x")
	var r relation
	var key []string
	switch texts := namesOf(lateral, text); {
	case len(g.with) > 0 && g.with[0].rows <= d.budget && g.chance(50):
		r = g.with[0]
	case d.nested > 0 && g.chance(25):
		if g.chance(75) {
			lateral = nil
		}
		r = g.query(demand{g.kinds(), slices.Concat(d.outer, lateral), d.budget, d.nested - 1})
		r.text = "(" + r.text + ")"
	case g.chance(4):
		r = relation{text: g.choose("range({0;3;-2, 9, 2})"), columns: []column{{"range", whole}}, rows: 6}
	case g.chance(5):
		k := g.kind()
		row := func() string { return "(" + g.leaf(whole, scope{}) + ", " + g.leaf(k, scope{}) + ")" }
		r = relation{text: "(VALUES " + row() + ", " + row() + ", " + row() + ")", columns: []column{{"col0", whole}, {"col1", k}}, rows: 3}
	case len(texts) > 0 && g.chance(5):
		list := "string_split(" + pick(g.dice, texts...) + ", ' ')"
		r = relation{text: "(SELECT unnest(" + list + ") AS word, length(word) AS size)", columns: []column{{"word", text}, {"size", whole}}, rows: 9}
	default:
		t := g.tables[pick(g.dice, 0, 1, 1, 2, 2, 2, 3, 3, 3)]
		for i := len(g.tables) - 1; t.rows > d.budget && i >= 0; i-- {
			t = g.tables[i]
		}
		r, key = relation{text: t.name, columns: tableColumns, rows: t.rows}, []string{alias + ".id"}
		if g.chance(5) {
			r.text = g.choose("(SELECT * {REPLACE (v + 1 AS v);EXCLUDE (k), v % 3 AS k;EXCLUDE (k, v), id // 2 AS k, k + 1 AS v} FROM ") + t.name + ")"
		}
	}
	s := scope{key: key, rows: r.rows}
	for _, c := range r.columns {
		s.columns = append(s.columns, column{alias + "." + c.name, c.kind})
	}
	return r.text + " " + alias, s
}

// subquery returns an expression with a query in it, which may read the columns of s.
func (g *generator) subquery(k kind, s scope) string {
	d := demand{kinds: []kind{k}, budget: s.budget, nested: s.nested - 1}
	if g.chance(70) {
		d.outer = slices.Concat(s.columns, s.outer)
	}
	switch {
	case k == boolean && g.chance(35):
		d.kinds[0] = g.kind()
		return g.choose("({;NOT} EXISTS (") + g.query(d).text + "))"
	case k == boolean && g.chance(85):
		d.kinds[0] = g.kind()
		return "(" + g.expr(d.kinds[0], s.own(), 1) + g.choose(" {IN;IN;NOT IN;NOT IN;{=;<>;<;>=} {ANY;ALL}} (") + g.query(d).text + "))"
	case g.chance(30):
		return "(FROM (" + g.query(d).text + ") ORDER BY 1" + g.direction() + " LIMIT 1)"
	}
	from, inner := g.from(d)
	return "(SELECT " + g.aggregate(k, inner, "", false) + " FROM " + from + g.where(inner) + ")"
}
