package table_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mrbatch/mrbatch/mr/table"
)

// column returns a file with a key and these values, whose header is k and v.
func column(delimiter string, values ...string) string {
	file := "k" + delimiter + "v\n"
	for _, value := range values {
		if strings.Contains(value, delimiter) {
			value = `"` + value + `"`
		}
		file += "a" + delimiter + value + "\n"
	}
	return file
}

func checkColumn(t *testing.T, columns string, show func(*table.Row) string, examples []example) {
	for i := range examples {
		if examples[i].columns == "" {
			examples[i].columns = columns
		}
		examples[i].show = show
	}
	check(t, examples)
}

func TestWrittenNumbers(t *testing.T) {
	late := "k,v\n" + strings.Repeat("a,1\n", 20000)
	checkColumn(t, "v", number, []example{
		{name: "English", file: column(",", "1,234.50", "$5.00", "(12.50)", "2,000", "1.500"), rows: "1234.5/5/-12.5/2000/1.5/"},
		{name: "German", file: column(";", "1.250,00", "5,00 €", "1.500", "12,50-"), rows: "1250/5/1500/-12.5/"},
		{name: "German with commas", file: column(",", "1.250,00", "1.500", "2,125"), rows: "1250/1500/2.125/"},
		{name: "French with tabs", file: column("\t", "1 234,50", "5,00 €", "2,125"), rows: "1234.5/5/2.125/"},
		{name: "French with semicolons", file: column(";", "1 234,50", "2,125"), rows: "1234.5/2.125/"},
		{name: "JSON", file: `{"v":"1.250,00"}` + "\n" + `{"v":1.500}`, rows: "1250/1.5/", warning: "taking '.' for the decimal mark"},
		{name: "JSON, told", file: `{"v":"1.500"}` + "\n" + `{"v":1.500}`, flags: flags("--thousands=."), rows: "1500/1.5/"},
		{name: "points alone", file: column(",", "1.500", "2.250", "900"), rows: "1.5/2.25/900/"},
		{name: "points, told", file: column(",", "1.500", "900", "1.5"), flags: flags("--thousands=point"), rows: "1500/900/?/", bad: "as --decimal and --thousands describe"},
		{name: "points, told, with semicolons", file: column(";", "1.500", "900"), flags: flags("--thousands=point"), rows: "1500/900/"},
		{name: "commas alone", file: column(",", "1,500", "900"), rows: "1500/900/", warning: "choose with --thousands"},
		{name: "commas, told", file: column("\t", "1,500", "900"), flags: flags("--thousands=comma"), rows: "1500/900/"},
		{name: "no separators", file: column("\t", "1,500", "1,500,000"), flags: flags("--thousands=none"), rows: "1.5/?/", bad: "3: v"},
		{name: "dollars", file: column(",", "$1,500", "$900"), rows: "1500/900/"},
		{name: "euros", file: column(";", "1.500 €", "900 €"), rows: "1500/900/", warning: "choose with --thousands"},
		{name: "shown far down", file: column(",", "1.500") + strings.Repeat("a,1\n", 500) + `a,"1.000,5"`, flags: flags("--where=v!=1"), rows: "1500/1000.5/"},
		{name: "both marks", file: column(",", "1.5", "2,5", "1.234", "1,234"), rows: "1.5/2.5/1.234/?/", warning: "where a number shows it", bad: "could have a fraction or thousands"},
		{name: "a point among commas", file: column(",", "2,5", "1.234"), rows: "2.5/1.234/", warning: "could separate thousands"},
		{name: "commas in another column", file: "w\tv\n2,5\t1.200\n", rows: "1.2/", warning: "could separate thousands"},
		{name: "a late comma", file: late + `b,"2,5"`, flags: flags("--where=k=b"), rows: "2.5/", warning: "where a number shows it"},
		{name: "two currencies", file: column(",", "$5", "€6"), rows: "5/6/", warning: "more than one currency"},
		{name: "a test", file: column(",", "$1,200.00", "$900.00"), flags: flags("--where=v>$1,000.00"), rows: "1200/"},
		{name: "not numbers", file: column(",", "5", "12%", "3 kg"), rows: "5/?/?/", bad: `3: v: "12%" is not a number`},
	})
}

func TestFloat(t *testing.T) {
	checkColumn(t, "v", func(row *table.Row) string { return fmt.Sprint(row.Float(0)) }, []example{
		{file: column(",", "0.1", "1,234.50", "", "NaN", "-1e400"), rows: "0.1 true/1234.5 true/0 false/0 false/0 false/"},
	})
}

