package input

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mrbatch/mrbatch/internal/engine/control"
	"github.com/mrbatch/mrbatch/internal/engine/files"
)

func TestPatternsAreExpandedAsOnWindows(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"b.log", "A.LOG", ".h.log", "c.txt", "x[1].txt", "d[1]/e.log"} {
		_ = os.Mkdir(filepath.Dir(name), 0o777)
		if err := os.WriteFile(name, nil, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	r := &Reader{opts: Options{Memory: 1 << 20, Outputs: &files.Set{}}, control: control.New(t.Context(), nil), expandsPatterns: true}
	for patterns, want := range map[string]string{
		"c.txt *.log": "c.txt:0 A.LOG:1 b.log:1 ",
		"?.txt":       "c.txt:0 ",
		"x[1]*":       "x[1].txt:0 ",
		"d[1]/* d*":   "d[1]/e.log:0 d[1]/e.log:1 ",
		".*.log":      ".h.log:0 ",
	} {
		files, err := r.List(strings.Fields(patterns))
		if err != nil {
			t.Fatal(err)
		}
		got := ""
		for i := range files.Len() {
			got += fmt.Sprintf("%s:%d ", filepath.ToSlash(files.File(i).Name), files.File(i).Arg)
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", patterns, got, want)
		}
	}
	if _, err := r.List([]string{"*.csv"}); err == nil || !strings.Contains(err.Error(), "cannot read *.csv") {
		t.Errorf("error %v for a pattern that matches nothing", err)
	}
}
