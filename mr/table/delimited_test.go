package table_test

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mrbatch/mrbatch/mr/table"
)

func flags(args ...string) []string { return args }
func lenient(t *table.Table)        { t.Lenient = true }
func usual(t *table.Table)          { t.Usual = []string{"user", "item", "time"} }

func TestDelimiters(t *testing.T) {
	check(t, []example{
		{name: "comma", file: "a,b\n1,2\n3,4", columns: "b,a", rows: "2|1/4|3/"},
		{name: "tab has no quoting", file: "a\tb\n\"x\t\"y\"\r\n", columns: "a,b", rows: `"x|"y"/`, warning: "give --quote"},
		{name: "bar", file: "a|b\n1,5|2\n", columns: "a", rows: "1,5/"},
		{name: "semicolon", file: "a;b\r\nx;1,5\r\ny;2,5\r\n", columns: "b", rows: "1,5/2,5/"},
		{name: "tab wins a tie", file: "a,b\tc\nd,e\tf\n", columns: "1", rows: "a,b/d,e/"},
		{name: "another tie", file: "a;1,5\nb;2,5\n", columns: "1", err: "choose with --delimiter"},
		{name: "chosen", file: "a;1,5\nb;2,5\n", columns: "2", flags: flags("--delimiter", ";"), rows: "1,5/2,5/"},
		{name: "control character", file: "a\x01b\n", columns: "2", flags: flags("--delimiter", `\x01`), rows: "b/"},
		{name: "quoted tabs", file: "\"a\tb\"\tc\n", columns: "1", flags: flags("--input-format=csv", "--delimiter=tab"), rows: "a\tb/"},
		{name: "delimiters in quotes do not vote", file: "k,\"a;b\nc;d\ne;f\"\n", columns: "1", rows: "k/"},
		{name: "one column", file: "name\nAnn Lee\n\"Bo\"\n\"\"\n", columns: "name", rows: "Ann Lee/Bo//"},
		{name: "one column, and a late comma", file: strings.Repeat("a\n", 40000) + "b,c\n", columns: "1", flags: flags("--where=1!=a"), rows: "b,c/"},
		{name: "sep line", file: "sep=;\r\na;b,c\r\n1;2,3\r\n", columns: "a", rows: "1/"},
		{name: "typed with spaces", file: "a, b\nx, \"y, z\"\nv, w\nt,\"u\"\n", columns: "b", rows: "y, z/w/u/"},
		{name: "a space is data otherwise", file: "a,b\nx, y\n", columns: "b", rows: " y/"},
		{name: "doubled CR", file: "a,b\r\r\n1,2\r\r\n", columns: "b", rows: "2/"},
		{name: "blank file", file: " \n\r\n", columns: "a"},
		{name: "empty file", columns: "a"},
	})
}

func TestQuotes(t *testing.T) {
	long := strings.Repeat("x;\n", 70000)
	check(t, []example{
		{name: "line break", file: "team,note\n" + strings.Repeat("red,\"first\nblue,second\"\n", 5), columns: "team", rows: strings.Repeat("red/", 5)},
		{name: "inside a bare field", file: "item,size\npipe,5\" wide\nbolt,2\n", columns: "item,size", rows: `pipe|5" wide/bolt|2/`},
		{name: "doubled", file: "a,b\r\n\"\"\"\",\"x\"\"y\r\nz\"\r\n", columns: "a,b", rows: "\"|x\"y\r\nz/"},
		{name: "long field", file: "a,b\n\"" + long + "\",1\n", columns: "a,b", rows: long + "|1/"},
		{name: "long first row", file: "k,\"" + long + "\",1\nl,m,2\n", columns: "3", rows: "1/2/"},
		{name: "never closes", file: "a,b\n1,2\n\"3\n\",\"4\n5,6\n", columns: "a", err: "file1:4: a quote opens a field here and never closes"},
		{name: "never closes in the header", file: "a,\"b\n1,2\n", columns: "a", err: "a quote opens on line 1"},
		{name: "wider below its first rows", file: strings.Repeat("1,2\n", 50) + strings.Repeat("1,2,3\n", 60), columns: "1", rows: strings.Repeat("1/", 110)},
		{name: "cut off", file: "a,b\n1,2\n3,\"4", columns: "a", rows: "1/", bad: "3: a quote opens a field and never closes"},
		{name: "closed by the next one", file: "a,b\n1,\"x\n2,\"y\"\n3,z\n", columns: "a", rows: "3/", bad: "2: a quote opens a field, but text follows the quote that closes it (the row takes in 2 lines)"},
		{name: "space after", file: "a,b\n\"x\" ,\"y\" \n", columns: "a,b", rows: "x|y/"},
	})
}

