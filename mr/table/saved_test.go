package table_test

import (
	"strings"
	"testing"

	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/table"
)

// These are tables as spreadsheets, databases and scripts save them.

func TestQuotedTSV(t *testing.T) {
	late := "k\tv\n" + strings.Repeat("a\t1\n", 20000) + "\"Lee, Bo\"\t2\n"
	check(t, []example{
		{name: "Excel", file: "shop\tprice\r\n\"Lee, Bo\"\t1\r\n", columns: "shop", rows: "Lee, Bo/"},
		{name: "line break", file: "team\tnote\nred\t\"first\nalso\"\n", columns: "team,note", rows: "red|first\nalso/"},
		{name: "doubled", file: "a\tb\n\"5\"\" pipe\"\t1\n", columns: "a", rows: `5" pipe/`},
		{name: "every field", file: "\"a\"\t\"b\"\n\"x\"\t\"1\"\n", columns: "a,b", rows: "x|1/"},
		{name: "a whole column", file: "a\tb\n\"x\"\t1\n\"y\"\t2\n", columns: "a", rows: "x/y/"},
		{name: "needless", file: "a\tb\n\"x\"\t1\ny\t2\n", columns: "a", rows: `"x"/y/`, warning: "give --quote"},
		{name: "ditto marks", file: "a\tb\nx\t1\n\"\t2\n\"\t3\n", columns: "b", rows: "1/2/3/", warning: "give --quote"},
		{name: "inches", file: "a\tb\n5\" pipe\t1\n\"So\" he said\t2\n", columns: "a", rows: `5" pipe/"So" he said/`},
		{name: "late", file: late, columns: "k", flags: flags("--where=v=2"), rows: `"Lee, Bo"/`, warning: "give --quote"},
		{name: "late, chosen", file: late, columns: "k", flags: flags("--where=v=2", `--quote="`), rows: "Lee, Bo/"},
		{name: "none", file: "a\tb\n\"x, y\"\t1\n", columns: "a", flags: flags("--quote=none"), rows: `"x, y"/`},
		{name: "none in CSV", file: "a,b\n\"x,1\n", columns: "a", flags: flags("--quote=none"), rows: `"x/`},
		{name: "single", file: "'a','b'\n'x;y;z','it''s\n\"'\n", columns: "a,b", flags: flags("--quote='"), rows: "x;y;z|it's\n\"/"},
		{name: "single, told", file: "'x','1'\n", columns: "1", rows: "'x'/", warning: `--quote "'"`},
	})
}

