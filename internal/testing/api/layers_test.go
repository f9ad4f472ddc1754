package api_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// layers lists the packages from the top down. A package belongs to the longest
// entry that it is, or lies beneath, and imports only from that entry and from later lines.
var layers = [][]string{
	{"cmd", "bench", "examples", "scripts"},
	{"jobs"},
	{"sql"},
	{"internal/sql"},
	{"mr/hdfs", "mr/s3", "mr/seqfile", "mr/parquet", "mr/yarn", "mr/mrtest", "mr/table", "internal/testing/fakehadoop"},
	{"mr/tool"},
	{"mr"},
	{"internal/query"},
	{"internal/engine/cluster"},
	{"internal/engine/schedule"},
	{"internal/engine/input", "internal/engine/output"},
	{"internal/engine/metrics", "internal/engine/files"},
	{"internal/engine/memory", "internal/engine/control", "internal/engine/ordered"},
	{"internal/engine/longest"},
	{"internal/format/parquet"},
	{"internal/query/vector"},
	{"internal/query/types"},
	{"internal/format", "internal/compress", "internal/storage", "internal/gen", "internal/testing"},
	{"sortmerge"},
	{"spill"},
	{"codec"},
	{"internal"},
}

func layerOf(pkg string) (level int, entry string) {
	for i, line := range layers {
		for _, candidate := range line {
			if strings.HasPrefix(pkg+"/", candidate+"/") && len(candidate) > len(entry) {
				level, entry = i, candidate
			}
		}
	}
	return level, entry
}

func TestImportsPointDown(t *testing.T) {
	readSources(t)
	listed, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(listed)) {
		paths := slices.DeleteFunc(strings.Fields(line), func(path string) bool { return !strings.HasPrefix(path, module+"/") })
		pkg := strings.TrimPrefix(paths[0], module+"/")
		level, entry := layerOf(pkg)
		if entry == "" {
			t.Errorf("%s is in no layer", pkg)
		}
		for _, path := range paths[1:] {
			imported := strings.TrimPrefix(path, module+"/")
			if below, other := layerOf(imported); other != entry && below <= level {
				t.Errorf("%s imports %s, which is not below it", pkg, imported)
			}
		}
	}
}