func TestNulls(t *testing.T) {
	checkColumn(t, "v", func(row *table.Row) string { return fmt.Sprintf("%s %v", row.Text(0), row.Blank(0)) }, []example{
		{name: "CSV", file: column(",", "NA", `\N`, " - ", "NAN"), flags: flags(`--null=NA,\N`, "--null=-"), rows: " true/ true/ true/NAN false/"},
		{name: "JSON", file: `{"v":"NA"}` + "\n" + `{"v":-1}`, flags: flags("--null=NA,-1"), rows: " true/ true/"},
		{name: "in tests", file: column(",", "NA", "5"), flags: flags("--null=NA", "--where=v>1"), rows: "5 false/"},
	})
}

func timeOrProblem(row *table.Row) string {
	if _, ok := row.Time(0); !ok {
		row.Flag(row.Problem(0, table.Time))
		return "?"
	}
	return string(row.Text(0))
}

func TestWrittenTimes(t *testing.T) {
	checkColumn(t, "v:day", timeOrProblem, []example{
		{
			name: "unambiguous", rows: strings.Repeat("2024-03-01/", 8),
			file: column(",", "2024/03/01", "01.03.2024", "1-Mar-2024", "Mar 1 2024", "2024-03-01 9:05", "Fri, 01 Mar 2024 10:15:00 GMT", "2024-03-01 10:15:00,123", "202403011015"),
		},
		{name: "milliseconds", file: column(",", "1709288100123"), columns: "v:time", rows: "2024-03-01T10:15:00.123Z/"},
		{name: "several units", file: column(",", "1709288100", "1709288100123456789"), rows: "2024-03-01/2024-03-01/", warning: "--time-format unix_ms"},
		{name: "day first", file: column(",", "03/01/2024 10:00", "25/01/2024"), rows: "2024-01-03/2024-01-25/"},
		{name: "month first", file: `{"v":"03/01/2024"}` + "\n" + `{"v":"3/25/2024"}`, rows: "2024-03-01/2024-03-25/"},
		{name: "month first with points", file: column(",", "03.01.2024", "03.25.2024"), rows: "2024-03-01/2024-03-25/"},
		{name: "settled far down", file: column(",", "03/01/2024") + strings.Repeat("b,04/01/2024\n", 500) + "a,13/01/2024", flags: flags("--where=k=a"), rows: "2024-01-03/2024-01-13/"},
		{name: "not settled", file: column(",", "03/01/2024", "04/01/2024"), rows: "?/?/", bad: "--time-format dmy or mdy"},
		{name: "contradictory", file: column(",", "25/01/2024", "01/26/2024", "01/02/2024"), rows: "2024-01-25/2024-01-26/?/", bad: "4: v"},
		{
			name: "contradicted late", file: column(",", "25/01/2024") + strings.Repeat("b,1\n", 20000) + "a,01/26/2024", flags: flags("--where=k=a"),
			rows: "2024-01-25/?/", bad: "another order than the column's first rows",
		},
		{name: "a pattern", file: column(",", "03/01/2024", "2024-05-06", "x"), flags: flags("--time-format=%m/%d/%Y"), rows: "2024-03-01/2024-05-06/?/", bad: "4: v"},
		{name: "two formats", file: column(",", "03/01/24 9:00", "45352"), flags: flags("--time-format=dmy", "--time-format=excel"), rows: "2024-01-03/2024-03-01/"},
		{name: "a date and an hour", file: column(",", "2024030110"), rows: "2034-02-20/", warning: "'%Y%m%d%H'"},
		{name: "a zone of many meanings", file: column(",", "2024-03-01 10:00 CST"), rows: "?/", bad: "has the zone CST"},
	})
}

