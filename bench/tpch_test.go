package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestSameRows(t *testing.T) {
	query := tpchQuery{Text: "SELECT ... ORDER BY total DESC", Types: []string{"VARCHAR", "DECIMAL(38,2)", "DOUBLE"}}
	write := func(rows string) string {
		path := filepath.Join(t.TempDir(), "out")
		must(t, os.WriteFile(path, []byte(strings.ReplaceAll("name,total,mean "+rows, " ", "\n")), 0o666))
		return path
	}
	want := write("a,90000000000.02,0.3 b,1.00,1 c,1.00,2")
	for rows, same := range map[string]bool{
		`"a",90000000000.02,0.30000000000000004 c,1.00,2 b,1.00,1`: true,
		"a,90000000000.01,0.3 b,1.00,1 c,1.00,2":                   false,
		"a,90000000000.02,0.30001 b,1.00,1 c,1.00,2":               false,
		"a,90000000000.02, b,1.00,1 c,1.00,2":                      false,
		"b,1.00,1 c,1.00,2 a,90000000000.02,0.3":                   false,
		"a,90000000000.02,0.3 b,1.00,1":                            false,
	} {
		if err := query.sameRows(want, write(rows)); (err == nil) != same {
			t.Errorf("%s: got %v", rows, err)
		}
	}
}
