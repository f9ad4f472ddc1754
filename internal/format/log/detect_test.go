package log

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/mrbatch/mrbatch/internal/format/clock"
)

const (
	alb = `h2 2024-03-04T10:15:00.5Z app/shop/50dc 192.0.2.1:2817 10.0.0.1:80 0.000 0.002 0.001 200 201 34 366 ` +
		`"GET https://a.example:443/a?b HTTP/2.0" "curl/8.5" ECDHE-RSA-AES128-GCM-SHA256 TLSv1.2`
	albMore = ` arn:aws:tg "Root=1-58" "a.example" "-" 0 2024-03-04T10:14:59.9Z "waf,forward" "-" "-" "10.0.0.1:80 10.0.0.2:80" "200" "-" "-" TID_1`
	s3      = `79a5 shop ` + stamp + ` 192.0.2.1 arn:aws:iam::1:user/ann 3E57 REST.GET.OBJECT a%20b "GET /a%20b?c HTTP/1.1" 404 NoSuchKey 297 - 38 - "-" "aws-cli/2 (x)" -`
	haproxy = `192.0.2.1:33317 [04/Mar/2024:10:15:00.655] www~ static/srv1 10/0/30/69/+109 200 +2750 - - ---- 1/1/1/1/0 0/0`
	ingress = combined + ` 80 0.004 [shop-web-80] [] 10.0.0.1:80, 10.0.0.2:80 0, 10 0.001, 0.003 502, 200 f00d`
	iis     = "#Software: Microsoft Internet Information Services 10.0\r\n#Version: 1.0\r\n" +
		"#Fields: date time cs-method cs-uri-stem cs-uri-query c-ip cs(User-Agent) sc-status time-taken\r\n" +
		"2024-03-04 10:15:00 GET /a b 192.0.2.1 Slate+8 200 15\r\n"
	zeek = "#separator \\x09\n#unset_field\t-\n#fields\tts\tid.orig_h\tmethod\thost\turi\ttags\tstatus_code\n#types\ttime\taddr\n" +
		"1709547300.5\t192.0.2.1\tGET\ta.example\t/a b?c\t(empty)\t-\n#close\t2024-03-04-11-00-00\n"
)

