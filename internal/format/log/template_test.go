package log

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

const (
	nginxCombined  = `$remote_addr - $remote_user [$time_local] "$request" $status $body_bytes_sent "$http_referer" "$http_user_agent"`
	apacheCombined = `%h %l %u %t "%r" %>s %b "%{Referer}i" "%{User-agent}i"`
)

var directives = []string{
	nginxCombined, apacheCombined, "combined", `'` + nginxCombined + `'`, `main '` + nginxCombined + `';`,
	`log_format  main  '$remote_addr - $remote_user [$time_local] "$request" '  # who and what
                       '$status $body_bytes_sent "$http_referer" '
                       '"$http_user_agent"';  # that's all`,
	`'$remote_addr - $remote_user [$time_local] ' '"$request" $status $body_bytes_sent "$http_referer" "$http_user_agent"'`,
	`log_format "a b" escape=default "${remote_addr} - $remote_user [$time_local] \"$request\" $status " '$body_bytes_sent "$http_referer" "$http_user_agent"'`,
	`escape=none '` + nginxCombined + `';`,
	`LogFormat "%h %l %u %t \"%r\" %>s %O \"%{Referer}i\" \"%{User-Agent}i\"" combined`,
	`  logformat "%a %l %u %t \"%m %U%q %H\" %s %B \` + "\n" + `\"%!200,304{Referer}i\" \"%400{User-Agent}i\"\n"`,
	`CustomLog "|/usr/bin/rotatelogs a.%Y 86400" "%h %l %u %t \"%r\" %>s %b \"%{Referer}i\" \"%{User-agent}i\"" env=!skip`,
	`"%h %l %u %t \"%r\" %>s %b \"%{Referer}i\" \"%{User-agent}i\"" combined`,
	`%h %l %u %t \"%r\" %>s %b \"%{Referer}i\" \"%{User-agent}i\"`,
	`%h %l %u [%{%d/%b/%Y:%T}t %{%z}t] "%r" %>s %b "%{Referer}i" "%{User-agent}i"`,
}

func TestDirectives(t *testing.T) {
	for _, directive := range directives {
		rows := read(t, compile(t, directive), Options{}, combined, "client,user,time,method,url,path,protocol,status,bytes,referer,agent")
		expect(t, directive, rows, "192.0.2.1||"+instant+"|GET|/a?b|/a|HTTP/1.1|200|10||curl/8.5")
	}
	for directive, want := range map[string]string{
		"":                                  "no fields",
		"main":                              "no fields",
		`log_format a '$status`:             "never closes",
		`log_format a escape=xml '$host'`:   "escape=xml",
		`log_format a $host $status`:        "not in quotes",
		`LogFormat "%h %Z"`:                 "%Z is not",
		`%h %{Referer`:                      "is not one of Apache's",
		`LogFormat "%h\n%b"`:                "several lines",
		`log-format "%ci:%cp [%tr] %ft %b"`: "HAProxy",
	} {
		if _, err := Compile(directive); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", directive, err, want)
		}
	}
}