func TestHeaders(t *testing.T) {
	check(t, []example{
		{name: "case and spaces", file: " Shop ,QTY\nn,2\n", columns: "shop,qty", rows: "n|2/"},
		{name: "exact first", file: "A,a\n1,2\n", columns: "a", rows: "2/"},
		{name: "name and position", file: "a,b\n1,2\n", columns: "a,2", rows: "1|2/"},
		{name: "a year as a name", file: "shop,2024\nn,7\n", columns: "shop,2024", rows: "n|7/"},
		{name: "a colon in a name", file: "dc:title,b\nx,1\n", columns: "dc:title", rows: "x/"},
		{name: "twice", file: "a,a\n1,2\n", columns: "a", rows: "1/", warning: "several columns"},
		{name: "title", file: "Stock export,2024-03-01\nshop,item,qty\nn,nail,2\n", columns: "shop", rows: "n/", warning: "skipped the title row above the header on line 2"},
		{name: "padded titles", file: "Stock,,\n,,\nby,Ann,\nshop,item,qty\nn,nail,2\n", columns: "qty", rows: "2/", warning: "skipped 2 title rows"},
		{name: "title like a name", file: "Sales\nshop,sales\nn,2\n", columns: "sales", rows: "2/", warning: "title row"},
		{name: "title and --header", file: "Stock\nshop,qty\nn,2\n", columns: "2", flags: flags("--header"), rows: "2/", warning: "title row"},
		{name: "a value is no name", file: "shop,qty\nnorth,2\n", columns: "north", err: `no column "north"; the columns are shop, qty`},
		{name: "unknown", file: "Title\nshop,price\nn,2\n", columns: "shop,pirce", err: `no column "pirce" (did you mean "price"?); the columns are shop, price`},
		{name: "no header to name", file: "n,2\n", columns: "shop", err: "give positions"},
		{name: "position too high", file: "a,b\n", columns: "3", err: "no column 3: its rows have 2 fields"},
		{name: "position 0", file: "a,b\n", columns: "0", err: "numbered from 1"},
		{name: "looks like one", file: "shop,qty\nn,2\n", columns: "1", rows: "shop/n/", warning: "line 1 looks like a header"},
		{name: "settled", file: "shop,qty\nn,2\n", columns: "1", flags: flags("--no-header"), rows: "shop/n/"},
		{name: "names need one", file: "shop,qty\n", columns: "shop", flags: flags("--no-header"), err: "--no-header"},
		{name: "empty rows hide it", file: strings.Repeat(",\n", 40000) + "a,b\n1,2\n", columns: "b", err: "first rows are all empty"},
		{name: "only a header", file: "shop,qty", columns: "shop"},
		{name: "repeated", file: "a,b\n1,2\na,b\n", columns: "a", rows: "1/a/", warning: "repeats the header"},
		{name: "files differ", file: "a,b\n1,2", second: "B\tc\tA\n4\tx\t3\n", columns: "a,b", rows: "1|2/3|4/"},
		{name: "a position is the first file's name", file: "a,b\n1,2\n", second: "B,a\n4,3\n", columns: "a,2", rows: "1|2/3|4/"},
		{name: "only positions", file: "a,b\n1,2\n", second: "b,a\n4,3\n", columns: "1", flags: flags("--header"), rows: "1/3/"},
		{name: "the position of a repeated name", file: "a,a,b\n1,2,x\n", second: "b,a,a\ny,3,4\n", columns: "b,2", rows: "x|2/y|4/"},
		{name: "a position, then JSON", file: "a,b\n1,2\n", second: `{"b":4,"a":3}`, columns: "a,2", rows: "1|2/3|4/"},
		{name: "a position, then a log", file: "status,b\n1,2\n", second: request, columns: "1", flags: flags("--header"), rows: "1/200/"},
		{name: "a file lacks a position's name", file: "a,b\n1,2\n", second: "a,c\n3,4\n", columns: "a,2", err: `file2: no column "b"`},
		{name: "a position that is also a name", file: "name,1,2,3\nx,7,8,9\n", columns: "name,2", rows: "x|7/", warning: `taking 2 for a position, the column named "1"; the one named "2" is column 3`},
		{name: "position and name agree", file: "name,2\nx,7\n", columns: "name,2", rows: "x|7/"},
		{name: "only years as names", file: "2023,2024\n1,2\n", columns: "2024", err: "give --header"},
		{name: "years and --header", file: "2023,2024\n1,2\n", columns: "2024", flags: flags("--header"), rows: "2/"},
		{name: "a file lacks one", file: "a,b\n1,2\n", second: "a,c\n3,4\n", columns: "b", err: `file2: no column "b"`},
		{name: "usual, no header", file: "u,i,5\n", columns: "user,time", adjust: usual, rows: "u|5/"},
		{name: "usual, reordered", file: "Time,User\n5,u\n", columns: "user,time", adjust: usual, rows: "u|5/"},
		{name: "usual, longer names", file: "user_id,item_id,timestamp\nu,i,5\n", columns: "user,time", adjust: usual, rows: "u|5/"},
		{name: "usual, other names", file: "who,what,time\nu,i,5\n", columns: "user,time", adjust: usual, rows: "u|5/", warning: `reading column 1, "who"`},
		{name: "usual, a bad first row", file: "u,i,oops\nv,i,5\n", columns: "user", adjust: usual, rows: "u/v/"},
	})
}

