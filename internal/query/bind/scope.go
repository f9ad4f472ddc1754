package bind

import (
	"slices"
	"strings"

	"github.com/sqlc-dev/darkwing/ast"

	"github.com/mrbatch/mrbatch/internal/query/expr"
	"github.com/mrbatch/mrbatch/internal/query/plan"
	"github.com/mrbatch/mrbatch/internal/query/types"
)

// A column is a name that a FROM clause brings into scope.
type column struct {
	table, name string
	value       *expr.Expr
	hidden      bool // left out of *
	// merged marks an input of USING, which only its table's name reaches.
	merged bool
}

func relationColumns(r relation, table string) []column {
	columns := make([]column, len(r.names))
	for i, c := range r.node.Columns() {
		columns[i] = column{table: table, name: r.names[i], value: expr.Column(c.ID, c.Type, r.names[i])}
	}
	return columns
}

// find returns the column with a name, or nil. table may be empty.
func (b *binder) find(columns []column, table, name string, at ast.Node) *column {
	var found []*column
	for i := range columns {
		c := &columns[i]
		if strings.EqualFold(c.name, name) && (table == "" && !c.merged || table != "" && strings.EqualFold(c.table, table)) {
			found = append(found, c)
		}
	}
	// A real column hides a filename, and in one table the exact case decides.
	if slices.ContainsFunc(found, func(c *column) bool { return !c.hidden }) {
		found = slices.DeleteFunc(found, func(c *column) bool { return c.hidden })
	}
	if len(found) > 1 && found[0].table == found[len(found)-1].table && slices.ContainsFunc(found, func(c *column) bool { return c.name == name }) {
		found = slices.DeleteFunc(found, func(c *column) bool { return c.name != name })
	}
	switch {
	case len(found) == 0:
		return nil
	case len(found) > 1 && (found[0].table == found[1].table || found[0].table == "" || found[1].table == ""):
		b.fail(at, "the column %s is ambiguous; give the tables different names with AS", quoteName(name))
	case len(found) > 1:
		b.fail(at, "the column %s is ambiguous; write %s", quoteName(name), joinWith(found, " or ", func(c *column) string {
			return quoteName(c.table) + "." + quoteName(c.name)
		}))
	}
	return found[0]
}

// columnRef resolves a dotted name in the nearest block that knows it. What
// follows the column's name is a path of fields.
func (k *block) columnRef(ref *ast.ColumnRefExpression) *expr.Expr {
	for scope := k; scope != nil; scope = scope.outer.block {
		value, fields := scope.resolve(ref)
		if value == nil {
			continue
		}
		if value.Op == expr.OpColumn {
			value = expr.Column(value.Column, value.Type, value.Name)
			k.places[value] = ref
		}
		for _, field := range fields {
			value = k.field(value, field, ref)
		}
		return value
	}
	name := strings.ToLower(ref.ColumnNames[0])
	if len(ref.ColumnNames) == 1 && slices.Contains([]string{"current_date", "current_time", "current_timestamp", "localtime", "localtimestamp"}, name) {
		return k.call(name, ref)
	}
	k.unknownColumn(ref)
	return nil
}

func (k *block) resolve(ref *ast.ColumnRefExpression) (value *expr.Expr, fields []string) {
	parts := ref.ColumnNames
	if len(parts) > 1 {
		if c := k.find(k.columns, parts[0], parts[1], ref); c != nil {
			return c.value, parts[2:]
		}
	}
	c, alias := k.find(k.columns, "", parts[0], ref), k.alias(parts[0])
	switch {
	case c != nil && (alias == nil || !k.inHaving || k.group(c.value) >= 0):
		return c.value, parts[1:]
	case alias != nil:
		value := k.bindItem(alias)
		if expr.Volatile(value) {
			k.fail(ref, "%s changes each time it is computed, so it cannot be reused here; compute it in a subquery", quoteName(parts[0]))
		}
		return value, parts[1:]
	case len(parts) == 1:
		return k.wholeRow(ref), nil
	}
	return nil, nil
}

// alias returns the item of the select list with an alias, unless it is being bound.
func (k *block) alias(name string) *item {
	for _, it := range slices.Backward(k.items) {
		if it.aliased && !it.binding && strings.EqualFold(it.name, name) {
			return it
		}
	}
	return nil
}

// wholeRow returns a table's row as a struct, or nil if ref names no table.
func (k *block) wholeRow(ref *ast.ColumnRefExpression) *expr.Expr {
	var names []string
	var values []*expr.Expr
	for _, c := range k.columns {
		if !c.hidden && strings.EqualFold(c.table, ref.ColumnNames[0]) {
			names, values = append(names, c.name), append(values, c.value)
		}
	}
	if names == nil {
		return nil
	}
	row, err := expr.Struct(names, values)
	k.check(err, ref)
	return row
}

