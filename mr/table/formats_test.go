package table_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mrbatch/mrbatch/mr/table"
)

func members(row *table.Row) (shown string) {
	for _, m := range row.Members() {
		shown += fmt.Sprintf("%s=%s %s;", m.Name, m.Text, m.Raw)
	}
	return shown
}

func TestJSON(t *testing.T) {
	many := strings.Repeat("{\"flag\":null}\n", 6000)
	check(t, []example{
		{name: "paths", file: `{"user":{"id":5},"a.b":"5","tags":[1, 2]}`, columns: "user.id,a.b,tags,user", rows: `5|5|[1, 2]|{"id":5}/`},
		{name: "escapes", file: `{"a":{"k":"x"},"k":"caf\u00e9"}` + "\r\n" + `{ "k" : "café" }`, columns: "k", rows: "café/café/"},
		{name: "null and missing", file: "{\"a\":1,\"b\":true}\n{\"a\":null}\n{}\n", columns: "a,b", rows: "1|true/|/|/"},
		{name: "case", file: `{"User":{"ID":5}}`, columns: "user.id", rows: "5/"},
		{name: "two cases", file: "{\"Level\":\"a\"}\n{\"level\":\"b\"}\n", columns: "level", rows: "/b/", warning: `both "level" and "Level"`},
		{name: "broken lines", file: "{\"l\":\"info\"}\nrestarting\n\n{\"l\":\"info\"}\n{\"l\":\"wa\n", columns: "l", rows: "info/info/", bad: "2: not a JSON object\n5: not valid JSON\n"},
		{name: "mostly a stack trace", file: strings.Repeat("  at a.b(c, d)\n", 9) + `{"l":1}`, columns: "l", rows: "1/", bad: "1: not a JSON object"},
		{name: "too deep", file: "{\"a\":1}\n{\"a\":" + strings.Repeat("[", 1000), columns: "a", rows: "1/", bad: "2: JSON nested more than 500 deep"},
		{name: "late value", file: many + `{"flag":7}`, columns: "flag", flags: flags("--where=flag!="), rows: "7/"},
		{name: "late name", file: many + `{"late":7}`, columns: "late", flags: flags("--where=late>1"), rows: "7/", warning: `its first 64 KiB have no column "late"`},
		{name: "unknown name", file: `{"level":1,"user":{"id":2}}`, columns: "lvel", err: `(did you mean "level"?); the columns are level, user, user.id`},
		{name: "known from another file", file: `{"a":1}`, second: `{"b":2}`, columns: "a", rows: "1//"},
		{name: "long first line", file: `{"a":"` + strings.Repeat("x,", 50000) + `","b":2}`, columns: "b", rows: "2/"},
		{name: "array of rows", file: `[[1,2],[3,4]]`, columns: "1", err: "JSON arrays"},
		{name: "JSON in a CSV", file: "id,doc\n1,\"{\"\"a\"\":1}\"\n", columns: "doc", rows: `{"a":1}/`},
		{name: "JSON opens a TSV", file: "{\"a\":1}\t5\n{\"a\":2}\t6\n", columns: "2", rows: "5/6/"},
		{name: "beside a CSV", file: `{"a":1}`, second: "b,a\n2,3\n", columns: "a", rows: "1/3/"},
		{name: "members", file: `{"\u0061":"x\ty", "b":[1]}`, show: members, rows: "a=x\ty \"x\\ty\";b=[1] [1];/"},
		{name: "too many members", file: `{"a":0` + strings.Repeat(`,"a":1`, 20000) + "}", show: members, err: "file1:1: a record of more than 16384 members"},
		{name: "fields", file: "{\"a\":1}\n{\"b\":\"x\",\"a\":2}\n", show: allFields, rows: `["1" ""] true/["2" "x"] true/`},
		{name: "late field", file: many + `{"flag":1,"late":7}`, flags: flags("--where=flag=1"), show: allFields, rows: `["1"] false/`},
	})
}

const request = `192.0.2.7 - - [04/Mar/2024:23:15:07 +0100] "GET /a?b HTTP/1.1" 200 120 "-" "Slate, 8"`

