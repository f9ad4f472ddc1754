package sql_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/sql"
)

func ExampleQuery_Rows() {
	query := sql.Query{
		Text:   "SELECT shop, qty, qty * price FROM stdin WHERE qty >= $least",
		Params: map[string]any{"least": 2},
	}
	cfg := mr.Config{Memory: 64 << 20, Stdin: strings.NewReader("shop,qty,price\nnorth,3,0.10\nwest,1,5.00\nsouth,2,1.25\n")}
	for row, err := range query.Rows(context.Background(), cfg) {
		if err != nil {
			log.Fatal(err)
		}
		qty, _ := row.Int(1)
		fmt.Println(row.String(0), qty, row.String(2))
	}
	// Output:
	// north 3 0.30
	// south 2 2.50
}

func TestRowsComeInOrderAndStopWithTheLoop(t *testing.T) {
	next := int64(0)
	for row, err := range (sql.Query{Text: "FROM range(1000000000000)"}).Rows(t.Context(), mr.Config{Workers: 4}) {
		if err != nil {
			t.Fatal(err)
		}
		if n, _ := row.Int(0); n != next {
			t.Fatalf("row %d is %d", next, n)
		}
		if next++; next == 300_000 {
			break
		}
	}
}

func TestValuesHaveTheirTypes(t *testing.T) {
	at := time.Date(2024, 3, 1, 12, 0, 0, 0, time.UTC)
	query := sql.Query{Text: "SELECT true AS b, 1.5, $at, NULL::INT, [1, 2], DATE '2024-03-01', '2024-03-01 00:00:00.000000007'::TIMESTAMP_NS", Params: map[string]any{"at": at}}
	var got string
	for row, err := range query.Rows(t.Context(), mr.Config{}) {
		if err != nil {
			t.Fatal(err)
		}
		b, _ := row.Bool(0)
		f, _ := row.Float(1)
		_, whole := row.Int(1)
		instant, _ := row.Time(2)
		day, _ := row.Time(5)
		exact, _ := row.Time(6)
		got += fmt.Sprintln(row.Columns()[0], b, f, whole, instant.Equal(at), row.Null(3), string(row.AppendJSON(nil, 4)), at.Sub(day), exact.Sub(day))
	}
	if want := "{b BOOLEAN} true 1.5 false true true [1,2] 12h0m0s 7ns\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTablesAndMistakes(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.csv")
	if err := os.WriteFile(path, []byte("n\n7\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]string{"FROM a": "7", "FROM Named": "7", "FROM namde": "did you mean named?"} {
		got := ""
		for row, err := range (sql.Query{Text: text, Tables: map[string][]string{"named": {path}}}).Rows(t.Context(), mr.Config{Inputs: []string{path}}) {
			if mistake, ok := errors.AsType[*mr.ConfigError](err); ok {
				got = mistake.Reason
			} else if err == nil {
				got = row.String(0)
			}
		}
		if !strings.HasSuffix(got, want) {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}