func (k *block) field(value *expr.Expr, name string, at ast.Node) *expr.Expr {
	switch {
	case value.Type.Kind == types.Struct && value.Type.FieldIndex(name) < 0:
		var known []string
		for _, f := range value.Type.Fields {
			known = append(known, f.Name)
		}
		k.fail(at, "%s has no field %s%s", value, quoteName(name), didYouMean(name, known))
	case value.Type.Kind != types.Struct && value.Type.Kind != types.Map && value.Type.Kind != types.JSON:
		k.fail(at, "%s has no field %s: it is %s, not a struct or JSON", value, quoteName(name), value.Type)
	}
	return k.call("struct_extract", at, value, expr.Literal(types.TextValue(name)))
}

func (k *block) unknownColumn(ref *ast.ColumnRefExpression) {
	parts := ref.ColumnNames
	var tables, names []string
	for scope := k; scope != nil; scope = scope.outer.block {
		for _, c := range scope.columns {
			tables = append(tables, c.table)
			if len(parts) == 1 && !c.merged || len(parts) > 1 && strings.EqualFold(c.table, parts[0]) {
				names = append(names, c.name)
			}
		}
		for _, it := range scope.items {
			if it.aliased && !it.binding && len(parts) == 1 {
				names = append(names, it.name)
			}
		}
	}
	if len(parts) > 1 && names == nil {
		k.fail(ref, "there is no table or column %s here%s", quoteName(parts[0]), didYouMean(parts[0], tables))
	}
	name := parts[min(1, len(parts)-1)]
	hint := didYouMean(name, names)
	if hint == "" && len(names) > 0 {
		const most = 12
		hint = "; the columns are " + joinWith(names[:min(most, len(names))], ", ", quoteName)
		if len(names) > most {
			hint += "..."
		}
	}
	if len(parts) == 1 && strings.HasPrefix(k.written(ref), `"`) {
		hint += " (text goes in single quotes)"
	}
	k.fail(ref, "there is no column %s%s", joinWith(parts[:min(2, len(parts))], ".", quoteName), hint)
}

// star returns the items that * or t.* stands for.
func (k *block) star(star *ast.StarExpression) []*item {
	k.refuseIf(star.Columns || star.Expr != nil, star, "COLUMNS")
	k.refuseIf(star.Alias != "", star, "an alias for *")
	columns := k.starColumns(star)
	names := make([]string, len(columns))
	items := make([]*item, len(columns))
	for i, c := range columns {
		names[i], items[i] = c.name, &item{name: c.name, at: star, bound: c.value}
	}
	// each changes the items that a name in EXCLUDE, REPLACE or RENAME means.
	each := func(path []string, change func(*item)) {
		name, found := path[len(path)-1], false
		for i, c := range columns {
			if strings.EqualFold(c.name, name) && (len(path) == 1 || len(path) == 2 && strings.EqualFold(c.table, path[0])) {
				change(items[i])
				found = true
			}
		}
		if !found {
			k.fail(star, "* has no column %s%s", joinWith(path, ".", quoteName), didYouMean(name, names))
		}
	}
	excluded := map[*item]bool{}
	for _, name := range star.ExcludeList {
		each([]string{name}, func(it *item) { excluded[it] = true })
	}
	for _, name := range star.QualifiedExcludeList {
		each(name.Path, func(it *item) { excluded[it] = true })
	}
	for _, r := range star.ReplaceList {
		each([]string{r.Key}, func(it *item) { *it = item{name: r.Key, at: r.Expr, source: r.Expr, aliased: true} })
	}
	for _, r := range star.RenameList {
		each(r.Key.Path, func(it *item) { it.name, it.aliased = r.Name, true })
	}
	return slices.DeleteFunc(items, func(it *item) bool { return excluded[it] })
}

func (k *block) starColumns(star *ast.StarExpression) []column {
	name := star.RelationName
	columns := slices.DeleteFunc(slices.Clone(k.columns), func(c column) bool {
		return c.hidden || name == "" && c.merged || name != "" && !strings.EqualFold(c.table, name)
	})
	if len(columns) > 0 {
		return columns
	}
	if name == "" {
		k.fail(star, "* needs a FROM clause with columns")
	}
	if c := k.find(k.columns, "", name, star); c != nil && c.value.Type.Kind == types.Struct {
		return k.fields(c.value, star)
	}
	var tables []string
	for _, c := range k.columns {
		tables = append(tables, c.table)
	}
	k.fail(star, "there is no table or struct %s here%s", quoteName(name), didYouMean(name, tables))
	return nil
}

func (k *block) fields(value *expr.Expr, at ast.Node) []column {
	k.refuseIf(value.Type.Unnamed(), at, "spreading a struct without names")
	var columns []column
	for _, f := range value.Type.Fields {
		columns = append(columns, column{name: f.Name, value: k.field(value, f.Name, at)})
	}
	return columns
}

// enter makes node, with these names, the input of the block.
func (k *block) enter(columns []column, node plan.Node) {
	k.columns, k.node = columns, node
	for _, c := range node.Columns() {
		k.owners[c.ID] = k
	}
}