var samples = []struct{ title, text, names, want string }{
	{"Application", alb, "type,time,client,client_port,target,status,target_status_code,bytes,path,agent,trace_id", "h2|2024-03-04T10:15:00.5Z|192.0.2.1|2817|10.0.0.1:80|200|201|366|/a|curl/8.5|"},
	{"Application", alb + albMore, "actions_executed,target_port_list,conn_trace_id,extra", "waf,forward|10.0.0.1:80 10.0.0.2:80|TID_1|"},
	{"Application", alb + albMore + ` "-" "-" "-" new "and newer"`, "extra", `new "and newer"`},
	{"Application", `http 2024-03-04T10:15:00Z app/a/5 2001:db8::5:2817 - -1 -1 -1 400 - 0 0 "- http://a.example:80- -" "-" - - - "-"`, "client,target,request_processing_time,status", "2001:db8::5||-1|400"},
	{"Classic", `2024-03-04T10:15:00Z shop 192.0.2.1:2817 10.0.0.1:80 0.000073 0.001048 0.000057 200 200 0 29 "GET http://a.example:80/ HTTP/1.1" "curl/8.5" - -`, "elb,client,backend_processing_time,status,bytes,path", "shop|192.0.2.1|0.001048|200|29|/"},
	{"Classic", `2024-03-04T10:15:00Z shop 192.0.2.1:2817 10.0.0.1:80 0.001 0.002 0.003 - - 82 305 "- - - " "-" - -`, "status,method,bytes", "||305"},
	{"Network", `tls 2.0 2024-03-04T10:15:00 net/shop/c6e7 g3d4 192.0.2.1:51341 10.0.0.1:443 5 2 98 246 - arn:aws:acm:c - ECDHE-RSA-AES128-SHA tlsv12 - a.example h2 h2 "h2","http/1.1" 2024-03-04T10:14:55`, "time,client,bytes,domain_name,alpn_client_preference_list", instant + `|192.0.2.1|246|a.example|"h2","http/1.1"`},
	{"S3", s3, "bucket,time,client,operation,key,path,status,error_code,bytes,total_time,agent", "shop|" + instant + "|192.0.2.1|REST.GET.OBJECT|a%20b|/a%20b|404|NoSuchKey|297|38|aws-cli/2 (x)"},
	{"S3", s3 + ` s9lz= SigV4 TLS_AES AuthHeader shop.example TLSv1.3 - Yes`, "host_header,acl_required", "shop.example|Yes"},
	{"S3", strings.Replace(s3, `"aws-cli/2 (x)"`, `""a"b"`, 1), "agent", `"a"b`},
	{"S3", `79a5 shop ` + stamp + ` - AmazonS3 3E57 S3.EXPIRE.OBJECT a - - - - 12 - - - - - s9lz=`, "operation,object_size,status", "S3.EXPIRE.OBJECT|12|"},
	{"HAProxy", haproxy + ` "GET /a?b HTTP/1.1"`, "client,time,frontend,backend,server,response_ms,total_ms,status,bytes,termination_state,path", "192.0.2.1|2024-03-04T10:15:00.655Z|www~|static|srv1|69|+109|200|+2750|----|/a"},
	{"HAProxy", haproxy + ` {a.example|x y} {} "GET https://a.example/a HTTP/2.0" 0/0/0/0/0 a.example/TLSv1.3/TLS_AES`, "request_headers,path,extra", "a.example|x y|/a|0/0/0/0/0 a.example/TLSv1.3/TLS_AES"},
	{"HAProxy", haproxy + ` {a.example} "GET /cut-o`, "headers,path", "a.example|/cut-o"},
	{"HAProxy", `2001:db8::5:33317 [04/Mar/2024:10:15:00.655] www www/<NOSRV> -1/-1/-1/-1/8 -1 0 - - CR-- 1/1/0/0/0 0/0 "<BADREQ>"`, "client,server,status,method", "2001:db8::5|<NOSRV>||"},
	{"HAProxy", `192.0.2.1:33313 [04/Mar/2024:10:15:00.443] fnt bck/srv1 0/1/5007 212 -- 0/0/0/0/3 0/0`, "connect_ms,total_ms,bytes,retries,status", "1|5007|212|3|"},
	{"ingress", ingress, "status,request_time,proxy_upstream_name,upstream_addr,upstream_status,req_id", "200|0.004|shop-web-80|10.0.0.1:80, 10.0.0.2:80|502, 200|f00d"},
	{"ingress", strings.Replace(combined, "- -", "- [192.0.2.2] - -", 1) + ` 80 0.004 [web] 10.0.0.1:80 10 0.003 200`, "client,user,the_real_ip,upstream_status", "192.0.2.1||192.0.2.2|200"},
	{"access log", ingress, "status,extra2,extra3", "200|0.004|[shop-web-80]"},
	{"access log", combined, "client,time,status", "192.0.2.1|" + instant + "|200"},
	{"logfmt", `level=info msg="a \"b\"\n" ms=3 empty= debug dash=- ms=4`, "level,msg,ms,empty,debug,dash", "info|a \"b\"\n|4||true|-"},
	{"logfmt", `ts=2024-03-04T10:15:00Z url=/a?b=c`, "time,url", instant + "|/a?b=c"},

	{"W3C", iis, "date,time,method,url,path,client,agent,status,sc-status,time-taken", "2024-03-04|" + instant + "|GET|/a?b|/a|192.0.2.1|Slate+8|200|200|15"},
	{"W3C", "#Version: 1.0\n#Fields: date time sc-bytes c-ip cs(Host) sc-status cs(Referer)\n2024-03-04\t10:15:00\t392\t2001:db8::5\ta.example\t000\t-\n", "", "2024-03-04|" + instant + "|392|2001:db8::5|a.example|000|"},
	{"W3C", "#Fields: time cs(User-Agent) x-id\n10:15:00 \"a \"\"b\"\" c\" 7\n", "", `10:15:00|a "b" c|7`},
	{"Zeek", zeek, "ts,time,client,id.orig_h,method,host,url,path,tags,status", "1709547300.5|1709547300.5|192.0.2.1|192.0.2.1|GET|a.example|/a b?c|/a b||"},
	{"syslog", `Mar  4 10:15:00 web1 sshd[311]: Accepted key: ann`, "", "2024-03-04T10:15:00|web1|sshd|311|Accepted key: ann"},
	{"syslog", `<34>Mar 04 10:15:00 su: failed`, "", "2024-03-04T10:15:00||su||failed|auth|crit||"},
	{"syslog", `Mar  4 10:15:00 web1 last message repeated 3 times`, "program,message", "|last message repeated 3 times"},
	{"syslog", `Mar  4 10:15:00 web1 Slate Helper[7]: up`, "program,pid,message", "Slate Helper|7|up"},
	{"syslog", `2024-03-04T11:15:00.123456+01:00 web1 postfix/smtpd[9]: connect`, "", "2024-03-04T11:15:00.123456+01:00|web1|postfix/smtpd|9|connect"},
	{"syslog", `<165>1 2024-03-04T10:15:00Z a.example app - ID47 [a@1 b="c\"] d"][e] ` + "\uFEFFup", "", instant + `|a.example|app||up|local4|notice|ID47|[a@1 b="c\"] d"][e]`},
	{"syslog", `<0>1 - - - - - -`, "", "|||||kern|emerg||"},
	{"syslog", `Mar  4 10:15:00 web1 nginx: ` + common, "program,message", "nginx|" + common},
	{"access log", `Mar  4 10:15:00 web1 nginx: ` + common, "host,status", "web1|200"},
}