func TestLogs(t *testing.T) {
	common, _, _ := strings.Cut(request, ` "-"`)
	check(t, []example{
		{name: "columns", file: request, columns: "client,Path,status,referer,agent", rows: "192.0.2.7|/a|200||Slate, 8/"},
		{name: "times", file: request, columns: "time,time:minute,time:hour,time:day", rows: "2024-03-04T22:15:07Z|2024-03-04T22:15:00Z|2024-03-04T22:00:00Z|2024-03-04/"},
		{name: "zone", file: request, columns: "time:hour,time:day", flags: flags("--tz=Asia/Kolkata"), rows: "2024-03-05T03:00:00+05:30|2024-03-05/"},
		{name: "extras", file: request + ` "x" 0.25`, columns: "extra2", rows: "0.25/"},
		{name: "no such extra", file: request, columns: "extra1", rows: "/", warning: "extra1"},
		{name: "unknown", file: request, columns: "referrer", err: `did you mean "referer"?`},
		{name: "rotation notice", file: "2024-03-04T00:00:02.100Z web1 newsyslog[311]: log rotated\n" + request, columns: "status", rows: "200/", bad: "1: not an access log line"},
		{name: "NULs", file: strings.Repeat("\x00", 70000) + request + "\n\x00\x00" + request, columns: "client", rows: "192.0.2.7/192.0.2.7/"},
		{name: "cut short", file: request + "\n" + request[:50], columns: "status", rows: "200/", bad: "2: the line ends before its status"},
		{name: "cut short, lenient", file: request + "\n" + request[:50], columns: "status", adjust: lenient, rows: "200//"},
		{name: "run together", file: request + "\n" + common + request, columns: "status", rows: "200/200/", bad: "2: two lines have run together"},
		{name: "run together at a name", file: request + "\n" + common + "proxy" + request[9:], columns: "status", rows: "200/200/", bad: "2: two lines have run together"},
		{name: "a format without bytes", file: strings.TrimSuffix(common, "120") + `"-" "an agent with a rather long name"`, columns: "status", rows: "200/"},
		{name: "a log in a TSV", file: "7\t" + request + "\n", columns: "1", rows: "7/"},
		{name: "fields", file: request, show: allFields, rows: `["" "192.0.2.7" "" "2024-03-04T22:15:07Z" "GET" "/a?b" "/a" "HTTP/1.1" "200" "120" "" "Slate, 8"] true/`},
	})
}

func number(row *table.Row) string {
	n, ok := row.Number(0)
	if !ok {
		row.Flag(row.Problem(0, table.Num))
		return "?"
	}
	return fmt.Sprint(n.Float64())
}

func TestDecimalMarks(t *testing.T) {
	whole := "k;v\n" + strings.Repeat("a;1\n", 20000)
	check(t, []example{
		{name: "comma", file: "k;v\na;1,25\nb;1.234\n", columns: "v", show: number, rows: "1.25/1234/", warning: "reading a number such as 1.234 as 1234"},
		{name: "point", file: "k;v\na;1.25\nb;1.234\n", columns: "v", show: number, rows: "1.25/1.234/"},
		{name: "could be thousands", file: "k;v\na;1.234\nb;5\n", columns: "v", show: number, rows: "1.234/5/", warning: `taking '.' for the decimal mark, though in "1.234"`},
		{name: "no warning for text", file: "k;v\na;1.234\n", columns: "v", rows: "1.234/"},
		{name: "another column tells", file: "k;v\n2,5;1.234\n3;4\n", columns: "v", show: number, rows: "1234/4/", warning: "choose with --thousands"},
		{name: "days in another column", file: "k;v;d\na;1.234;01.03\na;2.000;02.03\n", columns: "v", show: number, rows: "1.234/2/", warning: `though in "1.234"`},
		{name: "days in a key", file: "v;d\n1.234;15.03\n", columns: "v,d", show: number, rows: "1.234/", warning: `though in "1.234"`},
		{name: "days, and late thousands", file: "k;v;d\n" + strings.Repeat("a;1;01.03\n", 7000) + "b;1.234;02.03\n", columns: "v", flags: flags("--where=k=b"), show: number, rows: "1.234/", warning: "could separate thousands"},
		{name: "chosen, one column", file: "1,5\n2,5\n", columns: "1", flags: flags("--decimal=,"), show: number, rows: "1.5/2.5/"},
		{name: "chosen, no tie", file: "a;1,5\nb;2,5\n", columns: "2", flags: flags("--decimal=,"), show: number, rows: "1.5/2.5/"},
		{name: "chosen, quoted", file: "1,2,\"1,5\"\n3,4,\"2,5\"\n", columns: "3", flags: flags("--decimal=,"), show: number, rows: "1.5/2.5/"},
		{name: "chosen, under a header", file: "id,v\n1,5\n2,6\n", columns: "v", flags: flags("--decimal=,"), show: number, rows: "5/6/"},
		{name: "chosen, either way", file: "a,1,5\nb,2,5\n", columns: "2", flags: flags("--decimal=,"), err: "choose with --delimiter"},
		{name: "chosen, with the delimiter", file: "1,5\n2,5\n", columns: "1", flags: flags("--decimal=,", "--delimiter=,"), show: number, rows: "1/2/"},
		{name: "own column first", file: "k;v\n1.2;1,5\n1.3;4\n", columns: "v", show: number, rows: "1.5/4/"},
		{name: "grouped", file: "k;v\na;1.234,5\nb;2,000\n", columns: "v", show: number, rows: "1234.5/2/"},
		{name: "chosen", file: "k\tv\na\t1,234\n", columns: "v", flags: flags("--decimal=comma"), show: number, rows: "1.234/"},
		{name: "without semicolons", file: "k,v\na,\"1,5\"\nb,2\n", columns: "v", show: number, rows: "1.5/2/"},
		{name: "late", file: whole + "b;1,5\nb;1.234\n", columns: "v", flags: flags("--where=k=b"), show: number, rows: "1.5/?/", bad: "20003: v"},
	})
}

