package table_test

import (
	"fmt"
	"testing"

	"github.com/mrbatch/mrbatch/mr/table"
)

func TestCopying(t *testing.T) {
	plain := func(row *table.Row) string { return fmt.Sprint(row.Plain()) }
	lenient := func(tab *table.Table) { tab.Lenient = true }
	var first func() *table.Layout
	check(t, []example{
		{name: "plain CSV", file: "a,b\n1,2\n\"1\",2\n1\n1,2,\n1,2\r\n", columns: "a", adjust: lenient, show: plain, rows: "true/false/false/false/true/"},
		{name: "quotes are plain in TSV", flags: flags("--quote=none"), file: "a\tb\n\"1\t2\n", columns: "a", show: plain, rows: "true/"},
		{name: "padding is not", file: "a, b\n1, 2\n", columns: "a", show: plain, rows: "false/"},
		{name: "nor is JSON", file: `{"a":1}`, columns: "a", show: plain, rows: "false/"},
		{
			name: "JSON as written", columns: "a.b", rows: `"5"/5/[1, 2]//2/`,
			file: `{"a":{"b":"5"}}` + "\n" + `{"a.b":5}` + "\n" + `{"\u0061": {"b": [1, 2]}}` + "\n" + `{"a":7,"ab":1}` + "\n" + `{"a":{"b":1,"b":2}}`,
			show: func(row *table.Row) string { return string(row.JSON(0)) },
		},
		{
			name: "syntax", file: "a,b\n1,2\n", second: "a, b\n1, 2\n", columns: "a", rows: "true/false/",
			adjust: func(tab *table.Table) { first = tab.First },
			show:   func(row *table.Row) string { return fmt.Sprint(row.Layout().SameSyntax(first())) },
		},
	})
}