var prefixes = []string{
	"Nov 10 12:11:55 web1 nginx: ", "Nov  1 12:11:55 web1 nginx[12]: ", "<190>Nov 10 12:11:55 nginx: ", "2024-11-10T12:11:55.1+01:00 web1 nginx[12]: ",
	`<190>1 2024-11-10T12:11:55Z web1 nginx 12 - [a b="c"] `, "2024-11-10T12:11:55.1+00:00 app[web.1]: ",
	"web-1  | ", "shop_web_1 | 2024-11-10T12:11:55.123456789Z ", "web.1.x7@node1    | ", "\x1b[36mweb_1  |\x1b[0m ", "\x1b[36mweb-1  | \x1b[0m",
	"2024-11-10T12:11:55.1Z stdout F ", "2024-11-10T12:11:55.1+01:00 stderr F ", "2024-11-10T12:11:55.1Z ",
	"[pod/web-5d/nginx] ", "[pod/web-5d/nginx] 2024-11-10T12:11:55.1Z ", "web-1  | Nov 10 12:11:55 web1 nginx: ",
}

func TestKnownFormats(t *testing.T) {
	for _, c := range samples {
		with := prefixes
		if c.text[0] == '#' || c.title == "syslog" || strings.HasPrefix(c.text, "Mar") {
			with = nil
		}
		for _, prefix := range append(slices.Clone(with), "") {
			f := detect(t, prefix+c.text, c.names)
			if !strings.Contains(f.Title, c.title) {
				t.Errorf("%s: taken for %s", prefix+c.text, f.Title)
				continue
			}
			expect(t, prefix+c.text, read(t, f, Options{}, prefix+c.text, c.names), c.want)
		}
	}
}

