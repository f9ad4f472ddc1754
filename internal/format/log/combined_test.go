package log

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/mrbatch/mrbatch/internal/format/clock"
)

const untimed = "vhost,client,user,method,url,path,protocol,status,bytes,referer,agent,extra1,extra2,extra3"

var oddLines = map[string]string{
	`c - - T "GET /a?b=1 HTTP/1.1" 200 120 "-" "Slate 8\" reader\\"`: `|c||GET|/a?b=1|/a|HTTP/1.1|200|120||Slate 8" reader\`,
	`c - - T "\x16\x03\x01" 400 157 "-" "-"`:                         `|c||||||400|157`,
	`c - - T "" 400 0 "-" "-"`:                                       `|c||||||400|0`,
	`c - "" T "-" 408 -`:                                             `|c||||||408`,
	`c - ann lee T "GET /my file.pdf HTTP/1.0" 200 7`:                `|c|ann lee|GET|/my file.pdf|/my file.pdf|HTTP/1.0|200|7`,
	`2001:db8::5, 198.51.100.2 - - T "GET /" 200 10`:                 `|2001:db8::5||GET|/|/||200|10`,
	`a.example:80 192.0.2.1 - ann T "GET / " 200 1`:                  `a.example:80|192.0.2.1|ann|GET|/|/||200|1`,
	`a.example 192.0.2.1, 192.0.2.2 - - T "-" 200 1`:                 `a.example|192.0.2.1||||||200|1`,
	`[::1] - a[1] T "OPTIONS * HTTP/1.0" 200 -`:                      `|[::1]|a[1]|OPTIONS|*|*|HTTP/1.0|200`,
	`unix: - - T "GET / HTTP/1.0" - -`:                               `|unix:||GET|/|/|HTTP/1.0`,
	`c - - T "GET /images/" HTTP/1.0" 404 -`:                         `|c||GET|/images/"|/images/"|HTTP/1.0|404`,
	`c - - T "GET /\" 200 1 \" HTTP/1.0" 404 2`:                      `|c||GET|/" 200 1 "|/" 200 1 "|HTTP/1.0|404|2`,
	`c - - T "GET /a\" 404 2`:                                        `|c||GET|/a\|/a\||404|2`,
	`c - - T "GET / HTTP/1.1" 200 1 "r" "a b" "x y" 0.25 - `:         `|c||GET|/|/|HTTP/1.1|200|1|r|a b|x y|0.25`,
	`c - - T "GET / HTTP/1.1" 200 1 "r" "cut o`:                      `|c||GET|/|/|HTTP/1.1|200|1|r|cut o`,
	`c - - T a.example "GET / HTTP/1.1" 200 1`:                       `|c||GET|/|/|HTTP/1.1|200|1`,
	`c - - [2024-03-04T11:15:00+01:00] "GET / HTTP/2" 200 1`:         `|c||GET|/|/|HTTP/2|200|1`,
}

func stamped(line string) string { return strings.Replace(line, " T", " "+stamp, 1) }

func TestOddCombinedLines(t *testing.T) {
	for line, want := range oddLines {
		rows := read(t, Combined(), Options{}, "\x00\x00 \n"+stamped(line)+"\r\n\x00", "time,"+untimed)
		expect(t, line, []string{strings.TrimRight(strings.Join(rows, "\n"), "|")}, instant+"|"+want)
	}
}

// A line in another format is reported if a column would be wrong, and read if
// those in use are right.
func TestLinesThatPassForCombined(t *testing.T) {
	for _, c := range []struct{ line, wrong, right, values string }{
		{`c - - T "GET /a HTTP/2.0" to: 198.51.100.2:80 200 35`, "status bytes agent extra1", "client,path", "c|/a"},
		{`c - - T 200 "GET / HTTP/1.1" 12`, "status bytes", "client,method", "c|GET"},
		{`c - - T 200 "GET / HTTP/1.1" 404 "-" "-"`, "status bytes", "path", "/"},
		{`c - - T "GET / HTTP/1.1" oops 1 "r" "a" 200`, "status", "path", "/"},
		{`c - - T "GET / HTTP/1.1" "200" "1"`, "status", "path", "/"},
		{`c - - T "GET / HTTP/1.1" 200 0.004 35`, "bytes referer", "status", "200"},
		{`c - - T "GET / HTTP/1.1" 200 "-" "curl"`, "referer agent", "status,bytes", "200|"},
		{`c - - T "GET / HTTP/1.1" 200 35 0.004 "-" "curl"`, "referer agent", "status,bytes", "200|35"},
		{`c - - T "GET / HTTP/1.1" 200 35 "-" 0.004 "curl"`, "agent", "bytes", "35"},
		{`c - - T "a.example" "GET / HTTP/1.1" 200 35`, "method path", "status", "200"},
		{`c - - T GET "/a" 200 35`, "method path", "status", "200"},
		{`c - - T`, "method status", "client", "c"},
		{`old.log:192.0.2.1 - - T "GET / HTTP/1.1" 200 1`, "client", "status", "200"},
		{`2024/03/04 10:15:00 192.0.2.1 - - T "GET / HTTP/1.1" 200 1`, "client vhost user", "status", "200"},
		{`a.example 192.0.2.1 - T "GET / HTTP/1.1" 200 1`, "client", "status", "200"},
		{`one two three 192.0.2.1 - ann T "GET / HTTP/1.1" 200 1`, "client user", "status", "200"},
		{`192.0.2.1 - - - T "GET / HTTP/1.1" 200 1`, "client", "status", "200"},
		{`192.0.2.1 - [192.0.2.1] - - T "GET / HTTP/1.1" 200 1`, "user", "client", "192.0.2.1"},
		{` T 192.0.2.1 "GET / HTTP/1.1" 200 1`, "client", "status", "200"},
		{`2024-03-04T00:00:02.100Z web1 newsyslog[311]: log rotated`, "time", "", ""},
	} {
		for name := range strings.FieldsSeq(c.wrong) {
			expect(t, name+" of "+c.line, read(t, Combined(), Options{}, stamped(c.line), name), "!--log-format")
		}
		if c.right != "" {
			expect(t, c.line, read(t, Combined(), Options{}, stamped(c.line), c.right), c.values)
		}
	}
}