func TestTemplates(t *testing.T) {
	const misfit = "!does not fit --log-format"
	for _, c := range []struct{ format, line, names, want string }{
		{`$remote_addr [$time_local] "$request" to: $upstream_addr $status $bytes_sent`, `c T "GET /a HTTP/2.0" to: 198.51.100.2:80 200 35`, "", "c|" + instant + "|GET|/a|/a|HTTP/2.0|198.51.100.2:80|200|35"},
		{`$upstream_addr $upstream_status $upstream_response_time $status`, `a:80, b:80 : c:80 502, 502 : 200 0.1, - : 0.2 200`, "", "a:80, b:80 : c:80|502, 502 : 200|0.1, - : 0.2|200"},
		{`$http_x_forwarded_for $status`, `192.0.2.1, 192.0.2.2 200`, "client,http_x_forwarded_for", "192.0.2.1|192.0.2.1, 192.0.2.2"},
		{`$bytes_sent $body_bytes_sent $status`, `9 5 200`, "bytes,bytes_sent,body_bytes_sent", "5|9|5"},
		{`$msec $time_iso8601`, `1709547300.250 2024-03-04T11:15:00+01:00`, "time,msec", instant + "|1709547300.250"},
		{`$msec rt=$request_time`, `1709547300.250 rt=0.004`, "", "2024-03-04T10:15:00.25Z|0.004"},
		{`$time_local $status`, `04/Mar/2024:10:15:00 +0000 200`, "", instant + "|200"},
		{`$scheme://$host$request_uri $status`, `https://a.example/b?c 200`, "", "https|a.example|/b?c|/b|200"},
		{`$host$request_uri\t$status\t$http_user_agent`, "\t400\tcurl/8.5", "", "|||400|curl/8.5"},
		{`$uri $args $status`, `/a b - 200`, "path,query", "/a b|"},
		{`$uri$is_args$args $status`, `/b?c 200`, "url,path", "/b?c|/b"},
		{`$uri $args $status`, `/b c=1 200`, "url,path,query", "/b?c=1|/b|c=1"},
		{`$remote_addr:$remote_port $status`, `2001:db8::5:443 200`, "", "2001:db8::5|443|200"},
		{`$remote_addr|$request|$http_user_agent|$status`, `c|GET /a|b HTTP/1.1|x y|200`, "url,agent,status", "/a|b|x y|200"},
		{`$host\t$http_user_agent\t$status`, "a\tx y\t200", "", "a|x y|200"},
		{`$request $status $http_user_agent $request_time`, `GET /a HTTP/1.1 200 x 1 (y) 0.5`, "path,status,agent,request_time", "/a|200|x 1 (y)|0.5"},
		{`"$a" "$b"`, `"x y" "z"`, "", "x y|z"},
		{`$a$b $status`, `xy 200`, "a_b", "xy"},
		{`$status $message`, `  200 a b c `, "status", "200"},
		{`$status $request_time`, `200 0.1  `, "", "200|0.1"},
		{`log_format j escape=json '{"ua":"$http_user_agent","user":"$remote_user","n":$status}';`, `{"ua":"a\"b\u001B\\","user":"","n":200}`, "", "a\"b\x1b\\||200"},
		{`log_format n escape=none '"$http_user_agent" $status';`, `"a "b"c\" 200`, "", `a "b"c\|200`},
		{`%v:%p %h %{%Y-%m-%d %H:%M:%S}t.%{msec_frac}t %D %{X-Id}o 100%%`, `a.example:443 c 2024-03-04 10:15:00.250 35 7 100%`, "vhost,server_port,time,request_time_us,sent_http_x_id", "a.example|443|2024-03-04T10:15:00.25Z|35|7"},
		{`%{msec}t %s %>s`, `1709547300250 302 200`, "time,status,original_status", "2024-03-04T10:15:00.25Z|200|302"},
		{`%{%d.%m.%Y}t\t%{%T}t %{ms}T`, "04.03.2024\t10:15:00 12", "", instant + "|12"},
		{`%h "%r" %>s`, `c "GET /images/" HTTP/1.0" 404`, "url", `/images/"`},

		{nginxCombined, common, "status", misfit},
		{nginxCombined, combined + ` "192.0.2.9"`, "status", misfit},
		{nginxCombined, combined + ` 0.004`, "status", misfit},
		{nginxCombined, "x=" + combined, "status", misfit},
		{nginxCombined, strings.Replace(combined, "200", "2000", 1), "client", misfit},
		{nginxCombined, strings.Replace(combined, "Mar", "Mrz", 1), "client", misfit},
		{apacheCombined, "one two " + combined, "client", misfit},
		{`$status $request_time`, `200 slow`, "", misfit},
		{`$status $host`, `200 a b`, "", misfit},
		{`$status $a $b`, `200 x y z`, "", misfit},
		{`$a $status $b`, `x 200 200 y`, "", misfit},
		{`$a $b $c $d $e $f $status`, strings.Repeat("x ", 1<<16), "", misfit},
	} {
		expect(t, c.format+" on "+c.line[:min(len(c.line), 200)], read(t, compile(t, c.format), Options{}, stamped(c.line), c.names), c.want)
	}
}

