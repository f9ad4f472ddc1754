package dataset

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func read(t *testing.T, store Store, kind string, size int64) string {
	t.Helper()
	path, err := store.Path(kind, size)
	if err != nil {
		t.Fatal(err)
	}
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestOwnFilesAreRepeatedAndRemadeWhenTheyChange(t *testing.T) {
	own := t.TempDir()
	store := Store{Dir: t.TempDir(), Own: map[string][]string{"text": {own}}}
	if _, err := store.Path("text", 10); err == nil {
		t.Error("an empty directory was accepted")
	}
	for _, step := range []struct{ name, text, want string }{
		{"1", "\ufeffa\tb\r\nc", "a b\nc\na b\nc\na b\n"},
		{"2", "d\n", "a b\nc\nd\na b\nc\n"},
	} {
		if err := os.WriteFile(filepath.Join(own, step.name), []byte(step.text), 0o666); err != nil {
			t.Fatal(err)
		}
		if got := read(t, store, "text", 13); got != step.want {
			t.Errorf("got %q, want %q", got, step.want)
		}
	}
}

func TestShapes(t *testing.T) {
	const count = 500
	type traits struct {
		ascending, descending, sharePrefix bool
		distinct                           int
	}
	want := map[string]traits{
		"random":        {distinct: count},
		"sorted":        {ascending: true, distinct: count},
		"reversed":      {descending: true, distinct: count},
		"all-equal":     {true, true, true, 1},
		"common-prefix": {sharePrefix: true, distinct: count},
	}
	for _, shape := range Shapes {
		lines := strings.Fields(read(t, Store{Dir: t.TempDir()}, shape, count*lineSize))
		got := traits{ascending: slices.IsSorted(lines)}
		slices.Reverse(lines)
		got.descending = slices.IsSorted(lines)
		slices.Sort(lines)
		got.sharePrefix = lines[0][:90] == lines[count-1][:90]
		if got.distinct = len(slices.Compact(lines)); got != want[shape] {
			t.Errorf("%s is %+v", shape, got)
		}
	}
}