func TestEscapes(t *testing.T) {
	const mysql = "id,name\n1,\"pipe 6\\\", bent\"\n2,bolt\n"
	check(t, []example{
		{name: "chosen", file: mysql, columns: "name", flags: flags(`--escape=\`), rows: `pipe 6", bent/bolt/`},
		{name: "told", file: mysql, columns: "name", rows: "bolt/", bad: `2: too many fields: 3, where the table has 2; if a backslash escapes the next character, give --escape '\'`, warning: "--escape"},
		{name: "never closes", file: "a,b\n1,\"6\\\"\"\n2,x\n", columns: "a", err: "--escape"},
		{name: "tabs", file: "a\tb\nx\\\ty\\\nz\t\\N\nv\\tw\t\\\\\n", columns: "a,b", flags: flags(`--escape=\`), rows: "x\ty\nz|\\N/v\tw|\\/"},
		{name: "a Windows path", file: "a,b\n\"C:\\dir\\\",1\n", columns: "a", rows: `C:\dir\/`},
		{name: "the quote itself", file: "a,b\n\"x\"\"y\",1\n", columns: "a", flags: flags(`--escape="`), rows: `x"y/`},
		{name: "the delimiter", file: "a,b\n", columns: "a", flags: flags("--escape=,", "--delimiter=,"), err: "cannot be both"},
	})
}

func TestLinesAboveTheTable(t *testing.T) {
	const skipped = "for opening with #"
	vcf := func(lines int) string {
		return strings.Repeat("##INFO=<ID=DP,Number=1,Description=\"a, b\">\n", lines) + "#CHROM\tPOS\nchr1\t5\n"
	}
	check(t, []example{
		{name: "comment", file: "# export, March, draft\nshop,qty\nnorth,2\n", columns: "shop", rows: "north/", warning: "skipped 1 line at its start"},
		{name: "comment with a name", file: "# shop, qty\n\n#by,\"me\nshop;qty\nnorth;2\n", columns: "qty", rows: "2/", warning: skipped},
		{name: "comment above data", file: "# a, b\nnorth,2\n", columns: "1", rows: "north/", warning: skipped},
		{name: "VCF", file: vcf(25), columns: "CHROM,POS", rows: "chr1|5/", warning: "skipped 25 lines"},
		{name: "long VCF", file: vcf(4000), columns: "#CHROM", rows: "chr1/", warning: "skipped 4000 lines"},
		{name: "header as a comment", file: "# x,y\n1,2\n", columns: "x,y", rows: "1|2/"},
		{name: "a column named #", file: "#,name\n1,ann\n", columns: "#,name", rows: "1|ann/"},
		{name: "colours", file: "#ff0000,1\nblue,2\n", columns: "1", rows: "#ff0000/blue/"},
		{name: "numbered rows", file: "# 1,a\n# 2,b\n# 3,c\n", columns: "2", rows: "a/b/c/", warning: "give --comment '#'"},
		{name: "later comment", file: "a,b\n1,2\n# 3,4\n", columns: "b", rows: "2/4/", warning: "give --comment '#'"},
		{name: "chosen", file: "// x;y;\"z\na,b\n// 1,\"2\n3,\"\n// 4\"\n/,5\n//", columns: "b", flags: flags("--comment=//"), rows: "\n// 4/5/"},
		{name: "none", file: "# a,1\nb,2\n", columns: "1", flags: flags("--comment=none"), rows: "# a/b/"},
		{name: "in JSON", file: "# x\n{\"a\":1}\n# y\n#\n{\"a\":2}\nz\n", columns: "a", flags: flags("--comment=#"), rows: "1/2/", bad: "6: not a JSON object"},
		{name: "in a log", file: request + "\n#" + request, columns: "status", flags: flags("--comment=#"), rows: "200/"},
		{name: "skip", file: "a,b\n\"x;y;z\na,b\n1,2\n3\n", columns: "b", flags: flags("--skip=2"), rows: "2/", bad: "5: too few"},
		{name: "skip much", file: strings.Repeat("a,b\n", 40000) + "1,2\n", columns: "1", flags: flags("--skip=40000"), rows: "1/"},
		{name: "skip all", file: "a,b\n", columns: "a", flags: flags("--skip=9")},
		{name: "labelled title", file: "Account:,12345\nshop,city\nnorth,oslo\n", columns: "shop", rows: "north/", warning: "title row"},
		{name: "labelled title and --header", file: "Account:,12345\nshop,qty\nnorth,2\n", columns: "1", flags: flags("--header"), rows: "north/", warning: "title row"},
		{name: "wider title", file: "Stock,March,draft\nshop,city\nnorth,oslo\n", columns: "shop", rows: "north/", warning: "title row"},
		{name: "title above numbers", file: "Stock,March\nshop,qty\nnorth,2\n", columns: "shop", rows: "north/", warning: "title row"},
		{name: "title set apart", file: "Stock,March\n\nshop,city\nnorth,oslo\n", columns: "shop", rows: "north/", warning: "title row"},
		{name: "title or header", file: "Stock,March\nshop,city\nnorth,oslo\n", columns: "shop", err: "--skip 1 passes over it"},
		{name: "many titles", file: strings.Repeat("title\n", 60) + "a,b\n1,2\n", columns: "a", rows: "1/", warning: "skipped 60 title rows"},
	})
}

func TestLongHeaders(t *testing.T) {
	long := strings.Repeat("x", 80000)
	check(t, []example{
		{name: "one name", file: long + ",b\n1,2\n", columns: "b", rows: "2/"},
		{name: "many", file: strings.Repeat("a long name,", 9000) + "b\n" + strings.Repeat("1,", 9000) + "2\n", columns: "b", rows: "2/"},
		{name: "below a title", file: "Stock\n" + long + ",b\n1,2\n", columns: "b", rows: "2/", warning: "title row"},
		{name: "a whole head", file: strings.Repeat("x", mr.HeadSize-2) + ",b", columns: "b"},
		{name: "past the limit", file: "a,\"" + strings.Repeat(long, 60), columns: "a", err: "--max-record"},
	})
}

func TestLikelyHeader(t *testing.T) {
	likely := func(t *table.Table) { t.Header = table.LikelyHeader }
	check(t, []example{
		{name: "above numbers", file: "name,age\nann,3\n", columns: "1", adjust: likely, rows: "ann/"},
		{name: "above words", file: "name,city\nann,oslo\n", columns: "1", adjust: likely, rows: "name/ann/", warning: "line 1 is counted as a row"},
		{name: "data", file: "ann,3\nbo,4\n", columns: "1", adjust: likely, rows: "ann/bo/"},
	})
}

func TestLoneCR(t *testing.T) {
	check(t, []example{
		{name: "CSV", file: "a,b\r1,\"x\ry\nz\"\"\"\r2,5\" pipe\r3,z\r\n", columns: "b", rows: "x\ry\nz\"/5\" pipe/z/"},
		{name: "TSV", file: "a\tb\r1\t2\r", columns: "b", rows: "2/"},
		{name: "JSON", file: "{\"a\":1}\r{\"a\":2}\r", columns: "a", rows: "1/2/"},
		{name: "indented JSON", file: "[\r{\r\"a\":1\r}\r]\r", columns: "a", rows: "1/"},
		{name: "log", file: request + "\r" + request + "\r", columns: "status", rows: "200/200/"},
		{name: "bad rows", file: "a,b\r1\r2\r3,4\r", columns: "b", rows: "4/", bad: "too few fields: 1, where the table has 2\n1: too few"},
	})
}

func TestJSONAsSaved(t *testing.T) {
	raw := func(row *table.Row) string { return string(row.Raw()) }
	check(t, []example{
		{name: "NaN", file: `{"run":"a","steps":10,"loss":NaN,"low":-Infinity}`, columns: "steps,low", rows: "10|-Infinity/"},
		{name: "array", file: `[{"a":1},{"a":"}"}]`, columns: "a", rows: "1/}/"},
		{name: "empty array", file: "[ ]\n", columns: "a"},
		{name: "arrays", file: "[{\"a\":1}]\n[{\"a\":2}]\n", columns: "a", rows: "1/2/"},
		{name: "long array", file: "[" + strings.Repeat(`{"a":1},`, 20000) + `{"a":2}]`, columns: "a", flags: flags("--where=a=2"), rows: "2/"},
		{name: "indented array", file: "[\r\n  {\r\n    \"a\": [\r\n 1, 2]\r\n  }\r\n]", show: raw, rows: `{"a":[1,2]}/`},
		{name: "indented objects", file: "{\n  \"a\": 1\n}\n{\n  \"a\": 2\n}\n", columns: "a", rows: "1/2/"},
		{name: "wrapped", file: "{\"a\": 1,\n \"b\": 2}\n{\"a\": 3,\n \"b\": 4}\n", columns: "b", rows: "2/4/"},
		{name: "run together", file: `{"a":1}{"a":2}`, columns: "a", rows: "1/2/"},
		{name: "commas after lines", file: "{\"a\":1},\n{\"a\":2},\n", columns: "a", rows: "1/2/"},
		{name: "a first line cut off", file: "{\"a\":\"x\n{\"a\":1}\n", columns: "a", rows: "1/", bad: "1: not valid JSON"},
		{name: "bad elements", file: "[\n{\"a\":1},\nnull,\n{\"a\":\n1 2},\n{\"a\":3}]", columns: "a", rows: "1/3/", bad: "3: not a JSON object\n4: not valid JSON"},
		{name: "cut in an object", file: "[{\"a\":1},\n{\"a\":", columns: "a", rows: "1/", bad: "2: not valid JSON", warning: "cut short"},
		{name: "cut between objects", file: "[{\"a\":1},\n", columns: "a", rows: "1/", warning: "cut short"},
		{name: "below a comment", file: "// runs\n[\n  {\n    \"a\": 1\n  }\n]\n", columns: "a", err: "give --skip 1"},
		{name: "cut after an object", file: `[{"a":1},{"a":2}`, columns: "a", rows: "1/2/", warning: "cut short"},
		{name: "cut after an object's line", file: "[\n{\"a\":[1]}\n", columns: "a", rows: "[1]/", warning: "cut short"},
		{name: "an object after text", file: "{\"a\":1}\ngot: {\"a\":5}\n", columns: "a", rows: "1/", bad: "2: not a JSON object"},
		{name: "a lost brace", file: "[{\"a\":1},\n{\"a\":2,\n{\"a\":3}]", columns: "a", err: "file1:2: a JSON object opens here and never closes"},
		{name: "rows in a member", file: "{\n\"data\": [{\"a\":1}]\n}", columns: "a", err: `in the array "data"`},
		{name: "half a surrogate pair", file: `{"k":"\udce9"}` + "\n" + `{"k":"\udce8"}`, columns: "k", rows: `\udce9/\udce8/`},
	})
}

func TestEncodings(t *testing.T) {
	const mark = "\xef\xbb\xbf"
	check(t, []example{
		{name: "Latin-1", file: "k\nCaf\xe9\nCaf\xe8\n", columns: "k", rows: "Caf\xe9/Caf\xe8/", warning: "--encoding"},
		{name: "late", file: "k\n" + strings.Repeat("a\n", 50000) + "\xe9\n", columns: "k", flags: flags("--where=k!=a"), rows: "\xe9/", warning: "--encoding"},
		{name: "in another column", file: "k,v\n1,\xe9\n", columns: "k", rows: "1/"},
		{name: "in a copied row", file: "k,v\n1,\xe9\n", columns: "k", adjust: func(t *table.Table) { t.Copied = true }, rows: "1/", warning: "--encoding"},
		{name: "in the header", file: "caf\xe9\n1\n", columns: "café", err: "--encoding"},
		{name: "UTF-8", file: "k\n" + strings.Repeat("中", 3000), columns: "k", rows: strings.Repeat("中", 3000) + "/"},
		{name: "UTF-16 without a mark", file: "k\x00,\x00v\x00\n\x00", columns: "v", err: "--encoding utf-16le"},
		{name: "joined files", file: mark + "\"a\",b\n1,2\n" + mark + "\"a\",b\n3,4\n", columns: "a", rows: "1/a/3/", warning: "repeats the header"},
		{name: "joined, no header", file: mark + "x,2\n" + mark + "x,4\n", columns: "1", rows: "x/x/"},
		{name: "joined JSON", file: mark + "{\"a\":1}\n" + mark + "{\"a\":2}\n", columns: "a", rows: "1/2/"},
	})
}