// Any format of these fields reads back what was written in it.
func TestTemplatesReadBack(t *testing.T) {
	fields := []struct{ variable, values string }{
		{"remote_addr", `192\.0\.2\.[1-9]|2001:db8::[1-9]|a\.example`}, {"status", `[1-5][0-9]{2}`}, {"request_time", `[0-9]\.[0-9]{3}`},
		{"host", `[a-z]{1,4}\.example`}, {"upstream_status", `200|502, 200`}, {"http_user_agent", `[a-z][a-z0-9 ]{0,9}[a-z]`}, {"own", `[a-z0-9]{1,5}`},
	}
	rapid.Check(t, func(r *rapid.T) {
		separator := rapid.SampledFrom([]string{" ", "\t", "|", " - ", ";"}).Draw(r, "separator")
		var format, line, want []string
		for _, field := range rapid.Permutation(fields).Draw(r, "fields")[:rapid.IntRange(1, len(fields)).Draw(r, "count")] {
			around := rapid.SampledFrom([]string{`"%s"`, "[%s]", `k="%s"`, "%s", "k=%s"}).Draw(r, "around")
			// An unknown variable may hold spaces, and so a later list's first item could as well be another field.
			mayBeTaken := field.variable == "upstream_status" && strings.Contains(strings.Join(format, " ")+" ", "$own ")
			if (field.variable == "http_user_agent" || mayBeTaken) && separator == " " {
				around = `"%s"`
			}
			value := rapid.StringMatching(field.values).Draw(r, "value")
			format, line = append(format, fmt.Sprintf(around, "$"+field.variable)), append(line, fmt.Sprintf(around, value))
			want = append(want, value)
		}
		f := compile(t, "log_format a '"+strings.Join(format, separator)+"';")
		if got := read(t, f, Options{}, strings.Join(line, separator), ""); got[0] != strings.Join(want, "|") {
			r.Fatalf("%q read %q as %q", format, line, got)
		}
	})
}

func FuzzTemplate(f *testing.F) {
	for _, directive := range directives {
		f.Add(directive, combined)
	}
	f.Fuzz(func(t *testing.T, format, text string) {
		f, err := Compile(format)
		if err != nil {
			return
		}
		f.Learn([]byte(text))
		read(t, f, Options{Unescape: true}, text, "")
		if column, ok := f.Column("status"); !ok || column < 0 || !strings.Contains(format, "$status") {
			return
		}
		for _, status := range read(t, f, Options{}, text, "status") {
			if status != "" && status[0] != '!' && !isStatus([]byte(status)) {
				t.Fatalf("%q is a status", status)
			}
		}
	})
}

func TestPatterns(t *testing.T) {
	for _, c := range []struct{ pattern, line, want string }{
		{`took (?P<ms>\d+)ms(?: for (?<who>\w+))?`, "the job took 35ms, they say", "35|"},
		{`user=(?P<who>\w+)|by (?P<who>\w+)`, "made by ann", "ann"},
		{`^(?P<level>[A-Z]+) `, "web-1  | INFO started", "INFO"},
		{`^(?P<first>\S+)`, "web-1  | INFO started", "web-1"},
		{`^(?P<time>\w+ +\d+ \S+)`, "Mar  4 10:15:00 a", "2024-03-04T10:15:00"},
		{`(?P<n>\d)`, "none", "!--pattern"},
	} {
		f, err := Pattern(c.pattern)
		if err != nil {
			t.Fatal(err)
		}
		expect(t, c.pattern, read(t, f, Options{}, c.line, ""), c.want)
	}
	for _, wrong := range []string{`(\d+)`, `(?P<a>`} {
		if _, err := Pattern(wrong); err == nil {
			t.Errorf("%s is a pattern", wrong)
		}
	}
}
