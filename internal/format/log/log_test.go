package log

import (
	"strings"
	"testing"
	"time"

	"github.com/mrbatch/mrbatch/internal/format/clock"
)

const (
	stamp    = "[04/Mar/2024:10:15:00 +0000]"
	instant  = "2024-03-04T10:15:00Z"
	common   = `192.0.2.1 - - ` + stamp + ` "GET /a?b HTTP/1.1" 200 10`
	combined = common + ` "-" "curl/8.5"`
)

var today = time.Date(2024, 3, 10, 12, 0, 0, 0, time.UTC)

// read shows each line's columns between bars, or "!" and its fault. No names
// mean the whole row.
func read(t testing.TB, f *Format, options Options, text, names string) []string {
	t.Helper()
	var columns []int
	wanted := strings.Split(names, ",")
	if names == "" {
		wanted = f.Names
	}
	for _, name := range wanted {
		column, ok := f.Column(name)
		if !ok {
			t.Fatalf("%s has no %s, but %v and %v", f.Title, name, f.Names, f.OtherColumns())
		}
		columns = append(columns, column)
	}
	options.Now = today
	c := clock.New(time.UTC)
	s, selection, texts := NewScanner(f, c, options), Select(columns), make([][]byte, len(columns))
	var rows []string
	for s.Reset([]byte(text)); s.Next(); {
		if fault := s.Pick(selection, texts); fault != nil {
			rows = append(rows, "!"+fault.Reason)
			continue
		}
		var shown []string
		for i, text := range texts {
			if columns[i] == f.Time && s.ReadsTime() {
				text = []byte(c.Time(s.Time).Format(time.RFC3339Nano))
			}
			shown = append(shown, string(text))
		}
		rows = append(rows, strings.Join(shown, "|"))
	}
	return rows
}

// expect holds rows to want, in which "!" and some words stand for a fault with those.
func expect(t testing.TB, input string, rows []string, want ...string) {
	t.Helper()
	same := len(rows) == len(want)
	for i := 0; same && i < len(rows); i++ {
		words, isFault := strings.CutPrefix(want[i], "!")
		same = rows[i] == want[i] || isFault && strings.HasPrefix(rows[i], "!") && strings.Contains(rows[i], words)
	}
	if !same {
		t.Errorf("%s:\n got %q\nwant %q", input, rows, want)
	}
}

func detect(t testing.TB, text, names string) *Format {
	t.Helper()
	f := Detect([]byte(text), Hints{Names: strings.FieldsFunc(names, func(c rune) bool { return c == ',' })})
	if f == nil {
		t.Fatalf("%s: not taken for a log", text)
	}
	return f
}

func compile(t testing.TB, format string) *Format {
	t.Helper()
	f, err := Compile(format)
	if err != nil {
		t.Fatalf("%s: %v", format, err)
	}
	return f
}
