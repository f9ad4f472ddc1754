package sql_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// A kind is a family of types. Its letter stands for an expression in a template.
type kind byte

const (
	whole   kind = 'i'
	decimal kind = 'n'
	double  kind = 'f' // a multiple of a small power of two, so that sums are exact in any order
	text    kind = 's'
	date    kind = 'd'
	moment  kind = 't'
	boolean kind = 'b'

	// These appear only in the result, and nothing is sorted or grouped by them.
	rounded kind = 'r' // a DOUBLE whose last digits depend on the method
	other   kind = 'o' // lists, structs, intervals and JSON
)

var (
	// Kinds are drawn from this, so the likelier ones repeat.
	exactKinds = []kind{whole, whole, whole, whole, decimal, decimal, double, text, text, text, date, moment, boolean}
	typeNames  = map[kind]string{
		whole: "BIGINT", decimal: "DECIMAL(18,2)", double: "DOUBLE", text: "VARCHAR", date: "DATE", moment: "TIMESTAMP", boolean: "BOOLEAN",
	}
	// Every table has these columns. The first is unique and never NULL.
	tableColumns = []column{{"id", whole}, {"k", whole}, {"v", whole}, {"n", decimal}, {"f", double}, {"s", text}, {"d", date}, {"t", moment}, {"b", boolean}}
	words        = []string{"a", "b", "ab", "Ab", "abc", "b a", "a,b", "é", "12", "", "a text of more than twelve bytes", "a text of more than twelve bytes too", `5% "x"`}
)

// A column is how to refer to a value, and its kind.
type column struct {
	name string
	kind kind
}

// dice make the random choices.
type dice struct{ *rand.Rand }

func (d dice) chance(percent int) bool { return d.IntN(100) < percent }

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

// value returns the text of one of about spread values.
func (d dice) value(k kind, spread int) string {
	n := d.IntN(spread)
	switch k {
	case whole:
		return fmt.Sprint(n - 2)
	case decimal:
		return fmt.Sprintf("%.2f", float64(n-2)*pick(d, 1, 1, 0.35))
	case double:
		return fmt.Sprintf("%.2fe0", float64(n-3)/4)
	case text:
		if n >= 40 {
			return fmt.Sprint(pick(d, words...), n)
		}
		return pick(d, words...)
	case date:
		return fmt.Sprintf("%d-%s", 2023+n/6%50, pick(d, "01-01", "01-31", "02-28", "03-01", "07-15", "12-31"))
	case moment:
		return d.value(date, spread) + pick(d, " 00:00:00", " 12:30:00", " 23:59:59", " 06:07:08.25")
	}
	return pick(d, "true", "false")
}

// A randomTable is a CSV file with tableColumns.
type randomTable struct {
	name, csv string
	rows      int
}

// tables returns a tiny table, which is often empty, and then three others. The last may be large.
func (d dice) tables() []randomTable {
	var tables []randomTable
	for i, rows := range []int{d.IntN(4), 4 + d.IntN(8), 10 + d.IntN(30), pick(d, 60, 200, 2100+d.IntN(3000))} {
		tables = append(tables, randomTable{fmt.Sprint("t", i), d.csv(rows), rows})
	}
	return tables
}

func (d dice) csv(rows int) string {
	lines := make([][]string, rows+1)
	for i, c := range tableColumns {
		lines[0] = append(lines[0], c.name)
		spread, nulls, hot := pick(d, 5, 8, 8+rows), pick(d, 0, 10, 10, 30, 80), pick(d, 0, 0, 70)
		common := d.value(c.kind, 5)
		for row, id := range d.Perm(rows) {
			cell := d.value(c.kind, spread)
			if d.chance(hot) {
				cell = common
			}
			switch {
			case i == 0:
				cell = fmt.Sprint(id)
			case d.chance(nulls):
				cell = ""
			case c.kind == text:
				cell = `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
			}
			lines[row+1] = append(lines[row+1], cell)
		}
	}
	var out strings.Builder
	for _, cells := range lines {
		out.WriteString(strings.Join(cells, ",") + "\n")
	}
	return out.String()
}

// typedSource reads a table's file with its types stated, in words that both programs know.
func typedSource(path string) string {
	var columns []string
	for _, c := range tableColumns {
		columns = append(columns, fmt.Sprintf("%s: '%s'", c.name, typeNames[c.kind]))
	}
	return fmt.Sprintf("read_csv('%s', header = true, columns = {%s}", path, strings.Join(columns, ", "))
}