func TestWhere(t *testing.T) {
	const file = "k,n,t\na,10,2024-03-01T23:30:00Z\nb,9.5,2024-03-02\nc,,\nd e,010,1709251200\n"
	var examples []example
	for tests, rows := range map[string]string{
		"n=10": "a/", "n:num=10": "a/d e/", "n:num != 10": "b/", "n!=10": "b/c/d e/", "n=": "c/", "k = 'd e'": "d e/",
		"n>9.5": "a/d e/", "n>=9.5": "a/b/d e/", "n<1e1": "b/", "n<=10&k!=a": "b/d e/", "n:text<9": "a/c/d e/",
		"k~^[ab]$": "a/b/", "k!~ e": "a/b/c/", "t>=2024-03-02": "b/", "t<2024-03-01T23:30:00.5Z": "a/d e/", "t>1709251200": "a/b/",
		"t:day=2024-03-01": "a/d e/", "t:hour~T23:00": "a/", "t:day!=2024-03-01": "b/",
	} {
		e := example{name: tests, file: file, columns: "k", rows: rows}
		for test := range strings.SplitSeq(tests, "&") {
			e.flags = append(e.flags, "--where", test)
		}
		examples = append(examples, e)
	}
	check(t, append(examples,
		example{name: "zone", file: file, columns: "k", flags: flags("--where=t:day=2024-03-02", "--tz=+01:00"), rows: "a/b/"},
		example{name: "unreadable", file: "n\n1\nN/A\n", columns: "n", flags: flags("--where=n>0"), rows: "1/", bad: `3: n: "N/A" is not a number`},
		example{name: "left out anyway", file: "n\n1\nN/A\n", columns: "n", flags: flags("--where=n>0", "--where=n!=N/A"), rows: "1/"},
		example{name: "another spelling", file: "t\n2024-03-02\n01/03/2024\n20240301\n", columns: "t", flags: flags("--where=t>2024-01-01"), rows: "2024-03-02/", bad: `4: t: "20240301" could be a date or Unix seconds`},
	))
	for _, wrong := range []string{"n", "=5", "n>ten", "n<>5", "n<", "n:num=x", "t:day=yesterday", "t:day>=2025", "t:time<202501", "k~("} {
		if _, err := table.ParseCondition(wrong); err == nil {
			t.Errorf("%q is a condition", wrong)
		}
	}
}

func TestSmallNumbersAreNotDates(t *testing.T) {
	day := func(row *table.Row) string {
		if _, ok := row.Time(0); !ok {
			row.Flag(row.Problem(0, table.Day))
		}
		return string(row.Text(0))
	}
	check(t, []example{
		{name: "a year as VALUE", file: "t\n2024-03-01\n", columns: "t", flags: flags("--where=t>=2025"), err: "to test times, compare with one"},
		{name: "a date among numbers", file: "v\n200\n2024-03-01\n", columns: "v", flags: flags("--where=v>100"), rows: "200/", bad: `3: v: "2024-03-01" is not a number`},
		{name: "a number among dates", file: "t\n1970-01-02\n60\n", columns: "t", flags: flags("--where=t<2024-01-01"), rows: "1970-01-02/", bad: `3: t: "60" is too small a number`},
		{name: "seconds by suffix", file: "t\n0\n60\n2024-03-01\n", columns: "t", flags: flags("--where=t:time>0", "--where=t:time<2025-01-01"), rows: "60/2024-03-01/"},
		{name: "days", file: "t\n60\n2024\n202401\n", columns: "t:day", show: day, rows: "1970-01-01/2024/202401/", bad: "3: t: \"2024\" could be a date or Unix seconds; give --time-format '%Y', or unix\n4: t: \"202401\" could"},
		{name: "a year among times", file: "t\n2024-03-01\n2024\n", columns: "t:time", rows: "2024-03-01T00:00:00Z/1970-01-01T00:33:44Z/", warning: "reading 2024 as Unix seconds"},
		{name: "seconds that pass a year", file: "t\n60\n2024\n", columns: "t:minute", rows: "1970-01-01T00:01:00Z/1970-01-01T00:33:00Z/"},
	})
}

func TestLayout(t *testing.T) {
	tab := newTable(t, "b")
	got := read(tab, 0, func(row *table.Row) string {
		var line []byte
		fields, _ := row.Fields()
		for _, name := range tab.First().Names {
			line, _ = tab.First().AppendField(line, fields[row.Layout().Find(name)])
			line = append(line, tab.First().Delimiter)
		}
		return fmt.Sprintf("%s %s", row.Raw(), line)
	}, "\n", "a ;b\r\n\"1\";2\r\n", "B,A\nx;y,3\n")
	if want := `"1";2 1;2;/x;y,3 3;"x;y";/`; got.rows != want || string(tab.First().Header) != "a ;b\r\n" {
		t.Errorf("got %+v under %q, want %s", got, tab.First().Header, want)
	}
}