func TestMixedFiles(t *testing.T) {
	for _, c := range []struct {
		text, names string
		want        []string
	}{
		{"web-1  | a=1 b=2\nweb-1  | \nweb-1  |\n", "a", []string{"1"}},
		{haproxy + ` "GET / HTTP/1.1"` + "\n" + haproxy + ` {a} "GET /b HTTP/1.1"`, "path,headers", []string{"/|", "/b|a"}},
		{"Mar  4 10:15:00 a cron: ran\nMar  4 10:15:00 a nginx: " + common, "program", []string{"cron", "nginx"}},
		{"Mar  4 10:15:00 a cron: ran\nMar  4 10:15:00 a nginx: " + common, "status", []string{"!no time", "200"}},
		{"#fields\ta b\tc\n1 2\t3\n", "a b", []string{"1 2"}},
	} {
		expect(t, c.text, read(t, detect(t, c.text, c.names), Options{}, c.text, c.names), c.want...)
	}
	if f := detect(t, ingress+"\n"+combined, ""); f.Title == ingressTitle {
		t.Error("a log with one line from the ingress is taken for its log")
	}
}

func TestPrefixColumns(t *testing.T) {
	for _, c := range [][3]string{
		{"web-1  | " + common, "container,client", "web-1|192.0.2.1"},
		{"[pod/web-5d/nginx] " + instant + " a=1 b=2", "pod,container,time,b", "web-5d|nginx|" + instant + "|2"},
		{instant + " stderr F a=1", "stream,a", "stderr|1"},
		{"Mar  4 10:15:00 lb1 haproxy[7]: " + haproxy + ` "GET / HTTP/1.1"`, "host,pid,status", "lb1|7|200"},
	} {
		expect(t, c[0], read(t, detect(t, c[0], c[1]), Options{}, c[0], c[1]), c[2])
	}
}

func TestLinesThatDoNotFit(t *testing.T) {
	for _, c := range [][2]string{
		{alb, strings.Replace(alb, " 200 ", " OK ", 1)},
		{s3, s3[:60]},
		{haproxy + ` "GET / HTTP/1.1"`, `192.0.2.1:5 [04/Mar/2024:10:15:00.380] www/1: SSL handshake failure`},
		{"a=1 b=2", `a=1 b="cut`},
		{"a=1 b=2", `panic: a=1`},
		{"a=1 b=2", instant + " stdout P a=1 b="},
		{iis, "2024-03-04 10:15:00 GET /a b 192.0.2.1 200 15"},
		{iis, "2024-03-04 10:15:00 GET /a b 192.0.2.1 Slate 8 200"},
		{"Mar  4 10:15:00 a b: c", "    at a.b(c)"},
	} {
		text := c[0] + "\n" + c[1]
		expect(t, text, read(t, detect(t, c[0], ""), Options{}, text, "")[1:], "!--log-format")
	}
}

func TestTablesAreNotLogs(t *testing.T) {
	for text, hints := range map[string]Hints{
		"a=1,b=2\na=3,b=4\n":                         {},
		"http://a.example/?b=1\n":                    {},
		"id | doc\n1 | {\"a\":1}\n":                  {Names: []string{"doc"}},
		"line\na=1 b=2\nc=3 d=4\n":                   {Names: []string{"line"}},
		"Mar  4 10:15:00 a b: c\n":                   {Positions: true},
		"Mar  4 10:15:00,a,b\n":                      {},
		"2024-03-04T10:15:00Z INFO main: started\n":  {},
		"2024-03-04T10:15:00Z a b c\n":               {},
		"#Fields: date-time,client\n2024,a\n":        {},
		"7\t" + common:                               {},
		"{\"a\": 1}\n":                               {},
		"x=1 is what the teacher said it would be\n": {},
	} {
		if f := Detect([]byte(text), hints); f != nil {
			t.Errorf("%q is taken for %s", text, f.Title)
		}
	}
}

func TestYears(t *testing.T) {
	const lines = "Mar 12 23:00:00 a b: c\nMar 13 00:00:00 a b: c\nDec 31 00:00:00 a b: c\nFeb 29 00:00:00 a b: c\n"
	f := detect(t, lines, "time")
	expect(t, lines, read(t, f, Options{}, lines, "time"), "2024-03-12T23:00:00", "2023-03-13T00:00:00", "2023-12-31T00:00:00", "2024-02-29T00:00:00")
	expect(t, lines, read(t, f, Options{Year: 2008}, lines, "time")[2:3], "2008-12-31T00:00:00")
	if s := NewScanner(f, nil, Options{Now: today.AddDate(3, 0, 0)}); s.yearOf(time.February, 29) != 2024 || !f.Yearless {
		t.Error("29 February is not in the last leap year")
	}
}