func TestEscapes(t *testing.T) {
	for written, want := range map[string][2]string{
		`a \x22b\x22 \xC3\xBC`: {`a \x22b\x22 \xC3\xBC`, `a "b" ü`},
		`a \"b\" \xc3\xbc`:     {`a "b" \xc3\xbc`, `a "b" ü`},
		`\\x22 \x5Cx22\t`:      {`\x22 \x5Cx22\t`, "\\x22 \\x22\t"},
		`\xFC \xC3 \xZZ \x2`:   {`\xFC \xC3 \xZZ \x2`, `\xFC \xC3 \xZZ \x2`},
		`\xF0\x9F\x98\x80`:     {`\xF0\x9F\x98\x80`, "\U0001F600"},
	} {
		line := common + ` "-" "` + written + `"`
		for _, f := range []*Format{Combined(), compile(t, nginxCombined), compile(t, apacheCombined)} {
			expect(t, line, read(t, f, Options{}, line, "agent"), want[0])
			expect(t, line, read(t, f, Options{Unescape: true}, line, "agent"), want[1])
		}
	}
}

// What a server escapes comes back, whichever way the line is read.
func TestRequestsComeBack(t *testing.T) {
	formats := []*Format{Combined(), compile(t, nginxCombined), compile(t, apacheCombined)}
	rapid.Check(t, func(r *rapid.T) {
		nginx := rapid.Bool().Draw(r, "nginx")
		escape := func(text string) (escaped string) {
			for _, c := range []byte(text) {
				switch {
				case !nginx && (c == '"' || c == '\\'):
					escaped += `\` + string(c)
				case c == '"' || c == '\\' || c < ' ' || c > '~':
					escaped += fmt.Sprintf(`\x%02X`, c)
				default:
					escaped += string(c)
				}
			}
			return escaped
		}
		client := rapid.SampledFrom([]string{"192.0.2.1", "2001:db8::5", "::ffff:192.0.2.1", "a-b.example"}).Draw(r, "client")
		user := rapid.StringMatching(`[a-z]{1,3}( [a-z]{1,3})?`).Draw(r, "user")
		url := rapid.StringMatching(`/[a-z"\\ü%\[\]]{0,8}`).Draw(r, "url")
		agent := rapid.StringMatching(`[a-z][a-z"\\ü \t\[\]0-9]{0,20}`).Draw(r, "agent")
		status := rapid.IntRange(100, 599).Draw(r, "status")
		at := time.Unix(rapid.Int64Range(0, 4e9).Draw(r, "time"), 0)
		prefix := rapid.SampledFrom(append(prefixes, "")).Draw(r, "prefix")
		line := fmt.Sprintf(`%s%s - %s [%s] "GET %s HTTP/1.1" %d 7 "-" "%s"`, prefix, client, user,
			at.In(time.FixedZone("", -5400)).Format("02/Jan/2006:15:04:05 -0700"), escape(url), status, escape(agent))
		want := fmt.Sprintf("%s|%s|%s|%s|%d|7|%s", client, user, at.UTC().Format(time.RFC3339), url, status, agent)
		for _, f := range formats {
			if got := read(t, f, Options{Unescape: true}, line, "client,user,time,url,status,bytes,agent"); got[0] != want {
				r.Fatalf("%s: read %s as %q", f.Title, line, got)
			}
		}
	})
}

// tidyLine is the Combined format with none of its oddities.
var tidyLine = regexp.MustCompile(`^([\w.]+) - ([a-z]+) ` + regexp.QuoteMeta(stamp) +
	` "([A-Z]+) ((/[\w/.%]*)(?:\?[\w=&?]*)?) (HTTP/1\.\d)" (\d{3}) (\d+) "([\w:/ ]*)" "([\w/(); ]*)"$`)

func FuzzCombined(f *testing.F) {
	f.Add(`192.0.2.7 - ann ` + stamp + ` "GET /a?b=1 HTTP/1.1" 200 120 "http://a/" "Slate (8; x)"`)
	for line := range oddLines {
		f.Add(stamped(line))
	}
	template := compile(f, nginxCombined)
	f.Fuzz(func(t *testing.T, text string) {
		s := NewScanner(Combined(), clock.New(time.UTC), Options{})
		s.Reset([]byte(text))
		for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == 0 }) {
			if line = strings.TrimRight(line, "\r"); strings.TrimSpace(line) == "" {
				continue
			}
			if !s.Next() || string(s.Record) != line {
				t.Fatalf("read %q as %q", line, s.Record)
			}
			for _, f := range []*Format{Combined(), template} {
				got := read(t, f, Options{Unescape: true}, line, "client,user,method,url,path,protocol,status,bytes,referer,agent")
				if m := tidyLine.FindStringSubmatch(line); m != nil {
					expect(t, line, got, strings.Join(m[1:], "|"))
				}
			}
		}
		if s.Next() {
			t.Fatalf("%q follows the last line", s.Record)
		}
	})
}
