package contest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestSameRankings(t *testing.T) {
	save := func(rows string) string {
		path := filepath.Join(t.TempDir(), "out")
		if err := os.WriteFile(path, []byte(strings.NewReplacer(" ", "\t", ";", "\n").Replace(rows)), 0o666); err != nil {
			t.Fatal(err)
		}
		return path
	}
	want := save("u a 3;u b 2;v a 1")
	for rows, same := range map[string]bool{
		"v a 1;u b 2;u a 3.000000000001": true,
		"u a 3;u c 2;v a 1":              true, // a tie for the last place
		"u c 3;u b 2;v a 1":              false,
		"u a 3;u c 1.9;v a 1":            false,
		"u a 3.001;u b 2;v a 1":          false,
		"u a 3;u b 2;u c 2;v a 1":        false,
		"u a 3;u b 2;u b 2;v a 1":        false,
		"u a 3;u b 2;w a 1":              false,
		"u a 3;u b 2":                    false,
	} {
		if err := SameRankings(want, save(rows)); (err == nil) != same {
			t.Errorf("%s: got %v", rows, err)
		}
	}
}