func TestLogfmtReadsBack(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		var text string
		var want []string
		for range rapid.IntRange(1, 4).Draw(r, "lines") {
			values := map[string]string{}
			for _, key := range append(rapid.SliceOf(rapid.SampledFrom([]string{"a", "b.c", "d"})).Draw(r, "keys"), "z") {
				value := rapid.StringMatching(`[a-z =ü"\\\n-]{0,6}`).Draw(r, "value")
				values[key] = value
				if strings.ContainsAny(value, " \"\n") || rapid.Bool().Draw(r, "quoted") {
					value = strconv.Quote(value)
				}
				text += key + "=" + value + " "
			}
			text, want = text+"\n", append(want, values["a"]+"|"+values["b.c"]+"|"+values["z"])
		}
		f := logfmtFormat()
		f.Learn([]byte("z=1 d=2"))
		f.Add("a")
		f.Add("b.c")
		if got := read(t, f, Options{}, text, "a,b.c,z"); !slices.Equal(got, want) {
			r.Fatalf("read %q as %q", text, got)
		}
	})
}

func TestSyslogReadsBack(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		at := today.Add(-time.Duration(rapid.IntRange(0, 360*86400).Draw(r, "age")) * time.Second)
		host := rapid.StringMatching(`h[a-z0-9.-]{0,6}|192\.0\.2\.1|2001:db8::5`).Draw(r, "host")
		program, pid := rapid.StringMatching(`[a-z][a-z/._-]{0,6}`).Draw(r, "program"), rapid.IntRange(1, 99999).Draw(r, "pid")
		message := rapid.StringMatching(`[ -~]{0,20}`).Draw(r, "message")
		iso := at.Format("2006-01-02T15:04:05")
		for _, line := range []string{
			fmt.Sprintf("%s %s %s[%d]: %s", at.Format(time.Stamp), host, program, pid, message),
			fmt.Sprintf("<13>%s %s %s[%d]: %s", iso, host, program, pid, message),
			fmt.Sprintf("<13>1 %s %s %s %d - - %s", iso, host, program, pid, message),
		} {
			want := fmt.Sprintf("%s|%s|%s|%d|%s", iso, host, program, pid, message)
			if got := read(t, syslogFormat(), Options{}, line, ""); got[0] != want {
				r.Fatalf("read %q as %q", line, got)
			}
		}
	})
}

// However a file is scanned and wherever a task starts, the last #Fields holds.
func TestSectionsHoldAnywhere(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		text, names := "#Fields: a b c\n", []string{"a", "b", "c"}
		var starts []int
		var want []string
		for row := range rapid.IntRange(1, 12).Draw(r, "rows") {
			starts = append(starts, len(text))
			if rapid.Bool().Draw(r, "changes") {
				names = rapid.Permutation(names).Draw(r, "names")
				text += rapid.SampledFrom([]string{"", "\x00\x00", "\uFEFF", "#Date: 2024\n"}).Draw(r, "before") + "#Fields: " + strings.Join(names, " ") + "\r\n"
			}
			text += fmt.Sprintf("%s%d %s%d#Fields: %s%d\n", names[0], row, names[1], row, names[2], row)
			want = append(want, fmt.Sprint("b", row))
		}
		f := detect(t, text, "b")
		for piece := range slices.Chunk([]byte(text), rapid.IntRange(1, 40).Draw(r, "size")) {
			f.Sections.Scan(piece)
		}
		s, texts := NewScanner(f, clock.New(time.UTC), Options{}), make([][]byte, 1)
		for _, i := range rapid.Permutation(SelectFirst(len(starts)).columns).Draw(r, "order") {
			s.Reset([]byte(text[starts[i]:]))
			s.StartAt(int64(starts[i] + rapid.SampledFrom([]int{0, 3}).Draw(r, "mark")))
			if !s.Next() || s.Pick(Select([]int{1}), texts) != nil || strings.TrimSuffix(string(texts[0]), "#Fields:") != want[i] {
				r.Fatalf("row %d of %q has %q", i, text, texts[0])
			}
		}
	})
}

