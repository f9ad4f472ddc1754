package statement_test

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"golang.org/x/tools/txtar"

	"github.com/mrbatch/mrbatch/internal/sql/result"
	"github.com/mrbatch/mrbatch/internal/sql/statement"
	"github.com/mrbatch/mrbatch/internal/sys/stress"
	"github.com/mrbatch/mrbatch/mr"
)

func run(ctx context.Context, s statement.Statement, cfg mr.Config) (string, mr.Stats, error) {
	var csv bytes.Buffer
	cfg.Stdout = &csv
	out, err := result.New(&cfg, result.Options{Format: result.CSV})
	if err != nil {
		return "", mr.Stats{}, err
	}
	stats, err := mr.Run(ctx, cfg, s.Stage(&cfg, out))
	return csv.String(), stats, err
}

func write(t *testing.T, name, text string) {
	t.Helper()
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

// Each NAME.sql of an archive must give its NAME.out. The archive's other files are the input.
func TestQueryFiles(t *testing.T) {
	paths, err := filepath.Glob("../../../testdata/sql/*.txtar")
	if len(paths) == 0 {
		t.Fatal("no query files", err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			t.Chdir(t.TempDir())
			texts := map[string]string{}
			for _, f := range archive.Files {
				texts[f.Name] = string(f.Data)
				write(t, f.Name, texts[f.Name])
			}
			for _, f := range archive.Files {
				if name, ok := strings.CutSuffix(f.Name, ".sql"); ok {
					t.Run(name, func(t *testing.T) { checkQuery(t, texts[f.Name], texts[name+".out"]) })
				}
			}
		})
	}
}

func checkQuery(t *testing.T, query, want string) {
	for ctx, cfg := range map[context.Context]mr.Config{t.Context(): {}, stress.With(t.Context()): {Workers: 3, SplitSize: 7}} {
		if got, _, err := run(ctx, statement.Statement{Text: query}, cfg); got != want || err != nil {
			t.Errorf("spilling: %t, error: %v, got\n%swant\n%s", stress.On(ctx), err, got, want)
		}
	}
}

// late returns text in which no sample sees the odd lines.
func late(header, usual, odd string) string {
	before := mr.HeadSize/len(usual) + 100 // after the head, and before the first window
	return header + strings.Repeat(usual, before) + odd + strings.Repeat(usual, lateRows-before)
}

const lateRows = 250_000

func TestASampleNeverChangesAValue(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, c := range []struct{ text, query, want string }{
		{late("qty,t\n", "1,2024-03-01\n", "2.5,2024-03-01 18:30:00\nbad\n"), "SELECT sum(qty), max(t) FROM t", "250002.5,2024-03-01 18:30:00\n"},
		{late("zip\n", "10001\n", "02134\n2134\n"), "SELECT zip, count(*) FROM t GROUP BY 1 ORDER BY 1", "02134,1\n10001,250000\n2134,1\n"},
		{late("code\n", "10001\n", "A12\n"), "FROM t WHERE code = 'A12'", "A12\n"},
		{late("n,m\n", "0.5,0\n", "0.125,1\n1e1,1\n"), "SELECT n FROM t WHERE m = 1", "0.125\n10.0\n"},
		{late("n,m\n", ",1000\n", "4,1\n"), "SELECT sum(n) FROM t", "4\n"},
		{late("", `{"a":1}`+"\n", `{"a":2,"b":3}`+"\n"), "SELECT sum(b) FROM t", "3\n"},
		{late("", `{"a":1}`+"\n", `{"a":2,"b":3}`+"\n"), "FROM t WHERE a = 2", "2,3\n"},
		{late("", `{"a":1}`+"\n", `{"a":2,"b":3}`+"\n"), "FROM t WHERE a = 2 LIMIT 1", "2,3\n"},
		{late("", `{"a":{}}`+"\n", `{"a":{"b":[1]}}`+"\n"), "SELECT max(a) FROM t WHERE a.b IS NOT NULL", "{'b': [1]}\n"},
		{late("", `{"a":{"b":1}}`+"\n", `{"a":{"b":2,"c":3}}`+"\n"), "SELECT a FROM t WHERE a.b = 2", "\"{'b': 2, 'c': 3}\"\n"},
	} {
		write(t, "t", c.text)
		got, stats, err := run(t.Context(), statement.Statement{Text: c.query}, mr.Config{Rejects: "rejects"})
		if _, got, _ = strings.Cut(got, "\n"); got != c.want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", c.query, got, err, c.want)
		}
		bad := strings.Count(c.text, "bad\n")
		if saved, _ := os.ReadFile("rejects"); stats.BadRecords != int64(bad) || string(saved) != strings.Repeat("bad\n", bad) {
			t.Errorf("%s: %d bad records, and %q saved; want %d", c.query, stats.BadRecords, saved, bad)
		}
	}
}

func TestAMisfitThatCannotBeUndoneIsExplained(t *testing.T) {
	t.Chdir(t.TempDir())
	const rows = 400_000
	text := "qty\n" + strings.Repeat("100\n", rows) + "2.5\n" + strings.Repeat("100\n", 3000)
	write(t, "t", text)
	for query, want := range map[string]string{
		"SELECT sum(qty) FROM stdin": "-:%d: column qty: .*a pipe cannot be read again",
		"FROM t":                     "t:%d: column qty: .*rows have been written",
	} {
		_, _, err := run(t.Context(), statement.Statement{Text: query}, mr.Config{Stdin: strings.NewReader(text), Workers: 1})
		want = fmt.Sprintf(want, rows+2) + `.*types = \{'qty': 'DECIMAL\(18,1\)'\}`
		if !regexp.MustCompile(want).MatchString(fmt.Sprint(err)) {
			t.Errorf("%s: got %v, want %s", query, err, want)
		}
	}
	// A LIMIT that is met before the value does not fail on it.
	got, _, err := run(t.Context(), statement.Statement{Text: "FROM stdin LIMIT 1"}, mr.Config{Stdin: strings.NewReader(text), Workers: 4})
	if got != "qty\n100\n" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAPipeIsSpooledForItsLateNames(t *testing.T) {
	text := strings.Repeat(`{"a":1}`+"\n", 200_000) + `{"a":2,"b":"x"}`
	for _, query := range []string{"FROM stdin WHERE a = 2", "SELECT a, b FROM stdin WHERE b = 'x'"} {
		got, _, err := run(t.Context(), statement.Statement{Text: query}, mr.Config{Stdin: strings.NewReader(text)})
		if got != "a,b\n2,x\n" || err != nil {
			t.Errorf("%s: got %q, %v", query, got, err)
		}
	}
}

func TestAnHourThatComesTwiceIsTwoHours(t *testing.T) {
	s := statement.Statement{Text: "SELECT date_trunc('hour', t) AS h, count(*) AS n FROM stdin GROUP BY 1 ORDER BY 1"}
	var err error
	if s.Sources.Options.Zone, err = time.LoadLocation("America/Los_Angeles"); err != nil {
		t.Fatal(err)
	}
	got, _, err := run(t.Context(), s, mr.Config{Stdin: strings.NewReader("t\n2023-11-05T08:40:00Z\n2023-11-05T09:40:00Z\n")})
	if want := "h,n\n2023-11-05T01:00:00-07:00,1\n2023-11-05T01:00:00-08:00,1\n"; got != want || err != nil {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}
