package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/mrbatch/mrbatch/internal/testing/clustertest"
	"github.com/mrbatch/mrbatch/internal/testing/fakehadoop"
	"github.com/mrbatch/mrbatch/mr/tool"
	"github.com/mrbatch/mrbatch/mr/yarn"
)

// On the fake cluster the test binary is also the hadoop command, and the example.
func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) == "hadoop" {
		os.Exit(fakehadoop.Main(os.Args[1:]))
	}
	if fake := fakehadoop.FromEnvironment(); fake != "" {
		tool.Main(command, tool.WithFileSystem("hdfs", fake), yarn.Plugin())
	}
	os.Exit(m.Run())
}

func TestSameBytesOnYARN(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("jobs are submitted from Linux")
	}
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	random := rand.New(rand.NewPCG(3, 4))
	var links []byte
	for range 20_000 {
		links = fmt.Appendf(links, "%d\t%d\n", 31*random.IntN(3000), 31*random.IntN(1+random.IntN(4000)))
	}
	dir := t.TempDir()
	check(os.WriteFile(dir+"/links", links, 0o666))

	program, input := clustertest.Program{Path: dir + "/pagerank"}, "hdfs:///links"
	var err error
	if clustertest.Running() {
		check(exec.Command("go", "build", "-o", program.Path, ".").Run())
		input = clustertest.NewDir()
		clustertest.Build(t).Succeeds(t, "fs", "put", dir+"/links", input)
	} else {
		program.Env, err = fakehadoop.Install(t.TempDir(), dir)
		check(err)
		program.Path, err = os.Executable()
		check(err)
	}

	want := program.Succeeds(t, input, "--rounds", "2")
	got, log, status := program.Run(input, "--rounds", "2", "--cluster", "yarn", "--reducers", "2", "--split-size", "128KiB")
	if jobs := strings.Count(log, "submitted"); status != 0 || got != want || len(want) < 50_000 || jobs != 8 {
		t.Errorf("status %d after %d jobs: %s\ngot  %.200q\nwant %.200q", status, jobs, log, got, want)
	}
}
