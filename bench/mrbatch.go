package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/mrbatch/mrbatch/bench/internal/contest"
	mrtool "github.com/mrbatch/mrbatch/mr/tool"
)

const (
	module = "github.com/mrbatch/mrbatch"
	mib    = 1 << 20
)

// findBinaries makes the paths of the binaries absolute, and builds one if none was given.
func (b *bench) findBinaries() (cleanUp func(), err error) {
	cleanUp = func() {}
	if len(b.binaries) == 0 {
		dir, err := os.MkdirTemp(b.store.Dir, "build-")
		if err != nil {
			return cleanUp, err
		}
		cleanUp = func() { os.RemoveAll(dir) }
		b.binaries = []string{filepath.Join(dir, "mrbatch")}
		if err := b.build(b.binaries[0], "cmd/mrbatch"); err != nil {
			return cleanUp, err
		}
	}
	for i, binary := range b.binaries {
		if b.binaries[i], err = filepath.Abs(binary); err != nil {
			return cleanUp, err
		}
		version, err := firstLine(b.binaries[i], "version")
		if err != nil {
			return cleanUp, err
		}
		b.conditions = append(b.conditions, strings.TrimSpace(version+" "+b.label(i)))
	}
	return cleanUp, nil
}

// build compiles a program of the checkout.
func (b *bench) build(binary, pkg string) error {
	build := exec.Command("go", "build", "-o", binary, module+"/"+pkg)
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), b.log
	if err := build.Run(); err != nil {
		return fmt.Errorf("building %s: %w", pkg, err)
	}
	return nil
}

// label tells binaries apart, if there are several.
func (b *bench) label(binary int) string {
	if len(b.binaries) == 1 {
		return ""
	}
	return fmt.Sprintf("#%d %s", binary+1, filepath.Base(b.binaries[binary]))
}

// mrbatch returns a side for each binary. The flags overrule the shared ones.
func (b *bench) mrbatch(name string, role contest.Role, w workload, memory int64, flags ...string) []contest.Side {
	shared := []string{"-S", fmt.Sprint(memory, "B"), "--workers", strconv.Itoa(b.workers), "-T", contest.TempDir}
	var sides []contest.Side
	for i, binary := range b.binaries {
		sides = append(sides, contest.Side{
			Name: strings.TrimSpace(name + " " + b.label(i)),
			Role: role,
			Argv: slices.Concat([]string{binary}, w.args, shared, flags),
			Cap:  memory,
		})
	}
	return sides
}

// firstLine runs a command for the first line that it prints.
func firstLine(argv ...string) (string, error) {
	printed, err := exec.Command(argv[0], argv[1:]...).Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w", strings.Join(argv, " "), err)
	}
	line, _, _ := bytes.Cut(printed, []byte("\n"))
	return string(line), nil
}

func parseSizes(texts []string) ([]int64, error) {
	sizes := make([]int64, len(texts))
	for i, text := range texts {
		var err error
		if sizes[i], err = mrtool.ParseSize(text); err != nil {
			return nil, fmt.Errorf("%s: %w", text, err)
		}
	}
	return sizes, nil
}

// at names a contest that is held at one memory limit.
func at(name string, memory int64) string { return name + " at " + humanize.IBytes(uint64(memory)) }