func TestCuts(t *testing.T) {
	var examples []example
	for suffix, want := range map[string]string{
		"week": "2024-04-01", "month": "2024-04", "quarter": "2024-Q2", "year": "2024", "30s": "2024-04-01T01:47:30+02:00",
		"5m": "2024-04-01T01:45:00+02:00", "6h": "2024-04-01T00:00:00+02:00", "1d": "2024-04-01", "1w": "2024-04-01",
	} {
		// What a cut prints is read back, and can be asked for.
		examples = append(examples, example{
			name: suffix, file: column(",", "2024-03-31T23:47:45Z", want, "2023-01-01"), columns: "v:" + suffix,
			flags: flags("--tz=Europe/Berlin", "--where=v:"+suffix+"="+want), rows: want + "/" + want + "/",
		})
	}
	check(t, append(examples,
		example{name: "a whole name", file: "v,V:Year\n2024-03-01,ab\n", columns: "v:year,v:month", flags: flags("--where=v:year=ab"), rows: "ab|2024-03/"},
		example{name: "a whole name in JSON", file: `{"a":{"load:5m":2}}`, second: `{"b":1}`, columns: "a.load:5m", flags: flags("--where=a.load:5m!=1"), rows: "2//"},
		// By package time, the zone's offset ends before this day does.
		example{name: "the last day of a far leap year", file: column(",", "2040-12-31T12:00:00Z", "2041-03-01"), columns: "v:month", flags: flags("--tz=America/New_York"), rows: "2040-12/2041-03/"},
		example{name: "only in a value", file: "v,w\n2024-03-01,v:year\n", columns: "v:year", rows: "2024/"},
		example{name: "a test for neither", file: column(",", "2024-03-01"), columns: "v", flags: flags("--where=v:year=ab"), err: `"ab" is not a time`},
		example{name: "no such suffix", file: column(",", "2024-03-01"), columns: "v:fortnight", err: ":day, :week, :month, :quarter, :year, and lengths"},
		example{name: "a pattern on no time", file: column(",", "2024-03-01", "01/03/2024 10:00"), columns: "v", flags: flags("--where=v:day!~x"), rows: "2024-03-01/", bad: "--time-format"},
	))
}

func TestAdviceOnConditions(t *testing.T) {
	const log = `192.0.2.1 - - [18/May/2015:12:11:55 +0000] "GET /api/a HTTP/1.1" 404 10 "-" "this or that=x"` + "\n"
	const csv = "a,b,price,t\nx,y,5.00,1709288100\n"
	var examples []example
	add := func(file string, advice map[string]string) {
		for test, want := range advice {
			examples = append(examples, example{name: test, file: file, flags: flags("--where=" + test), warning: want})
		}
	}
	add(log, map[string]string{
		"status=404 or status=500":    "write 'status~^(404|500)$'",
		"status=404 || path=/":        `cannot be joined by "or"`,
		"status!=200 AND status!=304": "write --where 'status!=200' --where 'status!=304'",
		"path~api&&bytes>5":           "write --where 'path~api' --where 'bytes>5'",
		"status=404,500":              "write 'status~^(404|500)$'",
		"status!=404 or 500":          "write 'status!~^(404|500)$'",
		"status=>500":                 "write 'status>=500'",
		"status!==500":                "write 'status!=500'",
		"status=5xx":                  "write 'status~^5..$'",
		"path=/api/*":                 "write 'path~^/api/'",
		"path=%api%":                  "write 'path~api'",
		"method=get":                  "write 'method~(?i)^get$'",
		"time=2015-05-18":             "write 'time:day=2015-05-18'",
		"time!=2015-05":               "write 'time:month!=2015-05'",
		"time=2015":                   "write 'time:year=2015'",
		"time<=2015-05-18":            "write 'time:day<=2015-05-18'",
		"time:time=2015-05-18":        "write 'time:day=2015-05-18'",
		"time:week=2015-05-20":        "write 'time:week=2015-05-18'",
		"referer!=-":                  "write 'referer!='",
		"status=500":                  "", "agent=this or that=x": "", "time=2015-05-19T00:00:00Z": "", "time<2015-05-19": "", "path=/x?a=1&b=2": "", "path~a|b": "",
	})
	add(csv, map[string]string{
		"a=b": `write 'a="b"'`, "price=5": "write 'price:num=5'", "t=2024-03-01": "write 't:day=2024-03-01'", `a="b"`: "", "a=z": "", "t=2024": "",
	})
	add(`{"a":null,"b":1}`, map[string]string{"a!=null": "write 'a!='"})
	for _, e := range examples {
		got := read(newTable(t, "", e.flags...), 0, func(*table.Row) string { return "" }, e.file)
		if got.err != nil {
			t.Errorf("%s: %v", e.name, got.err)
		}
		checkMessage(t, e.name, got.warnings, e.warning)
	}
	for test, want := range map[string]string{
		"n<>5": "write 'n!=5'", "n>1 and n<5": "--where 'n>1' --where 'n<5'", "t>01/03/2024": "order of day and month",
	} {
		_, err := table.ParseCondition(test)
		checkMessage(t, test, fmt.Sprint(err), want)
	}
}
