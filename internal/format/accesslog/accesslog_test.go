package accesslog

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/mrbatch/mrbatch/internal/format/clock"
)

const stamp = "[04/Mar/2024:10:15:00 +0000]"

// columns shows a line's columns but the time, without the blanks at the end.
func columns(s *Scanner) string {
	var texts []string
	for column := range Extra + s.Extras() {
		if column != Time {
			texts = append(texts, string(s.Field(column)))
		}
	}
	return strings.TrimRight(strings.Join(texts, "|"), "|")
}

var lines = map[string]string{
	`c - - T "GET /a?b=1 HTTP/1.1" 200 120 "-" "Slate 8\" reader\\"`: `|c||GET|/a?b=1|/a|HTTP/1.1|200|120||Slate 8" reader\`,
	`c - - T "\x16\x03\x01" 400 157 "-" "-"`:                         `|c||||||400|157`,
	`c - - T "" 400 0 "-" "-"`:                                       `|c||||||400|0`,
	`c - "" T "-" 408 -`:                                             `|c||||||408`,
	`c - ann lee T "GET /my file.pdf HTTP/1.0" 200 7`:                `|c|ann lee|GET|/my file.pdf|/my file.pdf|HTTP/1.0|200|7`,
	`2001:db8::5, 198.51.100.2 - - T "GET /" 200 10`:                 `|2001:db8::5||GET|/|/||200|10`,
	`a.example:80 192.0.2.1 - ann T "GET / " 200 1`:                  `a.example:80|192.0.2.1|ann|GET|/|/||200|1`,
	`a.example 192.0.2.1, 192.0.2.2 - - T "-" 200 1`:                 `a.example|192.0.2.1||||||200|1`,
	`[::1] - a[1] T "OPTIONS * HTTP/1.0" 200 -`:                      `|[::1]|a[1]|OPTIONS|*|*|HTTP/1.0|200`,
	`c - - T "GET /images/" HTTP/1.0" 404 -`:                         `|c||GET|/images/"|/images/"|HTTP/1.0|404`,
	`c - - T "GET /\" 200 1 \" HTTP/1.0" 404 2`:                      `|c||GET|/" 200 1 "|/" 200 1 "|HTTP/1.0|404|2`,
	`c - - T "GET /a\" 404 2`:                                        `|c||GET|/a\|/a\||404|2`,
	`c - - T "GET / HTTP/1.1" 200 1 "r" "a b" "x y" 0.25 - `:         `|c||GET|/|/|HTTP/1.1|200|1|r|a b|x y|0.25`,
	`c - - T "GET / HTTP/1.1" 200 1 "r" "cut o`:                      `|c||GET|/|/|HTTP/1.1|200|1|r|cut o`,
	`c - - T "GET / HTTP/1.1" oops 1 "r" "a" 200`:                    `|c||GET|/|/|HTTP/1.1|oops|1|r|a|200`,
	`c - - [2024-03-04T11:15:00+01:00] "GET / HTTP/2" 200 1`:         `|c||GET|/|/|HTTP/2|200|1`,
	`c - - T`: `|c`,
}

func TestLines(t *testing.T) {
	s := NewScanner(clock.New(time.UTC))
	for line, want := range lines {
		s.Reset([]byte("\x00\x00 \n" + strings.Replace(line, " T", " "+stamp, 1) + "\r\n\x00"))
		if !s.Next() || !s.Timed || s.Time.Seconds != time.Date(2024, 3, 4, 10, 15, 0, 0, time.UTC).Unix() {
			t.Fatalf("%s: got time %v", line, s.Time)
		}
		if got := columns(s); got != want || s.Next() {
			t.Errorf("%s:\n got %s\nwant %s", line, got, want)
		}
	}
	if s.Reset([]byte("2024-03-04T00:00:02.100Z web1 newsyslog[311]: log rotated")); !s.Next() || s.Timed {
		t.Error("a process number was read as a time")
	}
}

// tidyLine is the Combined format with none of its oddities.
var tidyLine = regexp.MustCompile(`^([\w.:]+) - (\w+) \[([^\]]{26})\] "([A-Z]+) ((/[\w/.%]*)(?:\?[\w=&?]*)?) (HTTP/1\.\d)" (\d{3}) (\d+) "([\w:/ ]*)" "([\w/(); ]*)"$`)

func FuzzLog(f *testing.F) {
	f.Add(`192.0.2.7 - ann ` + stamp + ` "GET /a?b=1 HTTP/1.1" 200 120 "http://a/" "Slate (8; x)"`)
	for line := range lines {
		f.Add(strings.Replace(line, " T", " "+stamp, 1))
	}
	f.Fuzz(func(t *testing.T, text string) {
		s := NewScanner(clock.New(time.UTC))
		s.Reset([]byte(text))
		for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == 0 }) {
			if line = strings.TrimRight(line, "\r"); strings.TrimSpace(line) == "" {
				continue
			}
			if !s.Next() || string(s.Record) != line {
				t.Fatalf("read %q as %q", line, s.Record)
			}
			got := ""
			if s.Timed {
				got = columns(s)
			}
			if m := tidyLine.FindStringSubmatch(line); m != nil {
				at, err := time.Parse("02/Jan/2006:15:04:05 -0700", m[3])
				want := strings.TrimRight("|"+m[1]+"|"+m[2]+"|"+strings.Join(m[4:], "|"), "|")
				if err == nil && s.Timed && (got != want || s.Time.Seconds != at.Unix()) || !s.Timed && m[3] == stamp[1:27] {
					t.Fatalf("read %q as %s at %v", line, got, s.Time)
				}
			}
		}
		if s.Next() {
			t.Fatalf("%q follows the last line", s.Record)
		}
	})
}