func TestRowWidths(t *testing.T) {
	check(t, []example{
		{name: "too wide", file: "name,age\nLee, Ann,31\nBo,40\n", columns: "age", rows: "40/", bad: "2: too many fields: 3, where the table has 2"},
		{name: "too wide, lossless", file: "name,age\nLee, Ann,31\nBo,40\n", columns: "age", adjust: func(t *table.Table) { t.Lossless = true }, err: "file1:2: too many fields: 3, where the table has 2; to set such rows aside and go on, give --rejects"},
		{name: "too wide, no header", file: "a,1\nb,c,2\nd,3\n", columns: "1", rows: "a/d/", bad: "2: too many"},
		{name: "empty extras", file: "a,b\n1,2,,\"\", \n", columns: "b", rows: "2/"},
		{name: "short", file: "a,b\n1\n2,3\n", columns: "b", rows: "3/", bad: "2: too few fields"},
		{name: "short, but long enough", file: "a,b\n1\n2,3\n", columns: "a", rows: "1/2/"},
		{name: "short, lenient", file: "a,b\n1\n,\n2,3\n", columns: "a,b", adjust: lenient, rows: "1|/|/2|3/"},
		{name: "blank lines", file: "\na,b\n\r\n  \n1,2\n\n", columns: "b", rows: "2/"},
		{name: "bare delimiters", file: "a,b\n1,2\n,\n,\n", columns: "b", rows: "2/", warning: "nothing but delimiters"},
		{name: "total", file: "a,b\nx,2\n\"Total:\",2\n\n", columns: "b", rows: "2/2/", warning: "a row labelled Total is read as data"},
		{name: "day numbers", file: "a,b\nx,45352\ny,\n", columns: "b:day", rows: "1970-01-01//", warning: "spreadsheet's day number"},
		{name: "all bad", file: "a,b\n1,2,3\n\n", columns: "b", err: "every record is bad"},
	})
}

func allFields(row *table.Row) string {
	fields, whole := row.Fields()
	return fmt.Sprintf("%q %v", fields, whole)
}

// What the standard library writes is read back, wherever the splits fall.
func TestCSVAtAnySplit(t *testing.T) {
	field := rapid.StringOfN(rapid.SampledFrom([]rune("ab\",\n é")), 0, 6, -1)
	rapid.Check(t, func(r *rapid.T) {
		width := rapid.IntRange(2, 4).Draw(r, "width")
		rows := rapid.SliceOfN(rapid.SliceOfN(field, width, width), 0, 8).Draw(r, "rows")
		var text bytes.Buffer
		w := csv.NewWriter(&text)
		if err := w.WriteAll(append([][]string{[]string{"c1", "c2", "c3", "c4"}[:width]}, rows...)); err != nil {
			r.Fatal(err)
		}
		want := ""
		for _, row := range rows {
			want += fmt.Sprintf("%q true/", row)
		}
		tab := &table.Table{Columns: []string{"c1"}, Lenient: true}
		got := read(tab, rapid.Int64Range(1, 40).Draw(r, "split"), allFields, text.String())
		if got != (reading{rows: want}) {
			r.Fatalf("read %q as %+v, want %s", text.String(), got, want)
		}
	})
}