func TestSectionsAreBounded(t *testing.T) {
	text := strings.Repeat("#Fields: a b\n#Fields: b a\n", 20000)
	f := detect(t, text[:26], "a")
	f.Sections.Scan([]byte(text))
	s := NewScanner(f, clock.New(time.UTC), Options{})
	s.Reset([]byte("1 2"))
	s.StartAt(int64(len(text)))
	if !s.Next() || s.Pick(Select(nil), nil) != faultOfSections {
		t.Error("a line was read without knowing its names")
	}
}

func checkWords(t interface{ Fatalf(string, ...any) }, line string, columns []int) {
	want := strings.FieldsFunc(line, func(c rune) bool { return c == ' ' || c == '\t' })
	s, texts := NewScanner(Words(), nil, Options{}), make([][]byte, len(columns))
	s.Reset([]byte(line + "\n"))
	if !s.Next() || s.Pick(Select(columns), texts) != nil {
		t.Fatalf("%q is dropped", line)
	}
	for i, column := range columns {
		if got := string(texts[i]); column < len(want) && got != want[column] || column >= len(want) && got != "" {
			t.Fatalf("word %d of %q is %q", column, line, got)
		}
	}
}

func TestWords(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		checkWords(r, rapid.StringMatching(`[ab" \t\x00]{0,12}`).Draw(r, "line"), rapid.SliceOf(rapid.IntRange(0, 6)).Draw(r, "columns"))
	})
}

func FuzzWords(f *testing.F) {
	f.Add(" a\tb  c", uint8(2), uint8(0))
	f.Fuzz(func(t *testing.T, line string, first, second uint8) {
		if !strings.ContainsAny(line, "\r\n") {
			checkWords(t, line, []int{int(first), int(second)})
		}
	})
}

// FuzzFormats gives each line to every parser, and to the prefixes and the sections.
func FuzzFormats(f *testing.F) {
	for i, c := range samples {
		f.Add(c.text)
		f.Add(prefixes[i%len(prefixes)] + c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		Detect([]byte(text), Hints{})
		for _, f := range append(slices.Clone(compiledFormats()), Combined(), logfmtFormat(), syslogFormat(), sectionFormat(), objectFormat()) {
			f = f.Copy()
			f.Learn([]byte(text))
			if f.Sections != nil {
				f.Sections.Scan([]byte(text))
			}
			selection := SelectFirst(f.columns)
			for part := range prefixParts {
				selection.columns = append(selection.columns, prefixColumn(part))
			}
			s, texts := NewScanner(f, clock.New(time.UTC), Options{Unescape: true, Now: today}), make([][]byte, len(selection.columns))
			status := slices.Index(f.Names, "status")
			for s.Reset([]byte(text)); s.Next(); {
				if s.Pick(selection, texts) != nil {
					continue
				}
				s.HoldsMore()
				if !f.open && status >= 0 && len(texts[status]) > 0 && !isStatus(texts[status]) {
					t.Fatalf("%s: %q is a status", f.Title, texts[status])
				}
			}
		}
	})
}

func TestNoAllocationPerLine(t *testing.T) {
	for _, c := range samples {
		for _, prefix := range []string{"", prefixes[0], prefixes[len(prefixes)-2]} {
			if prefix != "" && c.text[0] == '#' {
				continue
			}
			text := []byte(prefix + c.text)
			f := detect(t, string(text), "")
			s := NewScanner(f, clock.New(time.UTC), Options{Unescape: true, Now: today})
			selection, texts := SelectFirst(len(f.Names)), make([][]byte, len(f.Names))
			allocations := testing.AllocsPerRun(3, func() {
				for s.Reset(text); s.Next(); {
					s.Pick(selection, texts)
				}
			})
			if allocations > 0 {
				t.Errorf("%.0f allocations for %s", allocations, text)
			}
		}
	}
}
